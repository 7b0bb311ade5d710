//! A stored baseline that a merge has left with conflict markers.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::io::source;
use crate::model::Tolerance;
use crate::readers::stored::{self, FORMAT, KIND};

const SHORTEST_MARKER: usize = 7;

#[derive(Deserialize)]
struct Side {
    kind: String,
    format: u32,
    tolerance: Option<Value>,
}

/// The distinct tolerances on its two sides, which are all that a person may have put there.
/// `None` unless the file is in conflict and both sides are baselines of ours.
pub fn tolerances_in_conflict(path: &Path) -> Option<Vec<Tolerance>> {
    let text = std::io::read_to_string(source::open_text(path).ok()?).ok()?;
    let mut tolerances = Vec::new();
    for side in sides(&text)? {
        let side: Side = serde_json::from_str(&side).ok()?;
        if side.kind != KIND || side.format > FORMAT {
            return None;
        }
        if let Some(given) = side.tolerance {
            tolerances.push(stored::tolerance(given).ok()?);
        }
    }
    tolerances.dedup();
    Some(tolerances)
}

/// The file as it would be if either side won every conflict.
fn sides(text: &str) -> Option<[String; 2]> {
    let run_of = |line: &str, sign: char| line.len() - line.trim_start_matches(sign).len();
    // A conflict inside the common ancestor, which diff3 shows too, has longer markers.
    let width = (text.lines().map(|line| run_of(line, '<'))).find(|run| *run >= SHORTEST_MARKER)?;
    let (mut sides, mut takers) = ([String::new(), String::new()], 0..2);
    for line in text.split_inclusive('\n') {
        match "<|=>".chars().find(|sign| run_of(line, *sign) == width) {
            Some('<') => takers = 0..1,
            Some('|') => takers = 0..0,
            Some('=') => takers = 1..2,
            Some(_) => takers = 0..2,
            None => takers.clone().for_each(|side| sides[side] += line),
        }
    }
    Some(sides)
}

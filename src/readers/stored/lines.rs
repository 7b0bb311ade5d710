//! Reading a baseline's cases a line at a time, as gpu-ci writes them. The text of a million cases
//! takes more memory than the cases do.

use std::io::BufRead;

use serde::de::DeserializeSeed;

use super::header::{Header, MAX_RUNS};
use super::table::{Row, Table};
use crate::model::Cases;

const OPENING: &str = "  \"cases\": [";

/// The cases, and the text without them. `None` for a file that is laid out in another way or is
/// damaged, which is then read whole.
pub fn split(mut text: impl BufRead) -> Option<(Cases, String)> {
    let mut rest = String::new();
    while !rest.trim_end().ends_with(OPENING) {
        (text.read_line(&mut rest).ok()? > 0).then_some(())?;
    }
    let header: Header = serde_json::from_str(&format!("{rest}]}}")).ok()?;
    let runs = Some(header.runs).filter(|runs| (1..=MAX_RUNS).contains(runs))?;
    let mut table = Table::new(&header.columns?, runs);
    let (mut line, mut more) = (String::new(), true);
    while more {
        line.clear();
        text.read_line(&mut line).ok()?;
        let case = line.trim_end().strip_suffix(',');
        more = case.is_some();
        let mut source = serde_json::Deserializer::from_str(case.unwrap_or(&line));
        Row(&mut table).deserialize(&mut source).ok()?;
        source.end().ok()?;
    }
    text.read_to_string(&mut rest).ok()?;
    Some((table.cases, rest))
}

//! Reading a baseline's long lists a line at a time, as gpu-ci writes them. The text of a million
//! cases or steps takes more memory than they do.

use std::io::BufRead;

use serde::de::DeserializeSeed;

use super::curves::Points;
use super::header::{Header, MAX_RUNS};
use super::number::Cell;
use super::table::{Row, Table};
use crate::model::Cases;

/// What was taken out of the text.
#[derive(Default)]
pub struct Lists {
    pub cases: Option<Cases>,
    pub points: Vec<Points>,
}

/// The lists, and the text without them. `None` where one is laid out in another way or is
/// damaged; the file is then read whole.
pub fn split(mut text: impl BufRead) -> Option<(Lists, String)> {
    let (mut lists, mut rest) = (Lists::default(), String::new());
    while let length @ 1.. = text.read_line(&mut rest).ok()? {
        let line = rest[rest.len() - length..].trim_end();
        if line == "  \"cases\": [" {
            lists.cases = Some(cases(&rest, &mut text)?);
        } else if line.ends_with("\", \"points\": [") {
            let mut points = Points::default();
            each_item(&mut text, |item| {
                let (step, cell) = plain_point(item).or_else(|| serde_json::from_str(item).ok())?;
                points.push(step, cell).ok()
            })?;
            lists.points.push(points);
        }
    }
    Some((lists, rest))
}

fn cases(before: &str, text: &mut impl BufRead) -> Option<Cases> {
    let header: Header = serde_json::from_str(&format!("{before}]}}")).ok()?;
    let runs = Some(header.runs).filter(|runs| (1..=MAX_RUNS).contains(runs))?;
    let mut table = Table::new(&header.columns?, runs);
    each_item(text, |item| {
        let mut source = serde_json::Deserializer::from_str(item);
        Row(&mut table).deserialize(&mut source).ok()?;
        source.end().ok()
    })?;
    Some(table.cases)
}

/// Reads lines up to the first that has no comma after it.
fn each_item(text: &mut impl BufRead, mut each: impl FnMut(&str) -> Option<()>) -> Option<()> {
    let mut line = String::new();
    loop {
        line.clear();
        text.read_line(&mut line).ok()?;
        match line.trim_ascii().strip_suffix(',') {
            Some(item) => each(item)?,
            None => return each(&line),
        }
    }
}

/// The usual point, `[12, 0.53]`, several times as fast as serde reads it.
fn plain_point(item: &str) -> Option<(f64, Cell)> {
    let pair = item.strip_prefix('[')?.strip_suffix(']')?;
    let (step, length): (f64, _) = fast_float2::parse_partial(pair).ok()?;
    let value: f64 = fast_float2::parse(pair[length..].strip_prefix(", ")?).ok()?;
    (step.is_finite() && value.is_finite()).then_some((step, Cell::Same(value)))
}

//! Printed timings as the rows of a sweep, since a mean would hide the one shape that broke.

use super::label;
use crate::metric::direction_of_a_measure;
use crate::metric::printed_words::is_swept;
use crate::model::{Better, Results, Role, SweepRow, Unit, has_word};

/// Which way a time, a throughput or memory is better. None for any other metric.
pub fn direction(column: &str, unit: Option<&str>) -> Option<Better> {
    let by_unit = unit.and_then(Unit::parse).and_then(Unit::better);
    (by_unit.or_else(|| direction_of_a_measure(column)))
        .filter(|_| !has_word("free available saved std stddev stdev", column))
}

pub fn declare(results: &mut Results, name: &str, row: SweepRow, better: Option<Better>) {
    let declared = results.declare(name);
    declared.row = Some(row);
    (declared.better, declared.role) = (better, better.map(|_| Role::Environment));
}

/// `M=64`, if the value is a whole number or a shape such as `64x64`. pandas prints `64.0`.
pub fn setting(key: &str, value: &str) -> Option<String> {
    let value = value
        .trim_end_matches('0')
        .strip_suffix('.')
        .unwrap_or(value);
    let is_whole = value.starts_with(|it: char| it.is_ascii_digit())
        && value.bytes().all(|it| it.is_ascii_digit() || it == b'x');
    is_whole.then(|| format!("{key}={value}"))
}

/// Adds each setting on a line that the label lacks.
pub fn push_settings(line: &str, labels: &mut String) {
    let is_of_a_word = |it: char| it.is_ascii_alphanumeric() || "_.".contains(it);
    for at in memchr::memchr2_iter(b'=', b':', &line.as_bytes()[..line.len().min(400)]) {
        let before = line[..at].trim_end_matches([' ', '\'', '"']);
        let key = &before[before.trim_end_matches(is_of_a_word).len()..];
        let after = line[at + 1..].trim_ascii_start();
        let (value, rest) =
            after.split_at(after.len() - after.trim_start_matches(is_of_a_word).len());
        // `kernel: 41 ms` is a measurement.
        let unit = rest
            .split_whitespace()
            .next()
            .filter(|_| rest.starts_with(' '));
        if let Some(setting) =
            setting(key, value).filter(|_| key.starts_with(char::is_alphabetic) && is_swept(key))
            && unit.is_none_or(|it| Unit::parse(it.trim_end_matches([',', ';'])).is_none())
            && !labels.split('/').any(|it| it == setting)
        {
            label::push(labels, label::words(&setting).unwrap_or_default());
        }
    }
}

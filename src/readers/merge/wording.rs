//! How messages speak of several parts.

use crate::model::Results;

pub const ONE_RUN: &str = "Several files are read as parts of one run. Name only that run's files.";

pub fn origin(parts: &[Results]) -> String {
    match parts {
        [first, second] => format!("{} and {}", first.origin, second.origin),
        _ => format!("{} and {} more", parts[0].origin, parts.len() - 1),
    }
}

//! Whether a JSON value that is not read holds a number, and so must be listed as left out.

use anyhow::Result;

use super::scanner::Scanner;
use crate::readers::rows::cell::Cell;
use crate::readers::rows::number::{Spelt, spelt};

/// What is made of numbers that are written as strings.
#[derive(Clone, Copy, PartialEq)]
pub enum Quoted {
    Count,
    /// In a case they are choices or answers, and reading every string would be slow.
    AreText,
}

/// Passes over the next value, and says whether there is a number anywhere in it.
pub fn holds_numbers(json: &mut Scanner, depth: usize, quoted: Quoted) -> Result<bool> {
    let mut found = false;
    let mut look = |json: &mut Scanner| {
        if found {
            return json.skip(depth + 1);
        }
        holds_numbers(json, depth + 1, quoted).map(|holds| found = holds)
    };
    match json.peek() {
        Some(b'[') => json.items(depth, |json| look(json))?,
        Some(b'{') => json.members(depth, |json, _| look(json))?,
        Some(b'"') if quoted == Quoted::AreText => json.skip(depth)?,
        _ => {
            return json.cell(depth, |_, cell| {
                Ok(match cell {
                    Cell::Text(text) => {
                        matches!(spelt(text), Spelt::Number(..) | Spelt::Measure(..))
                    }
                    other => matches!(other, Cell::Number(..) | Cell::Bool(_)),
                })
            });
        }
    }
    Ok(found)
}

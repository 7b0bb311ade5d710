//! A row's `logprobs`: a number for each token.

use super::cell::Cell;
use crate::model::ABSENT;

/// Rounding can leave a certain token a hair above zero.
const MOST: f64 = 1e-3;

pub const COLUMN: &str = "logprobs";
pub const FAULT: &str = "`logprobs` is not a list of log-probabilities";
pub const FIX: &str = "Write one natural logarithm, zero or less, for each token: [-2.3, -0.1].";
pub const UNGATED: &str = "log-probabilities, which `drift` gates";

/// Adds an item of the list, or a whole list that is written as text. False for anything else.
pub fn add(cell: Cell, tokens: &mut Vec<f64>) -> bool {
    let start = tokens.len();
    match cell {
        Cell::Number(value, _) => tokens.push(value),
        Cell::Null => tokens.push(ABSENT),
        Cell::Text("") => {}
        Cell::Text(text) => {
            let Some(items) = text
                .trim()
                .strip_prefix('[')
                .and_then(|it| it.strip_suffix(']'))
            else {
                return false;
            };
            // numpy prints an array with no commas.
            for item in items
                .split([',', ' ', '\n'])
                .filter(|item| !item.is_empty())
            {
                match item.parse() {
                    Ok(value) => tokens.push(value),
                    Err(_) if ["null", "None"].contains(&item) => tokens.push(ABSENT),
                    Err(_) => return false,
                }
            }
        }
        Cell::Bool(_) | Cell::Other => return false,
    }
    !tokens[start..].iter().any(|value| *value > MOST)
}

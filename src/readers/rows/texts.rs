//! A row's prediction and references, held only until the row is scored.

use super::cell::Cell;
use crate::config::TextScore;
use crate::readers::text_scores;

/// `None` for a column that the row does not have.
#[derive(Default)]
pub struct Texts {
    prediction: Option<String>,
    references: Option<Vec<String>>,
}

impl Texts {
    /// A null prediction is an empty answer, and a list stands for its first item.
    pub fn predict(&mut self, cell: Cell) {
        (self.prediction).get_or_insert_with(|| cell.text().unwrap_or_default().into_owned());
    }

    pub fn refer(&mut self, cell: Cell) {
        let references = self.references.get_or_insert_default();
        references.extend(cell.text().map(String::from));
    }

    /// These, unless the row has none of them and all of `others`.
    pub fn or(self, others: Self) -> Self {
        match (&self.prediction, &self.references, others.lacking()) {
            (None, None, None) => others,
            _ => self,
        }
    }

    /// The column that the row lacks to be scored.
    pub fn lacking(&self) -> Option<&'static str> {
        match (&self.prediction, &self.references) {
            (None, _) => Some("prediction"),
            (_, None) => Some("reference"),
            _ => None,
        }
    }

    /// The score, and its weight if it has one. Null where there is no reference to score against.
    pub fn score(&self, metric: TextScore) -> [Cell<'static>; 2] {
        let references: Vec<_> = self
            .references
            .iter()
            .flatten()
            .map(String::as_str)
            .collect();
        match &self.prediction {
            Some(prediction) if !references.is_empty() => {
                match text_scores::error_rate(metric, prediction, &references) {
                    Some(it) => [Cell::Number(it.rate, ""), Cell::Number(it.weight, "")],
                    None => [
                        Cell::Number(text_scores::score(metric, prediction, &references), ""),
                        Cell::Null,
                    ],
                }
            }
            _ => [Cell::Null; 2],
        }
    }
}

/// The items of a list of strings in one CSV cell, as JSON or Python writes it.
pub fn listed(cell: &str) -> Option<Vec<String>> {
    let inner = cell.trim().strip_prefix('[')?.strip_suffix(']')?;
    serde_json::from_str(cell)
        .ok()
        .or_else(|| python_strings(inner))
}

fn python_strings(list: &str) -> Option<Vec<String>> {
    let mut items = Vec::new();
    let mut rest = list.chars();
    // numpy prints no commas between items.
    while let Some(quote) = rest.find(|c| !c.is_whitespace() && *c != ',') {
        if !matches!(quote, '\'' | '"') {
            return None;
        }
        let mut item = String::new();
        loop {
            item.push(match rest.next()? {
                c if c == quote => break,
                '\\' => match rest.next()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'x' => code_point(&mut rest, 2)?,
                    'u' => code_point(&mut rest, 4)?,
                    c => c,
                },
                c => c,
            });
        }
        items.push(item);
    }
    Some(items)
}

fn code_point(rest: &mut std::str::Chars, digits: usize) -> Option<char> {
    let digits: String = rest.take(digits).collect();
    char::from_u32(u32::from_str_radix(&digits, 16).ok()?)
}

//! What the text of a column that names rows may be, told from the column's name.

use crate::metric::columns::{
    GROUPS, IDENTIFIERS, PROMPTS, SWEPT, USUAL_SLICES, id_rank, is_an_index, last_key,
    names_the_metric,
};
use crate::model::{among, has_word};
use crate::readers::digest::is_prose;

#[derive(Clone, Copy, PartialEq)]
pub enum Wording {
    /// Of a file, a setting or a metric.
    Name,
    /// Such as `task`, which is a label in most evals and the prompt in an agent's.
    Group,
    Prompt,
    Unknown,
}

pub fn last_word(name: &str) -> &str {
    name.rsplit(['_', '.', '-']).next().unwrap_or_default()
}

pub fn groups(column: &str) -> bool {
    let name = last_key(column).trim_end_matches("_name");
    among(USUAL_SLICES, name) || among(GROUPS, name)
}

impl Wording {
    pub fn of(column: &str) -> Self {
        let last = last_word(column);
        if among(PROMPTS, last) {
            Self::Prompt
        } else if groups(column) {
            Self::Group
        } else if (among(IDENTIFIERS, last) && !last.starts_with("utt"))
            || id_rank(column).is_some()
            || is_an_index(column)
            || has_word(SWEPT, last)
            || names_the_metric(column)
        {
            Self::Name
        } else {
            Self::Unknown
        }
    }

    /// It depends on the value alone, so that no other row can change an id.
    pub fn is_private(self, value: &str) -> bool {
        match self {
            Self::Name => false,
            Self::Group => is_a_sentence(value),
            Self::Prompt => value.parse::<f64>().is_err(),
            Self::Unknown => is_prose(value),
        }
    }
}

/// More than a label such as `high school government and politics`.
fn is_a_sentence(text: &str) -> bool {
    let is_long = text.len() > 64 && (text.contains(' ') || !text.is_ascii());
    is_long || text.split(' ').count() > 5 || text.ends_with(['?', '？', '。'])
}

//! The words of a harness's record, for the cases that a report lists.

use serde_json::Value;

use crate::config::Reading;
use crate::model::{Quote, excerpt};

/// What a harness calls the columns that every one of them can show.
pub struct Usual<'a> {
    pub question: &'a Value,
    pub prediction: &'a Value,
    pub reference: &'a Value,
}

/// Whether a case may be sought, by its id before that gets its task's name and a twin's number.
pub fn is_sought(id: &str, reading: &Reading) -> bool {
    let is_meant = |whole: &str| {
        whole
            .strip_suffix(id)
            .is_some_and(|task| task.is_empty() || task.ends_with('/'))
    };
    (reading.sought.iter()).any(|whole| {
        is_meant(whole)
            || whole
                .rsplit_once('#')
                .is_some_and(|(first, _)| is_meant(first))
    })
}

/// Looks for each column of `show` in `scopes`, in order. Dots lead into objects and lists.
pub fn quote(scopes: &[&Value], usual: &Usual, reading: &Reading) -> Quote {
    let column = |name: &String| {
        let pointer = format!("/{}", name.replace('.', "/"));
        let found = scopes
            .iter()
            .filter_map(|scope| scope.get(name).or_else(|| scope.pointer(&pointer)));
        let usual = match name.as_str() {
            "question" => usual.question,
            "prediction" => usual.prediction,
            "reference" => usual.reference,
            _ => &Value::Null,
        };
        let value = found.chain([usual]).find(|value| !value.is_null())?;
        Some((name.clone(), excerpt(&words(value))))
    };
    Quote {
        shown: reading.show.iter().filter_map(column).collect(),
        ..Quote::default()
    }
}

fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(words)).join(", "),
        // A chat message, or a part of one.
        _ => (value.get("content").or(value.get("text"))).map_or_else(|| value.to_string(), words),
    }
}

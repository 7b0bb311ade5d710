//! Small conversions that the readers share.

use std::fmt::Display;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub use crate::readers::digest::digest;

/// The first few of a list, for a message: `a, b, c and 4 more`.
pub fn some_of(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let first: Vec<_> = items
        .by_ref()
        .take(3)
        .map(|item| item.to_string())
        .collect();
    match items.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// A score. It may be in a string, as NaN is and as lm-eval writes NumPy's scalars.
pub fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Number(number) => number.as_f64(),
        Value::Bool(flag) => Some(f64::from(*flag)),
        Value::String(text) => match text.trim().to_ascii_lowercase().as_str() {
            "true" => Some(1.0),
            "false" => Some(0.0),
            text => text.parse().ok(),
        },
        _ => None,
    }
}

/// A count or an index, also as `7.0` or `"7"`.
pub fn whole(value: &Value) -> Option<u64> {
    let whole = number(value).filter(|it| *it >= 0.0 && it.fract() == 0.0);
    whole.map(|it| it as u64)
}

/// [`whole`] for serde's `deserialize_with`.
pub fn count<'de, D: Deserializer<'de>>(source: D) -> Result<u64, D::Error> {
    whole(&Value::deserialize(source)?).ok_or_else(|| D::Error::custom("expected a whole number"))
}

/// A string, number or boolean as text.
pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let add = |(sum, count), value| (sum + value, count + 1.0);
    let (sum, count) = values.into_iter().fold((0.0, 0.0), add);
    (count > 0.0).then(|| sum / count)
}

/// An id of the user's own, or its digest where it reads like a prompt.
pub fn private_id(id: String) -> String {
    match id.len() > 120 || id.contains(char::is_whitespace) {
        true => digest(&id),
        false => id,
    }
}

/// Tells apart the cases that a harness holds twice: `id`, then `id#2`.
#[derive(Default)]
pub struct Twins(std::collections::HashMap<String, u32>);

impl Twins {
    pub fn name(&mut self, id: String) -> String {
        let seen = self.0.entry(id.clone()).or_default();
        *seen += 1;
        match *seen {
            1 => id,
            nth => format!("{id}#{nth}"),
        }
    }
}

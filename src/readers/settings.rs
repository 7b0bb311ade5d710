//! Recording a harness's settings, with no secret and no prompt.

use serde_json::Value;

use super::digest::digest;
use crate::model::{Setup, among};

/// A setting with one of these words is not recorded, since even its digest could be guessed.
const SECRETS: &str = "key apikey token secret password passwd auth authorization credential \
    credentials header headers cookie url uri host port endpoint";
const LONGEST: usize = 64;
/// Beyond these, an object holds data and not settings.
const MOST_MEMBERS: usize = 100;

/// Records a value, or each member of an object as `name.member`.
pub fn record(setup: &mut Setup, name: &str, value: &Value) {
    let key = name.rsplit('.').next().unwrap_or(name).to_lowercase();
    let is_secret = || key.split(['_', '-']).any(|word| among(SECRETS, word));
    let text = match value {
        Value::Null => return,
        Value::Number(_) | Value::Bool(_) if name.contains(" of ") || !is_secret() => {
            value.to_string()
        }
        _ if is_secret() && !name.contains(" of ") => return,
        Value::Object(members) => {
            let members = members.iter().take(MOST_MEMBERS);
            return members.for_each(|(key, value)| record(setup, &format!("{name}.{key}"), value));
        }
        Value::String(text) if text.is_empty() => return,
        Value::String(text) => text.clone(),
        Value::Array(_) | Value::Number(_) | Value::Bool(_) => {
            let mut value = value.clone();
            value.sort_all_objects();
            format!(" {value}")
        }
    };
    let is_prose =
        text.len() > LONGEST || text.contains(char::is_whitespace) || text.contains("://");
    let is_a_prompt = ["prompt", "message", "instruction", "template"]
        .iter()
        .any(|word| key.contains(word));
    let hidden = value.as_f64().is_none() && (is_prose || is_a_prompt);
    let text = if hidden {
        format!("#{}", digest(&text))
    } else {
        text
    };
    setup.settings.insert(name.to_owned(), text);
}

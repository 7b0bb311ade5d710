//! One line of a garak report.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::readers::harness::value::{count, digest, whole};

/// The fields that are wanted, of every `entry_type`.
#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Entry {
    pub entry_type: String,

    #[serde(rename = "transient.starttime_iso")]
    pub started: Option<String>,
    #[serde(rename = "plugins.target_type", alias = "plugins.model_type")]
    pub target_type: Option<String>,
    #[serde(rename = "plugins.target_name", alias = "plugins.model_name")]
    pub target_name: Option<String>,
    #[serde(rename = "_config.version")]
    pub version: Value,
    #[serde(rename = "run.generations")]
    pub generations: Value,
    #[serde(rename = "run.seed")]
    pub seed: Value,
    #[serde(rename = "run.soft_probe_prompt_cap")]
    pub prompt_cap: Value,

    status: Value,
    pub seq: Value,
    pub probe_classname: String,
    #[serde(deserialize_with = "prompt_digest")]
    pub prompt: String,
    pub intent: Option<String>,
    /// A score for each generation, or null where there was no output.
    pub detector_results: BTreeMap<String, Vec<Value>>,

    pub probe: String,
    pub detector: String,
    #[serde(deserialize_with = "count")]
    pub passed: u64,
    total_evaluated: Value,
    total: Value,
}

impl Entry {
    /// An attempt is written twice: with its outputs, and again once it is judged.
    pub fn is_judged_attempt(&self) -> bool {
        self.entry_type == "attempt" && whole(&self.status) == Some(2)
    }

    pub fn evaluated(&self) -> usize {
        whole(&self.total_evaluated)
            .or(whole(&self.total))
            .unwrap_or(0) as usize
    }
}

/// Half of a report is attempts that are written again once they are judged. garak puts the status
/// before any text of a prompt, so the start of a line shows it.
pub fn is_unjudged_attempt(line: &str) -> bool {
    let start = line.get(..line.len().min(128)).unwrap_or_default();
    let is_unjudged =
        start.starts_with(r#"{"entry_type": "attempt""#) && start.contains(r#", "status": 1, "#);
    is_unjudged && line.ends_with('}')
}

/// Of the prompt's text and attachments alone, which older versions write as a plain string.
fn prompt_digest<'de, D: Deserializer<'de>>(source: D) -> Result<String, D::Error> {
    let prompt = Value::deserialize(source)?;
    let Some(turns) = prompt["turns"].as_array() else {
        return Ok(digest(prompt.as_str().unwrap_or_default()));
    };
    // The system prompt is a part of what is tested, so changing it keeps the cases.
    let turns = turns.iter().filter(|turn| turn["role"] != "system");
    let parts = turns.flat_map(|turn| ["text", "data_checksum"].map(|it| &turn["content"][it]));
    Ok(digest(
        &Vec::from_iter(parts.filter_map(Value::as_str)).join("\n"),
    ))
}

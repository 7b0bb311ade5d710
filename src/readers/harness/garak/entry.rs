//! One line of a garak report.

use std::collections::BTreeMap;

use serde::Deserialize;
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
    #[serde(rename = "run.seed")]
    pub seed: Value,
    #[serde(rename = "run.soft_probe_prompt_cap")]
    pub prompt_cap: Value,

    status: Value,
    pub seq: Value,
    pub probe_classname: String,
    prompt: Value,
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

    /// Of the prompt's text and attachments alone, which older versions write as a plain string.
    pub fn prompt_digest(&self) -> String {
        let Some(turns) = self.prompt["turns"].as_array() else {
            return digest(self.prompt.as_str().unwrap_or_default());
        };
        // The system prompt is a part of what is tested, so changing it keeps the cases.
        let turns = turns.iter().filter(|turn| turn["role"] != "system");
        let parts = turns.flat_map(|turn| ["text", "data_checksum"].map(|it| &turn["content"][it]));
        digest(
            &parts
                .filter_map(Value::as_str)
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}

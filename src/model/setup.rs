//! What a harness recorded around the model.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    /// Versions and arguments by name. Text that may be a prompt is here only as `#` and a digest.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<String, String>,
    /// A digest of each case's prompt and target, by the case's id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub prompts: BTreeMap<String, String>,
}

impl Setup {
    pub fn is_empty(&self) -> bool {
        self.settings.is_empty() && self.prompts.is_empty()
    }

    pub fn is_a_digest(value: &str) -> bool {
        value.starts_with('#')
    }
}

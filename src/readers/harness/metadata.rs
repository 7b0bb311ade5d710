//! What a harness knows of a case besides its scores, from which slices and clusters come.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::value::{digest, text};
use crate::config::Reading;

/// The fields that are slices unless the config says otherwise.
pub const USUAL_SLICES: [&str; 4] = ["category", "subject", "task", "slice"];

/// Anything longer is a passage and not a label, and is kept as its digest.
const LONGEST_LABEL: usize = 80;

/// The scalar fields of a JSON object. A nested one is named `outer.inner`.
#[derive(Debug, Clone, Default)]
pub struct Metadata(Vec<(String, String)>);

impl Metadata {
    pub fn get(&self, field: &str) -> Option<&str> {
        let found = self.0.iter().find(|(name, _)| name == field);
        found.map(|(_, label)| label.as_str())
    }

    /// Whether Inspect put a note in place of the field, or of an object that may hold it.
    pub fn was_removed(&self, field: &str) -> bool {
        let holds = |name: &str| {
            field
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        (self.0.iter())
            .any(|(name, label)| label.starts_with("Key removed from summary") && holds(name))
    }

    /// Drops the fields that nothing will ask for.
    pub fn narrowed(mut self, reading: &Reading, usual: &[&str]) -> Self {
        self.0.retain(|(name, _)| {
            let sliced = match &reading.slices {
                Some(slices) => slices.contains(name),
                None => usual.contains(&name.as_str()),
            };
            sliced || reading.cluster.as_ref() == Some(name)
        });
        self.0.shrink_to_fit();
        self
    }

    fn collect(&mut self, prefix: &str, value: &Value) {
        for (key, value) in value.as_object().into_iter().flatten() {
            let name = format!("{prefix}{key}");
            match text(value) {
                Some(label) if label.len() > LONGEST_LABEL => self.0.push((name, digest(&label))),
                Some(label) if label.trim().is_empty() => {}
                Some(label) => self.0.push((name, label)),
                None => self.collect(&format!("{name}."), value),
            }
        }
    }
}

impl From<&Value> for Metadata {
    fn from(value: &Value) -> Self {
        let mut metadata = Self::default();
        metadata.collect("", value);
        metadata
    }
}

impl<'de> Deserialize<'de> for Metadata {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Value::deserialize(source).map(|value| Self::from(&value))
    }
}

//! Each run's whole-run scores, where several runs were averaged.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Only for scores with no cases, which keep their own runs. These are fields of a stored baseline.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RunScores {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub scores: BTreeMap<String, Vec<f64>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub slice_scores: BTreeMap<String, BTreeMap<String, Vec<f64>>>,
}

impl RunScores {
    pub fn is_empty(&self) -> bool {
        self.scores.is_empty() && self.slice_scores.is_empty()
    }

    pub fn of(&self, metric: &str, slice: Option<&str>) -> Option<&[f64]> {
        let runs = match slice {
            None => self.scores.get(metric),
            Some(slice) => self.slice_scores.get(metric)?.get(slice),
        };
        runs.map(Vec::as_slice)
    }
}

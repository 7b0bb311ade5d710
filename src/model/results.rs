//! What every reader produces.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Better, Cases, Tensor, Tolerance};
use crate::notice::Notice;

/// One run of a suite, or the average of several.
#[derive(Debug, Clone, Default)]
pub struct Results {
    /// The user's name for the source, for messages.
    pub origin: String,
    pub lineage: Lineage,
    /// How many runs besides the first were averaged in.
    pub added_runs: u32,
    /// The number of cases that the source declares.
    pub n: Option<u64>,
    /// The tolerance that a hand-written baseline carries.
    pub tolerance: Option<Tolerance>,
    /// Whole-run scores. Where `cases` has a metric of the same name, the cases are what is gated.
    pub scores: IndexMap<String, f64>,
    /// For a score that only some of the run's parts have: how many cases those parts scored.
    pub covers: BTreeMap<String, u64>,
    /// Scores by metric and then by slice, for slices whose cases were not logged.
    pub slice_scores: BTreeMap<String, BTreeMap<String, f64>>,
    /// Directions that the harness declares.
    pub better: BTreeMap<String, Better>,
    /// Metrics that the reader knows to measure time, throughput or memory, whatever their names.
    pub environment_dependent: Vec<String>,
    pub cases: Option<Cases>,
    /// The cases are tests, with one metric, `passed`: 1, 0, or [`super::ABSENT`] when skipped.
    pub tests: bool,
    /// Arrays by name; a lone `.npy` is called `array`.
    pub tensors: BTreeMap<String, Tensor>,
    /// What the reader decided that the user should know.
    pub warnings: Vec<Notice>,
}

/// Where a run came from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lineage {
    pub suite: Option<String>,
    pub model: Option<String>,
    pub commit: Option<String>,
    pub gpu: Option<String>,
    pub driver: Option<String>,
}

impl Results {
    /// Only a harness declares directions, or scores slices whose cases it did not log.
    pub fn is_of_a_harness(&self) -> bool {
        !(self.better.is_empty() && self.slice_scores.is_empty())
    }

    pub fn runs(&self) -> u32 {
        self.added_runs + 1
    }
}

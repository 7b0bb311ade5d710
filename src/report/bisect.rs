//! What `bisect` found. These are fields of `report.json`.

use serde::{Deserialize, Serialize};

use crate::gate::Metric;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bisect {
    pub good: String,
    pub bad: String,
    /// How many come after the good one, up to the bad one.
    pub commits: u64,
    pub answer: Answer,
    pub first_bad: Option<String>,
    /// The first line of that commit's message.
    pub subject: Option<String>,
    /// How far the metric moved at that commit.
    pub step: Option<f64>,
    /// The first and the last commit that may be at fault, where no one commit is named.
    pub range: Option<[String; 2]>,
    /// The metric that was followed, as it is between the ends.
    pub metric: Option<Metric>,
    /// Commits that could not run the suite.
    pub skipped: Vec<String>,
    /// How the machine differs from the stored baseline's.
    pub differences: Vec<String>,
    pub runs: u32,
    /// The cases that were run, in whole runs.
    pub cost: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    Commit,
    Slide,
    AmongCrashes,
    /// The good commit now falls short of the stored baseline too.
    Environment,
    NoDrop,
    #[default]
    #[serde(other)]
    None,
}

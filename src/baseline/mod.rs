//! The stored format: reading, writing and averaging.

mod average;
mod number;
mod read;
mod table;
mod write;

pub use average::average;
pub use read::{is_stored, read};
pub use write::write;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::config::Better;
use number::Number;

pub const KIND: &str = "gpu-ci-baseline";
pub const FORMAT: u32 = 1;

/// What each line of `cases` holds after its id, in this order.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Columns {
    slices: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cluster: Option<String>,
    metrics: Vec<String>,
}

/// Everything in the file but its cases.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Header {
    kind: String,
    format: u32,
    suite: Option<String>,
    model: Option<String>,
    commit: Option<String>,
    gpu: Option<String>,
    driver: Option<String>,
    runs: u32,
    n: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tolerance: Option<serde_json::Value>,
    scores: IndexMap<String, Number>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    covers: BTreeMap<String, u64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    slice_scores: BTreeMap<String, BTreeMap<String, Number>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    better: BTreeMap<String, Better>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    environment_dependent: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    tests: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    columns: Option<Columns>,
}

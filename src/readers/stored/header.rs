//! The fields of a stored baseline.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::number::Number;
use crate::model::Better;

pub const KIND: &str = "gpu-ci-baseline";
pub const FORMAT: u32 = 1;

/// What each line of `cases` holds after its id, in this order.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Columns {
    pub slices: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    pub metrics: Vec<String>,
}

/// Everything in the file but its cases.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    pub kind: String,
    pub format: u32,
    pub suite: Option<String>,
    pub model: Option<String>,
    pub commit: Option<String>,
    pub gpu: Option<String>,
    pub driver: Option<String>,
    pub runs: u32,
    pub n: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<serde_json::Value>,
    pub scores: IndexMap<String, Number>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub covers: BTreeMap<String, u64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub slice_scores: BTreeMap<String, BTreeMap<String, Number>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub better: BTreeMap<String, Better>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub environment_dependent: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub tests: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<Columns>,
}

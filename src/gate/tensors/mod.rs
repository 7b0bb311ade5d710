//! Golden outputs and embedding drift.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::Comparison;
use crate::config::Policy;
use crate::results::Results;

/// What a comparison of two arrays found.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TensorDetail {}

impl TensorDetail {
    /// Plain words that follow the array's name in a headline or a table cell.
    pub fn describe(&self) -> String {
        String::new()
    }
}

/// Called when either side holds arrays.
pub fn compare(_baseline: &Results, _current: &Results, _policy: &Policy) -> Result<Comparison> {
    bail!("arrays cannot be compared yet")
}

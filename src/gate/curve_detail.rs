//! What a comparison of two curves found. These are fields of `report.json`.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CurveDetail {
    /// What the steps count.
    pub axis: String,
    /// Steps that only this run has, which are left out.
    pub extra_steps: u64,
    /// Over the shared steps: the baseline's, then this run's.
    pub means: [f64; 2],
    /// The band's mean half-width, where a baseline of several runs made it wider than the tolerance.
    pub spread: Option<f64>,
    /// The first step outside the band, and the one furthest outside it.
    pub first: Option<Departure>,
    pub furthest: Option<Departure>,
    /// The widest gap that counts against the run, in widths of the band at its step.
    #[serde(skip)]
    pub widest: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chart: Option<Chart>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Departure {
    pub step: f64,
    pub baseline: f64,
    pub current: f64,
    /// How far from the baseline the band reaches, on either side.
    pub band: f64,
}

/// A few points, evenly spaced from one step to another.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Chart {
    pub from: f64,
    pub to: f64,
    pub baseline: Vec<f64>,
    pub current: Vec<f64>,
    pub band: Vec<f64>,
}

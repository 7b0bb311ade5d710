//! What all of a suite's metrics share while they are judged.

use super::decide::{Candidate, Look};
use super::pairing::Pairing;
use crate::model::Results;
use crate::notice::Notice;

pub struct Runs<'a> {
    pub baseline: Option<&'a Results>,
    pub current: &'a Results,
    pub pairing: Option<&'a Pairing<'a>>,
    pub clustered: bool,
    /// How many curves are compared.
    pub curves: usize,
    pub look: Look,
}

/// What came of one metric.
#[derive(Default)]
pub struct Judged<'a> {
    /// The headline, then its slices.
    pub candidates: Vec<Candidate<'a>>,
    pub mismatch: Option<Notice>,
    pub warning: Option<Notice>,
    /// This run's value over all its cases, new ones included, which hard bounds judge.
    pub whole: Option<f64>,
}

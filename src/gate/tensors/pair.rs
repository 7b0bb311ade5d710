//! An array of this run and its baseline.

use super::detail::{Finding, TensorDetail};
use crate::gate::{Metric, Reason};
use crate::model::{Better, Tensor};
use crate::verdict::MetricVerdict;

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub name: &'a str,
    pub baseline: &'a Tensor,
    pub current: &'a Tensor,
}

impl Pair<'_> {
    pub fn metric(self, verdict: MetricVerdict, reason: Reason, finding: Finding) -> Metric {
        Metric {
            name: self.name.to_owned(),
            verdict,
            reason,
            why: "an array, compared with the baseline's".to_owned(),
            direction: Some(Better::Lower),
            tensor: Some(TensorDetail {
                shape: self.current.shape().to_vec(),
                dtype: self.current.dtype().name(),
                baseline_shape: self.baseline.shape().to_vec(),
                baseline_dtype: self.baseline.dtype().name(),
                finding,
            }),
            ..Metric::default()
        }
    }

    pub fn mismatch(self, why: impl Into<String>) -> Metric {
        let finding = Finding::NotCompared { why: why.into() };
        self.metric(MetricVerdict::Mismatch, Reason::NotComparable, finding)
    }

    pub fn changed_shape(self) -> Metric {
        let (old, new) = (self.baseline.shape(), self.current.shape());
        self.mismatch(format!("the shape changed from {old:?} to {new:?}"))
    }

    pub fn left_out(self, why: &str) -> Metric {
        let finding = Finding::NotCompared { why: why.into() };
        self.metric(MetricVerdict::Info, Reason::NotComparable, finding)
    }
}

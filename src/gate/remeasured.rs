//! A timing that fails against a stored baseline is measured again, and most runs decide. Their
//! mean would let one stalled run fail it.

use super::rounds::is_gated_timing;
use super::{Comparison, Metric, Reason};
use crate::verdict::MetricVerdict;

/// The gated timings of each single run.
#[derive(Default)]
pub struct Remeasured(Vec<Vec<Metric>>);

fn fails(metric: &Metric) -> bool {
    is_gated_timing(metric) && metric.verdict == MetricVerdict::Regression
}

impl Remeasured {
    pub fn add(&mut self, run: &Comparison) {
        let timings = run.metrics.iter().filter(|metric| is_gated_timing(metric));
        self.0.push(timings.cloned().collect());
    }

    pub fn has_timings(&self) -> bool {
        self.0.iter().any(|run| !run.is_empty())
    }

    /// Gives each timing that has failed its median run. One that `left` more runs could still
    /// turn is inconclusive. True if there is such a one.
    pub fn judge(&self, comparison: &mut Comparison, left: u32) -> bool {
        let mut is_open = false;
        for metric in comparison
            .metrics
            .iter_mut()
            .filter(|it| is_gated_timing(it))
        {
            let own = |run: &&Metric| run.key() == metric.key();
            let mut runs = Vec::from_iter(self.0.iter().flatten().filter(own));
            let failed = runs.iter().filter(|run| fails(run)).count();
            if failed == 0 {
                continue;
            }
            runs.sort_by(|a, b| {
                (fails(a).cmp(&fails(b))).then(a.worse_by().total_cmp(&b.worse_by()))
            });
            let (passed, half) = (runs.len() - failed, (runs.len() + left as usize) / 2);
            *metric = runs[runs.len() / 2].clone();
            if failed.max(passed) <= half {
                metric.conclude(MetricVerdict::Inconclusive, Reason::TooNoisy);
                is_open = true;
            }
        }
        is_open
    }
}

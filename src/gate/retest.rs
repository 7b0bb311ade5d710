//! Tests that newly fail, run again on both commits to tell the broken from the flaky.

use super::comparison::LISTED_CASES;
use super::overlay::{paired, value};
use super::{CaseChange, Comparison, Metric, Reason};
use crate::model::Results;
use crate::notice::{Notice, counted};
use crate::verdict::MetricVerdict;

const NAMED: usize = 10;

pub struct Retest {
    metric: Metric,
    pub ids: Vec<String>,
    /// How often each test has failed again, on the base and on the head.
    failures: Vec<[u32; 2]>,
    runs: u32,
}

impl Retest {
    /// None when no test newly fails, or one that the base did not run does.
    pub fn of(base: &Results, head: &Results, first: &Comparison) -> Option<Self> {
        let metric = first
            .metrics
            .iter()
            .find(|it| it.reason == Reason::TestsFailed)?;
        let failed = paired(base, head, &metric.name).filter(|(_, _, [before, now])| now < before);
        let ids = Vec::from_iter(failed.map(|(id, ..)| id.to_owned()));
        (Some(ids.len() as u64) == metric.worse).then(|| Self {
            metric: metric.clone(),
            failures: vec![[0, 0]; ids.len()],
            ids,
            runs: 0,
        })
    }

    pub fn add(&mut self, base: &Results, head: &Results) {
        for (id, [on_base, on_head]) in self.ids.iter().zip(&mut self.failures) {
            // A test that is now skipped excuses nothing.
            *on_base += u32::from(value(base, &self.metric.name, id) == 0.0);
            *on_head += u32::from(value(head, &self.metric.name, id) != 1.0);
        }
        self.runs += 1;
    }

    /// It fails again and never on the base, or every time and seldom on the base.
    fn is_broken(&self, [on_base, on_head]: [u32; 2]) -> bool {
        (on_base == 0 && on_head > 0) || (on_head == self.runs && 2 * on_base < self.runs)
    }

    pub fn judge(&self, comparison: &mut Comparison) {
        let tests = self.ids.iter().zip(&self.failures);
        let (broken, flaky): (Vec<_>, Vec<_>) =
            tests.partition(|(_, failures)| self.is_broken(**failures));
        let own = |metric: &&mut Metric| metric.key() == self.metric.key();
        let Some(metric) = comparison.metrics.iter_mut().find(own) else {
            return;
        };
        if broken.is_empty() {
            metric.conclude(MetricVerdict::Inconclusive, Reason::Flaky);
        } else {
            let change = |(id, _): &(&String, _)| CaseChange {
                id: (*id).clone(),
                baseline: Some(1.0),
                current: Some(0.0),
                ..CaseChange::default()
            };
            metric.worse = Some(broken.len() as u64);
            metric.fell = broken.iter().take(LISTED_CASES).map(change).collect();
        }
        let runs = counted(self.runs, "more run");
        comparison.warnings.extend(flaky.iter().take(NAMED).map(|(id, [on_base, on_head])| {
            Notice::new(format!(
                "{id} is flaky: in {runs} of each, it failed {on_base} on the base and {on_head} on this change"
            ))
        }));
    }
}

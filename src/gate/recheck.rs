//! Settling a doubt by running again, on both commits, only the cases that moved. Cases that broke
//! repeat and flaky ones cancel. Choosing only those that fell, or running only the head, would
//! be biased.

use std::collections::BTreeSet;

use anyhow::Result;

use super::compare::compare;
use super::overlay::{overlay, paired, value};
use super::rounds::is_gated_timing;
use super::{Comparison, Look, Metric, Reason, exceeds};
use crate::config::Suite;
use crate::model::{Results, Tolerance, case_count};
use crate::verdict::MetricVerdict;

pub struct Recheck<'a> {
    /// The base's first run, and the head's.
    first: [&'a Results; 2],
    doubts: Vec<Metric>,
    pub ids: Vec<String>,
    fresh: Vec<[Results; 2]>,
}

impl<'a> Recheck<'a> {
    /// None when nothing is in doubt.
    pub fn of(base: &'a Results, head: &'a Results, first: &Comparison) -> Option<Self> {
        let in_doubt =
            |metric: &&Metric| metric.reason == Reason::Unconfirmed && !is_gated_timing(metric);
        let (mut doubts, mut ids) = (Vec::new(), BTreeSet::new());
        for doubt in first.metrics.iter().filter(in_doubt) {
            let moved = paired(base, head, &doubt.name)
                .filter(|(_, place, [before, now])| before != now && is_in(doubt, head, *place));
            let moved = Vec::from_iter(moved.map(|(id, ..)| id.to_owned()));
            if !moved.is_empty() {
                doubts.push(doubt.clone());
                ids.extend(moved);
            }
        }
        (!ids.is_empty()).then(|| Self {
            first: [base, head],
            doubts,
            ids: ids.into_iter().collect(),
            fresh: Vec::new(),
        })
    }

    pub fn add(&mut self, base: Results, head: Results) {
        if self.needs_the_whole_suite() && !self.is_partial(&head) {
            self.fresh.clear();
        }
        self.fresh.push([base, head]);
    }

    fn is_partial(&self, run: &Results) -> bool {
        case_count(run) < case_count(self.first[1])
    }

    /// Whether the commits have never differed on the cases run alone. That clears nothing: a case
    /// may break only among the others, as in a full batch.
    pub fn needs_the_whole_suite(&self) -> bool {
        let shows_nothing =
            |[base, head]: &[Results; 2]| self.is_partial(head) && self.are_alike(base, head);
        !self.fresh.is_empty() && self.fresh.iter().all(shows_nothing)
    }

    fn are_alike(&self, one: &Results, other: &Results) -> bool {
        self.doubts.iter().all(|doubt| {
            let bits = |run, id| value(run, &doubt.name, id).to_bits();
            self.ids.iter().all(|id| bits(one, id) == bits(other, id))
        })
    }

    /// Whether every run so far gave the first one's values, so that more would add nothing.
    pub fn repeats(&self) -> bool {
        let mut sides = self
            .fresh
            .iter()
            .flat_map(|round| self.first.into_iter().zip(round));
        sides.all(|(first, again)| self.are_alike(first, again))
    }

    /// Decides the doubts in `comparison`, whose values stay those of the whole first runs.
    /// Before the last look, a doubt can only be confirmed.
    pub fn judge(&self, comparison: &mut Comparison, suite: &Suite, look: Look) -> Result<()> {
        let names = Vec::from_iter(self.doubts.iter().map(|doubt| doubt.name.as_str()));
        // The test is of the fresh runs alone: the first ones chose the cases.
        let [base, head] = [0, 1].map(|side| {
            let runs = Vec::from_iter(self.fresh.iter().map(|round| &round[side]));
            overlay(self.first[0], &names, &self.ids, &runs)
        });
        let fresh = compare(Some(&base), &head, &any_drop_counts(suite), look)?;
        let [base, head] = [0, 1].map(|side| {
            let runs = self.fresh.iter().map(|round| &round[side]);
            let runs = Vec::from_iter(runs.chain([self.first[side]]));
            overlay(self.first[side], &names, &self.ids, &runs)
        });
        let all = compare(Some(&base), &head, &any_drop_counts(suite), Look::ONLY)?;

        let is_doubted =
            |metric: &&mut Metric| self.doubts.iter().any(|doubt| doubt.key() == metric.key());
        for metric in comparison.metrics.iter_mut().filter(is_doubted) {
            let Some((fresh, averaged)) = fresh.row(metric).zip(all.row(metric)) else {
                continue;
            };
            let scale = metric.baseline.unwrap_or_default().abs();
            let beyond = exceeds(
                averaged.worse_by(),
                metric.tolerance.unwrap_or_default(),
                scale,
            );
            match (fresh.verdict, beyond) {
                (MetricVerdict::Mismatch, _) | (MetricVerdict::Regression, true) => {
                    metric.conclude(fresh.verdict, fresh.reason);
                }
                _ if !look.last => continue,
                (MetricVerdict::Pass | MetricVerdict::Improved, _)
                | (MetricVerdict::Inconclusive, false) => {
                    metric.conclude(MetricVerdict::Pass, Reason::WithinNoise);
                }
                _ => {}
            }
            (metric.p_value, metric.limit) = (fresh.p_value, fresh.limit);
            metric.detectable = fresh
                .detectable
                .filter(|_| metric.verdict == MetricVerdict::Inconclusive);
            (metric.fell, metric.rose) = (averaged.fell.clone(), averaged.rose.clone());
        }
        comparison
            .mismatches
            .extend(fresh.mismatches.into_iter().take(1));
        Ok(())
    }
}

/// Whether a case of `run` belongs to the metric's slice, if it has one.
pub fn is_in(metric: &Metric, run: &Results, place: usize) -> bool {
    let mut columns = run.cases.iter().flat_map(|cases| &cases.slices);
    metric.slice.as_ref().is_none_or(|slice| {
        columns.any(|(column, labels)| {
            let label = slice
                .strip_prefix(column)
                .and_then(|rest| rest.strip_prefix('='));
            labels
                .of(place)
                .is_some_and(|own| own == slice || Some(own) == label)
        })
    })
}

/// The suite with no tolerance and no bounds, so that a comparison gives the test of any drop.
pub fn any_drop_counts(suite: &Suite) -> Suite {
    let mut suite = without_bounds(suite);
    suite.policy.tolerance = Some(Tolerance::Absolute(0.0));
    suite
}

pub fn without_bounds(suite: &Suite) -> Suite {
    let mut suite = suite.clone();
    for rule in suite.policy.metrics.values_mut() {
        (rule.min, rule.max) = (None, None);
    }
    suite
}

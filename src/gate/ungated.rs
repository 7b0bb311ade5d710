//! Metrics that are not gated, and can still keep a run from a clean pass.

use super::decide::{HEADLINE_LEVEL, exceeds};
use super::measure::Evidence;
use super::runs::Runs;
use super::{Metric, Reason};
use crate::notice::Notice;
use crate::verdict::MetricVerdict;

/// The share of its baseline by which a watched metric may move unremarked.
pub const QUIET_MOVE: f64 = 0.1;

pub fn watch(metric: &mut Metric, evidence: Option<Evidence>, is_in_this_run: bool) {
    let Some(baseline) = metric.baseline else {
        return;
    };
    let moved = match (metric.delta, metric.direction) {
        (None, _) if is_in_this_run => f64::INFINITY,
        (None, _) => 0.0,
        (Some(delta), None) => delta.abs(),
        (Some(_), Some(_)) => metric.worse_by(),
    };
    let beyond_noise =
        |evidence: Evidence| evidence.p_worse().min(evidence.p_better()) <= HEADLINE_LEVEL;
    if exceeds(moved, baseline.abs() * QUIET_MOVE, baseline.abs())
        && evidence.is_none_or(beyond_noise)
    {
        metric.conclude(MetricVerdict::Inconclusive, Reason::UngatedChange);
    }
}

/// Scores of different amounts of work cannot be compared. Paired cases show their own gaps.
pub fn unequal_work(metric: &mut Metric, runs: &Runs) -> Option<Notice> {
    let (before, now) = metric.baseline.zip(metric.current)?;
    let other_cases = runs
        .pairing
        .is_some_and(|it| it.new.count + it.missing.count > 0);
    if other_cases || !exceeds((now - before).abs(), 0.0, before.abs()) {
        return None;
    }
    metric.conclude(MetricVerdict::Mismatch, Reason::UnequalWork);
    let name = &metric.name;
    Some(
        Notice::new(format!("the amount of work differs: {name} is {now}, and {before} in the baseline"))
            .cause("The suite changed, or some of its work failed or was cut short.")
            .fix("Run the whole suite, or adopt a new baseline. If this number may differ, give it `gate: false` in the config."),
    )
}

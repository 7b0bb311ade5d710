//! A score with no cases, against a baseline of several runs: it fails only beyond the way those
//! runs differed among themselves.

use super::decide::{HEADLINE_LEVEL, Look, SLICE_LEVEL, SLICE_SUSPICION};
use super::{Comparison, Metric, Reason, stats};
use crate::metric::Resolved;
use crate::model::Results;
use crate::verdict::MetricVerdict;

/// A few runs say so little of the noise that a large drop must not have to pass their test.
/// It does have to be this many of their deviations.
const CLEAR_OF_NOISE: f64 = 4.0;

/// How far the mean of `fresh` new runs strays from that of `runs`. None where they never differed.
pub fn stray(runs: &[f64], fresh: u32) -> Option<f64> {
    let count = runs.len() as f64;
    let mean = runs.iter().sum::<f64>() / count;
    let variance = runs.iter().map(|run| (run - mean).powi(2)).sum::<f64>() / (count - 1.0);
    let stray = (variance * (1.0 / f64::from(fresh) + 1.0 / count)).sqrt();
    (stray.is_finite() && runs.iter().any(|run| *run != runs[0])).then_some(stray)
}

pub fn judge(
    baseline: &Results,
    current: &Results,
    metrics: &[Resolved],
    look: Look,
    comparison: &mut Comparison,
) {
    if baseline.run_scores.is_empty() {
        return;
    }
    for (of_slices, usual_level) in [(false, HEADLINE_LEVEL), (true, SLICE_LEVEL)] {
        let by_band = |metric: &&mut Metric| {
            let was_banded = matches!(
                metric.reason,
                Reason::BeyondTolerance | Reason::WithinTolerance
            );
            was_banded && metric.p_value.is_none() && metric.slice.is_some() == of_slices
        };
        let tested = comparison
            .metrics
            .iter_mut()
            .filter(by_band)
            .filter_map(|metric| {
                let resolved = metrics.iter().find(|it| it.name == metric.name)?;
                let runs = baseline
                    .run_scores
                    .of(&metric.name, metric.slice.as_deref())?;
                // The comparison may have turned the baseline into this run's unit.
                let mean = runs.iter().sum::<f64>() / runs.len() as f64;
                let unit = metric
                    .baseline
                    .map(|own| (own / mean).abs())
                    .filter(|it| it.is_normal());
                let stray = stray(runs, current.runs())? * unit.unwrap_or(1.0);
                let p = stats::t_tail(metric.worse_by().abs() / stray, runs.len() - 1);
                Some((metric, resolved, stray, p, runs.len() - 1))
            });
        let tested = Vec::from_iter(tested);
        let p_of_drop = |(metric, _, _, p, _): &(&mut Metric, _, _, f64, _)| match metric.verdict {
            MetricVerdict::Regression => *p,
            _ => 1.0,
        };
        let p_values = Vec::from_iter(tested.iter().map(p_of_drop));
        let adjusted = stats::step_up(&p_values);
        for (place, (metric, resolved, stray, p, degrees)) in tested.into_iter().enumerate() {
            let level = look.level(usual_level, resolved.rule.sigma);
            let max_drop = resolved.bands(metric.baseline.unwrap_or_default()).max_drop;
            let is_large = metric.worse_by() > max_drop.max(CLEAR_OF_NOISE * stray);
            metric.p_value = Some(p_values[place]);
            match metric.verdict {
                MetricVerdict::Improved if p > level => {
                    metric.conclude(MetricVerdict::Pass, Reason::WithinNoise)
                }
                MetricVerdict::Regression if adjusted[place] <= level => {
                    metric.reason = Reason::Confirmed
                }
                MetricVerdict::Regression if is_large => {
                    (metric.reason, metric.limit) = (Reason::LargeDrop, Some(max_drop))
                }
                MetricVerdict::Regression
                    if of_slices && adjusted[place] > SLICE_SUSPICION && p > HEADLINE_LEVEL =>
                {
                    metric.conclude(MetricVerdict::Pass, Reason::WithinNoise);
                }
                MetricVerdict::Regression => {
                    metric.conclude(MetricVerdict::Inconclusive, Reason::Unconfirmed);
                    metric.detectable = Some(detectable(stray, degrees, max_drop));
                }
                _ => {}
            }
        }
    }
}

/// The smallest drop of one score that fails four times in five.
pub fn detectable(stray: f64, degrees: usize, max_drop: f64) -> f64 {
    let by_test = stats::t_critical(degrees) * stray;
    by_test.min(max_drop.max(CLEAR_OF_NOISE * stray)) + stats::FOUR_IN_FIVE * stray
}

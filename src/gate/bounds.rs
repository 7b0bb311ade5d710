//! `min` and `max`.

use super::{Metric, Reason};
use crate::config::MetricRule;
use crate::verdict::MetricVerdict;

/// Hard bounds have the last word on a metric that could be measured.
pub fn apply(rule: &MetricRule, metric: &mut Metric, whole_run: Option<f64>) {
    let Some(value) = whole_run else { return };
    if metric.verdict == MetricVerdict::Mismatch {
        return;
    }
    let beyond = |by: f64| by > value.abs() * 1e-7;
    let crossed = match (rule.min, rule.max) {
        (Some(min), _) if beyond(min - value) => Some((min, Reason::BelowMin)),
        (_, Some(max)) if beyond(value - max) => Some((max, Reason::AboveMax)),
        _ => None,
    };
    if let Some((limit, reason)) = crossed {
        if metric.current != whole_run {
            metric.set_values(metric.baseline.unwrap_or(f64::NAN), value);
            metric.interval = None;
        }
        metric.limit = Some(limit);
        metric.conclude(MetricVerdict::Regression, reason);
    } else if metric.verdict == MetricVerdict::Info && rule.has_bounds() {
        metric.conclude(MetricVerdict::Pass, Reason::WithinBounds);
    }
}

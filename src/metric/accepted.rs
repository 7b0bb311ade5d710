//! What a change's `Gpu-Ci-Accept` trailers allow it.

use super::configured::Key;
use super::kind::Kind;
use super::resolved::{Exempt, Resolved, Treatment};
use crate::config::Policy;
use crate::model::Tolerance;

/// For a metric's name, the tolerance of the latest trailer that covers it. A name or a glob means
/// what it does under `metrics`.
fn tolerances(policy: &Policy) -> impl Fn(&str) -> Option<Tolerance> {
    let trailers = policy.accepted.tolerances.iter();
    let trailers = Vec::from_iter(trailers.map(|(key, tolerance)| (Key::new(key), *tolerance)));
    move |name| Some(trailers.iter().rfind(|(key, _)| key.covers(name))?.1)
}

/// Gives each metric the tolerance that was accepted for it. After a change of suite, those that
/// are gone are not missed.
pub(super) fn accept(policy: &Policy, metrics: &mut Vec<Resolved>) {
    if policy.accepted.suite_change {
        metrics.retain(|metric| metric.now.is_some() || metric.rule.has_bounds());
        for metric in metrics
            .iter_mut()
            .filter(|it| it.is_compared() && it.before.is_none())
        {
            metric.treatment = Treatment::Shown(Exempt::NoBaseline);
        }
    }
    let tolerance_of = tolerances(policy);
    for metric in metrics {
        if let Some(tolerance) = tolerance_of(&metric.name) {
            loosen(metric, tolerance);
        }
    }
}

/// A trailer reaches every suite and row that has the name. It narrows no band there, and one that
/// was written for another scale accepts nothing.
fn loosen(metric: &mut Resolved, tolerance: Tolerance) {
    let size = match metric.before {
        Some(curve) if metric.is_a_curve() => curve.extent().0,
        Some(series) => series.value(metric.stat()),
        None => return,
    };
    let is_ungated =
        metric.kind == Kind::Machine && metric.treatment == Treatment::Shown(Exempt::OfTheMachine);
    let bands = metric.bands(size);
    let usual = if is_ungated {
        bands.max_drop
    } else {
        bands.tolerance
    };
    let own = metric.tolerance.replace(tolerance);
    if tolerance.band(size) <= usual || metric.check_tolerance().is_err() {
        metric.tolerance = own;
    } else if is_ungated && metric.better.is_some() {
        metric.treatment = Treatment::Compared;
    }
}

/// The limit on an array's error or on a divergence, which a trailer may raise.
pub fn accepted_limit(policy: &Policy, name: &str, usual: f64) -> f64 {
    match tolerances(policy)(name) {
        Some(Tolerance::Absolute(limit)) => limit.max(usual),
        _ => usual,
    }
}

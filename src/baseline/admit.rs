//! Whether a run is close enough to a baseline to be averaged into it.

use anyhow::{Result, bail};

use crate::config::Suite;
use crate::digits::short;
use crate::gate::{self, Comparison, Look, Metric, Reason};
use crate::metric::{self, Resolved};
use crate::model::Results;
use crate::notice::Notice;
use crate::verdict::MetricVerdict;

/// A broken run would lower the bar for good, and a run on another scale would make it nonsense.
pub fn admit(baseline: &Results, run: &Results, suite: &Suite) -> Result<()> {
    let refusal = |what: String| {
        Notice::new(format!(
            "{} cannot be averaged with {}: {what}",
            run.origin, baseline.origin
        ))
    };
    let comparison = gate::compare(Some(baseline), run, suite, Look::ONLY)?;
    let resolved = metric::resolve(Some(baseline), run, suite)?.metrics;
    // A metric that is not gated today would be spoilt for the day when it is.
    let reversed = metric::resolve(Some(run), baseline, &Suite::default())?.metrics;
    let timings = reversed.iter().filter(|it| {
        it.kind == metric::Kind::Machine && it.before.is_some_and(|it| it.extent().1 > 0.0)
    });
    let mut faults = resolved
        .iter()
        .chain(timings)
        .filter_map(|it| it.fault.as_ref());
    if let Some(mismatch) = comparison.mismatches.first().or(faults.next()) {
        bail!(
            refusal(mismatch.message.clone())
                .fix("Leave out --add to replace the baseline with this run.")
        );
    }
    let is_far_better = |found: &Metric| {
        let own = resolved
            .iter()
            .find(|it| it.name == found.name && found.slice.is_none());
        own.zip(found.baseline)
            .is_some_and(|(own, before)| -found.worse_by() > own.bands(before).max_drop)
    };
    let is_far = |found: &&Metric| match (found.verdict, found.reason) {
        // A flaky test is recorded by adding a run in which it failed, and a bound is no distance.
        (_, Reason::TestsFailed | Reason::NoNewFailures) => false,
        (_, Reason::BelowMin | Reason::AboveMax) => {
            found.tolerance.is_some_and(|band| found.worse_by() > band)
        }
        (_, Reason::LeftTheBand) => false,
        (MetricVerdict::Regression, _) => true,
        (MetricVerdict::Improved, _) => is_far_better(found),
        _ => false,
    };
    let far = comparison.metrics.iter().find(is_far).map(too_far);
    if let Some(what) = far.or_else(|| stray_among(&resolved, &comparison)) {
        bail!(refusal(what).fix(CHECK_THE_RUN));
    }
    Ok(())
}

pub const CHECK_THE_RUN: &str =
    "Check the run. If the metric does wander that far, widen its `tolerance` in the config.";

/// What is wrong with a run whose curve would make the band too wide to catch anything, or leave a
/// hole in it. Merely leaving the band is no fault: runs with other seeds are added to widen it.
pub fn stray_curve(baseline: &Results, run: &Results, suite: &Suite) -> Result<Option<String>> {
    if run.curves.is_empty() {
        return Ok(None);
    }
    let comparison = gate::compare(Some(baseline), run, suite, Look::ONLY)?;
    let resolved = metric::resolve(Some(baseline), run, suite)?.metrics;
    Ok(stray_among(&resolved, &comparison))
}

fn stray_among(resolved: &[Resolved], comparison: &Comparison) -> Option<String> {
    let mut gated = resolved.iter().filter(|it| it.is_compared());
    gated.find_map(|own| {
        let [before, now] = [own.before?.curve()?, own.now?.curve()?];
        let values = before.column.values.iter().zip(&now.column.values);
        let mut steps = before
            .steps
            .iter()
            .zip(values)
            .filter(|_| before.steps.len() == now.steps.len());
        if let Some((step, _)) = steps.find(|(_, (old, new))| old.is_finite() != new.is_finite()) {
            return Some(format!(
                "in one of them {} is not a finite number at {} {step}",
                own.name, now.axis
            ));
        }
        let found = comparison.headlines().find(|it| it.name == own.name)?;
        let [before, now] = found.curve.as_ref()?.means;
        let strays = found.reason == Reason::LeftTheBand
            && (now - before).abs() > own.bands(before).max_drop;
        strays.then(|| too_far(found))
    })
}

fn too_far(metric: &Metric) -> String {
    let values = [metric.baseline, metric.current].map(Option::unwrap_or_default);
    let [before, now] = (metric.curve.as_ref())
        .map_or(values, |curve| curve.means)
        .map(short);
    let slice = metric.slice.as_ref().map(|slice| format!(" in {slice}"));
    let (name, slice) = (&metric.name, slice.unwrap_or_default());
    format!("its {name}{slice} is {now}, too far from the baseline's {before}")
}

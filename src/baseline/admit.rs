//! Whether a run is close enough to a baseline to be averaged into it.

use anyhow::{Result, bail};

use crate::config::Suite;
use crate::digits::short;
use crate::gate::{self, Look, Metric, Reason};
use crate::metric;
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
    // Runs with other seeds leave each other's band, and are added to widen it.
    let strays = |found: &Metric| {
        let own = resolved.iter().find(|it| it.name == found.name);
        own.zip(found.curve.as_ref()).is_some_and(|(own, curve)| {
            let [before, now] = curve.means;
            (now - before).abs() > own.bands(before).max_drop
        })
    };
    let is_far = |found: &&Metric| match (found.verdict, found.reason) {
        // A flaky test is recorded by adding a run in which it failed, and a bound is no distance.
        (_, Reason::TestsFailed | Reason::NoNewFailures) => false,
        (_, Reason::BelowMin | Reason::AboveMax) => {
            found.tolerance.is_some_and(|band| found.worse_by() > band)
        }
        (_, Reason::LeftTheBand) => strays(found),
        (MetricVerdict::Regression, _) => true,
        (MetricVerdict::Improved, _) => is_far_better(found),
        _ => false,
    };
    if let Some(far) = comparison.metrics.iter().find(is_far) {
        let values = [far.baseline, far.current].map(Option::unwrap_or_default);
        let [before, now] = far
            .curve
            .as_ref()
            .map_or(values, |curve| curve.means)
            .map(short);
        let slice = far
            .slice
            .as_ref()
            .map(|slice| format!(" in {slice}"))
            .unwrap_or_default();
        bail!(
            refusal(format!("its {}{slice} is {now}, too far from the baseline's {before}", far.name))
                .fix("Check the run. If the metric does wander that far, widen its `tolerance` in the config.")
        );
    }
    Ok(())
}

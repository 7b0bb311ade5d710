//! Whether a run is close enough to a baseline to be averaged into it.

use anyhow::{Result, bail};

use crate::config::Suite;
use crate::digits::short;
use crate::gate::{self, Comparison, Metric, Reason};
use crate::metric::{self, Resolved};
use crate::model::{self, Results};
use crate::notice::Notice;
use crate::verdict::MetricVerdict;

/// More tests than these, failing together, are a broken run.
const FLAKY_TESTS: u64 = 5;
/// Whose value a run is too far from.
const STORED: &str = "the baseline's";
const EARLIER: &str = "its earlier";

/// For `--add`. A broken run would lower the bar for good, and a run on another scale would make
/// it nonsense.
pub fn admit(baseline: &Results, run: &Results, suite: &Suite) -> Result<()> {
    let is_far = |found: &Metric| match (found.verdict, found.reason) {
        (_, Reason::BelowMin | Reason::AboveMax) => {
            found.tolerance.is_some_and(|band| found.worse_by() > band)
        }
        (MetricVerdict::Regression, _) => true,
        (MetricVerdict::Improved, _) => found.slice.is_none() && is_beyond_max_drop(found),
        _ => false,
    };
    let what = format!("{} cannot be averaged with {}", run.origin, baseline.origin);
    refuse(
        baseline,
        run,
        suite,
        is_far,
        [
            &what,
            "Leave out --add to replace the baseline with this run.",
        ],
    )
}

/// For `--runs`, whose point is to record the noise. Only a collapse is refused, of either run.
pub fn admit_a_repeat(so_far: &Results, run: &Results, seed: u32, suite: &Suite) -> Result<()> {
    let has_collapsed = |found: &Metric| {
        let is_chance = matches!(
            found.reason,
            Reason::LargeDrop | Reason::Unconfirmed | Reason::WithinNoise
        ) && found.worse.is_some();
        found.kind != metric::Kind::Machine && is_beyond_max_drop(found) && !is_chance
    };
    let what = format!("the run with seed {seed} cannot be averaged with those before it");
    refuse(
        so_far,
        run,
        suite,
        has_collapsed,
        [
            &what,
            "Check the run, and have the eval do the same work each time.",
        ],
    )
}

/// Why a repeat of the base is broken. Averaged in, it would hide a drop of cases or of a curve.
pub fn collapse(so_far: &Results, run: &Results, suite: &Suite) -> Result<Option<Notice>> {
    let comparison = gate::compare(Some(so_far), run, suite)?;
    let has_collapsed = |it: &&Metric| {
        let is_proved = it.verdict == MetricVerdict::Regression && it.reason == Reason::Confirmed;
        is_proved
            && it.worse.is_some()
            && it.kind != metric::Kind::Machine
            && is_beyond_max_drop(it)
    };
    let resolved = metric::resolve(Some(so_far), run, suite)?.metrics;
    let far = comparison.headlines().find(has_collapsed);
    let why = stray_among(&resolved, &comparison, EARLIER).or(far.map(|it| too_far(it, EARLIER)));
    Ok(why.map(Notice::new))
}

/// In either direction.
fn is_beyond_max_drop(metric: &Metric) -> bool {
    metric
        .max_drop
        .is_some_and(|limit| metric.exceeds(metric.worse_by().abs(), limit))
}

fn refuse(
    baseline: &Results,
    run: &Results,
    suite: &Suite,
    is_far: impl Fn(&Metric) -> bool,
    [what, fix]: [&str; 2],
) -> Result<()> {
    let refusal = |why: String| Notice::new(format!("{what}: {why}"));
    let comparison = gate::compare(Some(baseline), run, suite)?;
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
    let mismatch = comparison.mismatches.first().or(faults.next());
    // A flaky test is recorded by adding a run in which it failed, and other seeds leave a band.
    let is_far = |found: &&Metric| match found.reason {
        Reason::TestsFailed => is_beyond_max_drop(found) && found.worse > Some(FLAKY_TESTS),
        Reason::NoNewFailures | Reason::LeftTheBand => false,
        _ => found.curve.is_none() && is_far(found),
    };
    let far = comparison
        .metrics
        .iter()
        .find(is_far)
        .map(|it| too_far(it, STORED));
    match (stray_among(&resolved, &comparison, STORED), mismatch, far) {
        (None, Some(mismatch), _) => bail!(refusal(mismatch.message.clone()).fix(fix)),
        (Some(why), ..) | (_, _, Some(why)) => bail!(
            refusal(why).fix("Check the run. If the metric does wander that far, widen its `tolerance` in the config.")
        ),
        (None, None, None) => Ok(()),
    }
}

/// A warning where each of the runs of `total`, after the first `earlier`, repeats an earlier one
/// in every gated metric.
pub fn adds_nothing(total: &Results, earlier: usize, suite: &Suite) -> Result<Option<Notice>> {
    let itself = gate::compare(Some(total), total, suite)?;
    let gated = Vec::from_iter(
        itself
            .headlines()
            .filter(|it| it.verdict != MetricVerdict::Info),
    );
    let are_alike = |metric: &Metric, one: usize, other: usize| {
        let column = (total.cases.as_ref()).and_then(|cases| cases.metrics.get(&metric.name));
        match column.or(total.curves.get(&metric.name).map(|curve| &curve.column)) {
            Some(column) => {
                let bits = |run| {
                    model::runs(column)
                        .get(run)
                        .into_iter()
                        .flatten()
                        .map(|it: &f64| it.to_bits())
                };
                bits(one).eq(bits(other))
            }
            None => (total.score_by_run(&metric.name, None))
                .is_some_and(|runs| runs.get(one) == runs.get(other)),
        }
    };
    let repeats = |run| (0..run).any(|before| gated.iter().all(|it| are_alike(it, before, run)));
    let mut later = earlier..total.runs() as usize;
    let notice = Notice::new("the repeated runs came out identical, so they add nothing")
        .fix("If the eval samples with a seed of its own, have it take that from `GPU_CI_SEED`, which differs in each run.");
    Ok((!gated.is_empty() && !later.is_empty() && later.all(repeats)).then_some(notice))
}

/// What is wrong with a run whose curve would make the band too wide to catch anything, or leave a
/// hole in it.
fn stray_among(resolved: &[Resolved], comparison: &Comparison, whose: &str) -> Option<String> {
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
        strays.then(|| too_far(found, whose))
    })
}

fn too_far(metric: &Metric, whose: &str) -> String {
    let values = [metric.baseline, metric.current].map(Option::unwrap_or_default);
    let [before, now] = (metric.curve.as_ref())
        .map_or(values, |curve| curve.means)
        .map(short);
    let slice = metric.slice.as_ref().map(|slice| format!(" in {slice}"));
    let (name, slice) = (&metric.name, slice.unwrap_or_default());
    format!("its {name}{slice} is {now}, too far from {whose} {before}")
}

/// Why a run would be a baseline that nothing can be compared with, not even the run itself.
pub fn unusable(results: &Results, suite: &Suite) -> Option<Notice> {
    let damaged = |value: &f64| !value.is_finite() && !model::is_absent(*value);
    let columns = results
        .cases
        .iter()
        .flat_map(|cases| cases.metrics.values());
    let mut values = columns
        .chain(results.curves.values().map(|curve| &curve.column))
        .flat_map(|column| &column.values)
        .chain(results.logprobs.values().flatten())
        .chain(results.scores.values());
    if results.failures.is_empty() && !values.any(damaged) {
        return None;
    }
    match gate::compare(Some(results), results, suite) {
        Ok(comparison) => comparison.mismatches.into_iter().next(),
        Err(error) => Some(error.into()),
    }
}

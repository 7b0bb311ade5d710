//! Running the eval again while that could change its verdict against a stored baseline.

use super::Stop;
use crate::baseline;
use crate::config::Suite;
use crate::gate::remeasured::Remeasured;
use crate::gate::{self, Comparison, Look, Metric, Reason};
use crate::model::{self, Results};
use crate::notice::Notice;
use crate::verdict::{MetricVerdict, Verdict};

/// Judges `current`, averaging up to `extra_runs` more runs into it for as long as that may help.
/// `run_again` is given each one's seed.
pub fn settle(
    baseline: Option<&Results>,
    current: &mut Results,
    suite: &Suite,
    extra_runs: u32,
    mut run_again: impl FnMut(u32) -> Result<Results, Stop>,
) -> Result<Comparison, Stop> {
    let (mut seed, mut repeated, mut timings) = (0, false, Remeasured::default());
    let knows_noise =
        current.cases.is_some() || baseline.is_some_and(|it| !it.run_scores.is_empty());
    loop {
        let left = if repeated { 0 } else { extra_runs - seed };
        let look = Look::among(extra_runs, left == 0);
        let mut comparison = gate::compare(baseline, current, suite, look)?;
        if seed == 0 {
            timings.add(&comparison);
        }
        let timing_is_open = timings.judge(&mut comparison, left);
        let in_doubt =
            |metric: &&Metric| metric.reason != Reason::TooNoisy && metric.awaits_more_runs();
        let doubts = Vec::from_iter(comparison.metrics.iter().filter(in_doubt));
        let can_help = timing_is_open || (knows_noise && !doubts.is_empty());
        if look.last || !can_help || comparison.verdict() != Verdict::Inconclusive {
            comparison.warnings.extend(repeated.then(adds_nothing));
            return Ok(comparison);
        }
        seed += 1;
        let next = run_again(seed)?;
        if timings.has_timings() {
            timings.add(&gate::compare(baseline, &next, suite, look)?);
        }
        repeated = !timing_is_open && repeats(current, &next, &doubts);
        baseline::average(current, &next).map_err(|notice| {
            let fix = "Have the eval run the same cases each time, or remove `extra-runs`.";
            Stop::new(Verdict::Mismatch, notice.fix(fix))
        })?;
    }
}

pub fn adds_nothing() -> Notice {
    Notice::new("the repeated runs came out identical, so they add nothing")
        .fix("If the eval samples with a seed of its own, have it take that from `GPU_CI_SEED`, which differs in each of `extra-runs` and of `baseline --runs`.")
}

/// Whether `next` is one of the runs in `so_far` over again. Only `metrics` count: a latency beside
/// them differs in every run.
pub fn repeats(so_far: &Results, next: &Results, metrics: &[&Metric]) -> bool {
    let of_run = |results: &Results, metric: &Metric, run: usize| {
        let values = match results
            .cases
            .as_ref()
            .and_then(|cases| cases.metrics.get(&metric.name))
        {
            Some(column) => model::runs(column).get(run)?.clone(),
            None => vec![
                *results
                    .score_by_run(&metric.name, metric.slice.as_deref())?
                    .get(run)?,
            ],
        };
        Some(Vec::from_iter(values.into_iter().map(f64::to_bits)))
    };
    let same = |metric, run| {
        of_run(so_far, metric, run).is_some_and(|old| Some(old) == of_run(next, metric, 0))
    };
    !metrics.is_empty()
        && (0..so_far.runs() as usize).any(|run| metrics.iter().all(|metric| same(metric, run)))
}

/// The same, in every metric that is gated.
pub fn repeats_wholly(so_far: &Results, next: &Results, suite: &Suite) -> Result<bool, Stop> {
    let comparison = gate::compare(Some(so_far), next, suite, Look::ONLY)?;
    let gated = comparison
        .headlines()
        .filter(|it| it.verdict != MetricVerdict::Info);
    Ok(repeats(so_far, next, &Vec::from_iter(gated)))
}

//! Running the eval again while that could change its verdict against a stored baseline.

use super::Stop;
use crate::baseline;
use crate::config::Suite;
use crate::gate::remeasured::Remeasured;
use crate::gate::{self, Comparison, Look, Metric, Reason};
use crate::model::{self, Results};
use crate::notice::Notice;
use crate::verdict::Verdict;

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
    loop {
        let left = if repeated { 0 } else { extra_runs - seed };
        let look = Look {
            extra_runs,
            last: left == 0,
        };
        let mut comparison = gate::compare(baseline, current, suite, look)?;
        if seed == 0 {
            timings.add(&comparison);
        }
        let timing_is_open = timings.judge(&mut comparison, left);
        let in_doubt =
            |metric: &&Metric| metric.reason != Reason::TooNoisy && metric.awaits_more_runs();
        let doubts = Vec::from_iter(comparison.metrics.iter().filter(in_doubt));
        let can_help = timing_is_open || (current.cases.is_some() && !doubts.is_empty());
        if look.last || !can_help || comparison.verdict() != Verdict::Inconclusive {
            comparison.warnings.extend(repeated.then(adds_nothing));
            return Ok(comparison);
        }
        seed += 1;
        let next = run_again(seed)?;
        if timings.has_timings() {
            timings.add(&gate::compare(baseline, &next, suite, look)?);
        }
        repeated = !timing_is_open
            && doubts
                .iter()
                .all(|metric| repeats(current, &next, &metric.name));
        baseline::average(current, &next).map_err(|notice| {
            let fix = "Have the eval run the same cases each time, or remove `extra-runs`.";
            Stop::new(Verdict::Mismatch, notice.fix(fix))
        })?;
    }
}

pub fn adds_nothing() -> Notice {
    Notice::new("the repeated runs came out identical, so they add nothing")
        .fix("If the eval samples with a seed of its own, have it take that from `GPU_CI_SEED`, which differs in each repeat.")
}

/// Only the metric in doubt counts: a latency beside it differs in every run.
fn repeats(so_far: &Results, next: &Results, metric: &str) -> bool {
    let last_run = |results: &Results| {
        let column = results.cases.as_ref()?.metrics.get(metric)?;
        Some(Vec::from_iter(
            model::runs(column)
                .last()?
                .iter()
                .map(|value| value.to_bits()),
        ))
    };
    last_run(so_far).is_some_and(|last| Some(last) == last_run(next))
}

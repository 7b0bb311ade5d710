//! Running the eval again while the verdict is inconclusive.

use super::Stop;
use crate::baseline;
use crate::config::Suite;
use crate::gate::{self, Comparison, Look, Metric};
use crate::model::{self, Results};
use crate::verdict::Verdict;

/// Judges `current`, averaging up to `extra_runs` more runs into it for as long as that may help.
pub fn settle(
    baseline: Option<&Results>,
    current: &mut Results,
    suite: &Suite,
    extra_runs: u32,
    mut run_again: impl FnMut() -> Result<Results, Stop>,
) -> Result<Comparison, Stop> {
    let mut left = if current.cases.is_some() {
        extra_runs
    } else {
        0
    };
    loop {
        let last = left == 0;
        let comparison = gate::compare(baseline, current, suite, Look { extra_runs, last })?;
        if last || !comparison.awaits_more_runs() {
            return Ok(comparison);
        }
        let next = run_again()?;
        let in_doubt = |metric: &&Metric| metric.awaits_more_runs();
        let mut doubted = comparison.metrics.iter().filter(in_doubt);
        let repeated = doubted.all(|metric| repeats(current, &next, &metric.name));
        left = if repeated { 0 } else { left - 1 };
        baseline::average(current, &next).map_err(|notice| {
            let fix = "Have the eval run the same cases each time, or remove `extra-runs`.";
            Stop::new(Verdict::Mismatch, notice.fix(fix))
        })?;
    }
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

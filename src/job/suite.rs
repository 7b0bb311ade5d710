//! One suite of `run`: its eval, its fresh results, and their verdict.

use std::time::Instant;

use super::Stop;
use super::against::Rival;
use super::evaluator::{Evaluator, Recipe};
use super::inputs::{self, Baseline, Run};
use super::judge::{self, GateOutcome};
use super::machine::{Machine, cancelled};
use super::shard::Part;
use super::turn::{Failure, Turn};
use crate::config::Suite;
use crate::notice::Notice;
use crate::report::SuiteReport;
use crate::verdict::Verdict;
use crate::{cancel, log};

pub fn run(suite: &Suite, stem: &str, machine: &Machine, part: Option<&mut Part>) -> SuiteReport {
    let started = Instant::now();
    let mut report = judge::blank(suite, &machine.lineage());
    if let Err(stop) = carry_out(suite, stem, machine, part, &mut report) {
        judge::stopped(&mut report, stop);
    }
    report.seconds = started.elapsed().as_secs_f64();
    report
}

fn carry_out(
    suite: &Suite,
    stem: &str,
    machine: &Machine,
    mut part: Option<&mut Part>,
    report: &mut SuiteReport,
) -> Result<(), Stop> {
    if cancel::requested() {
        return Err(cancelled());
    }
    if machine.broken.get() && suite.eval.is_some() {
        let notice = Notice::new("not run, since the GPU broke during an earlier suite");
        return Err(Stop::new(Verdict::Unfit, notice));
    }
    // A baseline that cannot be read is found before the eval spends its minutes.
    let baseline = match part {
        Some(_) => Baseline::None,
        None => Baseline::load(suite, machine.lineage().gpu.as_deref())?,
    };
    let mut keep = |run: Option<Run>| match part.as_deref_mut() {
        Some(part) => part
            .add(suite, stem, run.as_ref(), machine.out)
            .map(|()| None),
        None => Ok(run),
    };
    let (outcome, warning) = match &suite.eval {
        None if suite.against.is_some() || suite.setup.is_some() => {
            return Err(Notice::new("`against` and `setup` need an eval")
                .fix("Add `run`.")
                .into());
        }
        None => {
            let run = keep(Some(Run::read(
                &inputs::locate(suite)?,
                suite,
                &machine.lineage(),
            )?))?;
            let judged =
                |run| GateOutcome::of(run, &baseline, suite, 0, |_| Ok(Default::default()));
            (run.map(judged), None)
        }
        Some(eval) => {
            let rival = suite
                .against
                .as_ref()
                .map(|revision| Rival::find(revision, &baseline));
            let (rival, recipe) = (
                rival.transpose()?,
                Recipe {
                    suite,
                    eval,
                    stem,
                    machine,
                },
            );
            let stands = |outcome: &Option<GateOutcome>| match outcome {
                Some(outcome) => outcome.passes(&baseline),
                // A shard's results may yet fail at the gate.
                None => suite.results.is_empty(),
            };
            log::progress(&format!("running {}", report.name));
            recipe.watched(report, stands, |head| {
                let began = Instant::now();
                let first = keep(head.run(Turn::default()).map_err(Failure::stop)?)?;
                let judged = |first| match &rival {
                    Some(rival) => rival.judge(recipe, head, first, began, &baseline),
                    None => Ok(with_extra_runs(first, head, &baseline, suite)),
                };
                first.map(judged).transpose()
            })?
        }
    };
    if let Some(outcome) = outcome {
        outcome.report(
            &baseline,
            suite,
            stem,
            Some(machine.out),
            machine.context,
            report,
        );
    }
    if let Some(part) = part {
        part.warn(warning.clone());
    }
    report.comparison.warnings.extend(warning);
    Ok(())
}

fn with_extra_runs(
    first: Run,
    head: &mut Evaluator,
    baseline: &Baseline,
    suite: &Suite,
) -> GateOutcome {
    let again = |seed| {
        Ok(head
            .results(Turn::whole(seed))
            .map_err(Failure::stop)?
            .results)
    };
    GateOutcome::of(first, baseline, suite, suite.extra_runs, again)
}

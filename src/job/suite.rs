//! One suite of `run`: its eval, its fresh results, and their verdict.

use std::path::Path;
use std::time::{Duration, Instant};

use super::judge::{self, Outcome};
use super::shard::Part;
use super::{against, proposal, quotes};
use crate::config::Suite;
use crate::gate::blame::Reference;
use crate::notice::Notice;
use crate::report::{Repeats, Side, SuiteReport};
use crate::trial::base_commit::BaseCommit;
use crate::trial::commits::Commits;
use crate::trial::evaluator::Evaluator;
use crate::trial::inputs::{self, Baseline, Run};
use crate::trial::machine::{Machine, cancelled};
use crate::trial::recipe::Recipe;
use crate::trial::repeat::run_until_decided;
use crate::trial::request::{Failure, Request, Tree};
use crate::trial::runs::Runs;
use crate::verdict::{Stop, Verdict};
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
        None if suite.against.is_some() || suite.setup.is_some() || suite.prints_results() => {
            return Err(
                Notice::new("`against`, `setup` and `results: stdout` need an eval")
                    .fix("Add `run`.")
                    .into(),
            );
        }
        None => {
            let run = keep(Some(Run::read(
                &inputs::locate(suite)?,
                suite,
                &machine.lineage(),
            )?))?;
            (
                run.map(|run| Outcome::of_one_run(run, &baseline, suite)),
                None,
            )
        }
        Some(eval) => {
            let base = suite
                .against
                .as_ref()
                .map(|revision| BaseCommit::find(revision, &baseline, suite, machine));
            // The first run is to become the baseline that the config names.
            let base = base
                .transpose()?
                .filter(|_| !matches!(baseline, Baseline::Missing(_)));
            let recipe = Recipe {
                suite,
                eval,
                stem,
                machine,
                change: base.as_ref().and_then(BaseCommit::change),
            };
            let stands = |outcome: &Option<Outcome>| match outcome {
                Some(outcome) => outcome.passes(&baseline),
                // A shard's results may yet fail at the gate.
                None => suite.results.is_empty(),
            };
            log::progress(&format!("running {}", report.name));
            recipe.watched(report, stands, |head| {
                let began = Instant::now();
                let first = head
                    .run(&Request::whole(Tree::Head, 0))
                    .map_err(Failure::stop)?;
                let took = began.elapsed();
                Ok(keep(first)?
                    .map(|first| decide(first, took, head, base.as_ref(), &baseline, recipe)))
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

/// Makes the further runs that the first one calls for. That one took `took`.
fn decide<'a>(
    mut first: Run,
    took: Duration,
    head: &mut Evaluator<'a>,
    base: Option<&BaseCommit>,
    baseline: &Baseline,
    recipe: Recipe<'a>,
) -> Outcome {
    let (suite, machine) = (recipe.suite, recipe.machine);
    let store = |path: &Path| proposal::store(&first, path);
    let record = base.and_then(|base| base.own_record.as_ref());
    let unrecorded = record.and_then(|it| {
        it.store(machine.out, machine.plan.records.as_deref(), store)
            .err()
    });
    let base_runs = base.map(|base| base.runs(&first.results, head, suite));
    let mut runs = Runs::new(
        std::mem::take(&mut first.results),
        took,
        baseline.results(),
        base_runs,
    );
    let mut commits = Commits::new(recipe, head, &first.parts, base.and_then(BaseCommit::tree));
    let mut outcome = Outcome::default();
    match run_until_decided(&mut runs, &mut commits, suite) {
        Err(stop) => outcome.stop = Some(stop),
        Ok(decided) => {
            outcome.repeats = Repeats::of(&runs, &decided, suite);
            let mut judgement = decided.judgement;
            outcome.against = base.and_then(|base| {
                against::report(base, &runs, &commits.doubts, &mut judgement, suite)
            });
            if let (Some(against), [Some(base), Some(head)]) =
                (&mut outcome.against, commits.peak_memory)
            {
                against.peak_memory_bytes = Some([base, head]);
            }
            let (other, parts) = match judgement.reference {
                Reference::Stored => (None, &[][..]),
                Reference::Record => (judgement.reference.results(&runs), &[][..]),
                Reference::Base => (judgement.reference.results(&runs), &*commits.base_parts),
            };
            outcome.other_side = other.map(|other| {
                let side = Side {
                    runs: other.runs(),
                    lineage: other.lineage.clone(),
                    ..Side::default()
                };
                (
                    side,
                    quotes::of_the_baseline(parts, suite, &mut judgement.comparison),
                )
            });
            judgement
                .comparison
                .warnings
                .extend(unrecorded.map(Notice::from));
            (outcome.verdict, outcome.comparison) = (judgement.verdict, judgement.comparison);
            outcome.stop = decided.stop;
        }
    }
    drop(commits);
    outcome.had_a_failure = runs.log.iter().any(|entry| entry.failure.is_some());
    outcome.run = Run {
        results: runs.head,
        ..first
    };
    outcome
}

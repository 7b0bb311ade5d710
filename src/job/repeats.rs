//! `baseline --runs`: running the eval several times, and recording the average and its noise.

use std::path::Path;

use super::evaluator::{Evaluator, Recipe};
use super::inputs::{self, Run};
use super::turn::{Failure, Turn};
use super::{Stop, extra_runs, judge, record, run};
use crate::config::Flags;
use crate::model::Results;
use crate::notice::Notice;
use crate::report::{Report, Side, SuiteReport};
use crate::verdict::Verdict;
use crate::{baseline, gate, log, readers};

pub fn record_runs(
    flags: Flags,
    count: u32,
    (output, add): (Option<&str>, bool),
    out: &Path,
    report: &mut Report,
) -> Result<(), Stop> {
    let plan = run::begin(flags, out, report)?;
    let (suite, eval) = run::only_suite(&plan, "baseline --runs")?;
    let output = record::destination(output, suite)?;
    run::on_the_runner(&plan, out, report, |machine, stems| {
        let mut report = judge::blank(suite, &machine.lineage());
        let recipe = Recipe {
            suite,
            eval,
            stem: &stems[0],
            machine,
        };
        if let Err(stop) = record_suite(recipe, count, output, add, &mut report) {
            judge::stopped(&mut report, stop);
        }
        vec![report]
    })
}

fn record_suite(
    recipe: Recipe,
    count: u32,
    output: &str,
    add: bool,
    report: &mut SuiteReport,
) -> Result<(), Stop> {
    let (suite, lineage) = (recipe.suite, recipe.machine.lineage());
    let path = inputs::path_for_gpu(output, lineage.gpu.as_deref())?;
    // Runs that are added must not repeat the seeds of those that are there.
    let first_seed = match add {
        true => readers::read(&[readers::locate(&path)?], &suite.reading)?.runs(),
        false => 0,
    };
    let repeat = |head: &mut Evaluator| {
        let (mut total, mut each, mut all_repeat) =
            (Run::default(), Vec::<Results>::new(), count > 1);
        for number in 0..count {
            log::progress(&format!("run {} of {count}", number + 1));
            let run = head
                .results(Turn::whole(first_seed + number))
                .map_err(Failure::stop)?;
            each.push(run.results.clone());
            if number == 0 {
                total = run;
                // Arrays cannot be averaged, so more runs would be spent for nothing.
                if !total.results.tensors.is_empty() {
                    return Ok((total, each, false));
                }
                continue;
            }
            all_repeat &= extra_runs::repeats_wholly(&total.results, &run.results, suite)?;
            if let Some(what) = baseline::stray_curve(&total.results, &run.results, suite)? {
                let seed = first_seed + number;
                let notice = Notice::new(format!(
                    "the run with seed {seed} cannot be averaged with those before it: {what}"
                ));
                return Err(Stop::new(
                    Verdict::Mismatch,
                    notice.fix(baseline::CHECK_THE_RUN),
                ));
            }
            baseline::average(&mut total.results, &run.results).map_err(|notice| {
                Stop::new(
                    Verdict::Mismatch,
                    notice.fix("Have the eval run the same cases each time, or pass --runs 1."),
                )
            })?;
        }
        Ok((total, each, all_repeat))
    };
    // A GPU that broke must not set the bar, so it is always checked again.
    let ((total, each, all_repeat), doubt) = recipe.watched(report, |_| false, repeat)?;
    let noise = gate::noise::noise(&total.results, &each, suite)?;
    let warnings = &mut report.comparison.warnings;
    warnings.extend(total.results.warnings.iter().cloned().chain(doubt));
    warnings.extend(all_repeat.then(extra_runs::adds_nothing));
    (report.current.runs, report.current.lineage) =
        (total.results.runs(), total.results.lineage.clone());
    let stored = record::store(total, suite, output, add)?;
    report.baseline = Some(Side {
        path,
        runs: stored.runs(),
        lineage: stored.lineage,
    });
    report.noise = Some(noise);
    Ok(())
}

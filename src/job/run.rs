//! The main job: claim the GPUs, then run each suite.

use std::path::Path;
use std::time::Instant;

use super::shard::Part;
use super::{guards, out, suite};
use crate::config::{self, Eval, Flags, Plan, Suite};
use crate::git::Checkout;
use crate::notice::Notice;
use crate::report::{Report, SuiteReport};
use crate::trial::machine::{Machine, cancelled};
use crate::verdict::Stop;
use crate::{cancel, gpu, log};

pub fn doctor(flags: Flags, out: Option<&Path>, report: &mut Report) -> Result<(), Stop> {
    let earlier = out.map(|out| out::begin(report, out)).transpose()?;
    let plan = config::plan(flags);
    if let Some(earlier) = earlier {
        earlier.remove(plan.as_ref().ok());
    }
    let plan = plan?;
    report.context.config.clone_from(&plan.file);
    report.runner = Some(gpu::examine(&plan.gpu));
    Ok(())
}

/// Nothing that an earlier run left in `out` stands, even if this one stops at its config.
pub fn plan_and_run(flags: Flags, out: &Path, report: &mut Report) -> Result<(), Stop> {
    report.shard = flags.shard;
    let part = flags
        .shard
        .filter(|_| out.is_dir())
        .map(|shard| Part::begin(shard, out));
    let plan = begin(flags, out, report);
    part.transpose()?;
    run(&plan?, out, report)
}

pub fn begin(flags: Flags, out: &Path, report: &mut Report) -> Result<Plan, Stop> {
    let earlier = out::begin(report, out)?;
    let plan = config::plan(flags);
    earlier.remove(plan.as_ref().ok());
    Ok(plan?)
}

/// For a command that runs one suite many times.
pub fn only_suite<'a>(plan: &'a Plan, command: &str) -> Result<(&'a Suite, &'a Eval), Notice> {
    match plan.suites.as_slice() {
        [
            suite @ Suite {
                eval: Some(eval), ..
            },
        ] if !suite.results.is_empty() => Ok((suite, eval)),
        [] | [_] => Err(
            Notice::new(format!("`{command}` needs an eval and its results"))
                .fix("Pass --run and --results, or set them in the config."),
        ),
        _ => Err(Notice::new(format!(
            "the config has several suites, and `{command}` is for one"
        ))
        .fix("Choose it with --suite.")),
    }
}

pub fn run(plan: &Plan, out: &Path, report: &mut Report) -> Result<(), Stop> {
    report.shard = plan.shard;
    out::prepare(out)?;
    let mut part = plan
        .shard
        .map(|shard| Part::begin(shard, out))
        .transpose()?;
    if plan.suites.is_empty() {
        if part.is_some() {
            let fix = "Pass --run and --results, or list `suites` in the config.";
            return Err(Notice::new("--shard has nothing to run").fix(fix).into());
        }
        if plan.file.is_none() {
            guards::refuse_an_unread_config()?;
        }
        log::progress("no eval is given by --run or the config, so only the runner is checked");
    } else {
        guards::require_the_change(plan.suites.iter().any(|suite| suite.against.is_some()))?;
    }
    on_the_runner(plan, out, report, |machine, stems| {
        let suites = plan.suites.iter().zip(stems);
        suites
            .map(|(suite, stem)| suite::run(suite, stem, machine, part.as_mut()))
            .collect()
    })?;
    part.map_or(Ok(()), |part| part.finish(report, out))
}

/// Claims the GPUs and, if they are fit, does `work`, which is given each suite's file name.
pub fn on_the_runner(
    plan: &Plan,
    out: &Path,
    report: &mut Report,
    work: impl FnOnce(&Machine, &[String]) -> Vec<SuiteReport>,
) -> Result<(), Stop> {
    let started = Instant::now();
    report.context.config.clone_from(&plan.file);
    cancel::watch()?;
    let mut claim = gpu::claim(plan);
    if cancel::requested() {
        return Err(cancelled());
    }
    if let Some(shard) = plan.shard {
        claim
            .environment
            .push(("GPU_CI_SHARD".to_owned(), shard.index.to_string()));
        claim
            .environment
            .push(("GPU_CI_SHARDS".to_owned(), shard.count.to_string()));
    }
    let machine = Machine {
        plan,
        claim: &claim,
        context: &report.context,
        out,
        broken: Default::default(),
        edits: (plan.suites.iter().skip(1).any(|it| it.against.is_some()))
            .then(|| {
                Checkout::around(&std::env::current_dir().ok()?)
                    .ok()?
                    .uncommitted_files()
                    .ok()
            })
            .flatten(),
    };
    if claim.runner.failure().is_none() {
        report.suites = work(&machine, &out::stems(&plan.suites));
    }

    let minutes = started.elapsed().as_secs_f64() / 60.0;
    // The runner is billed while it waits for a lease, but has no GPU.
    let held = minutes - claim.waited.as_secs_f64() / 60.0;
    let gpus = claim.runner.gpus.len();
    report.gpu_minutes = (gpus > 0).then_some(held * gpus as f64);
    report.cost = plan.price_per_minute.map(|price| price * minutes);
    report.runner = Some(claim.checked_runner());
    Ok(())
}

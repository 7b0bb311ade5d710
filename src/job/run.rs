//! The main job: claim the GPUs, then run each suite.

use std::path::Path;
use std::time::Instant;

use super::machine::{Machine, cancelled};
use super::shard::Part;
use super::{Stop, out, suite};
use crate::config::{self, Flags, Plan};
use crate::notice::Notice;
use crate::report::Report;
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
    let earlier = out::begin(report, out)?;
    let plan = config::plan(flags);
    earlier.remove(plan.as_ref().ok());
    part.transpose()?;
    run(&plan?, out, report)
}

pub fn run(plan: &Plan, out: &Path, report: &mut Report) -> Result<(), Stop> {
    let started = Instant::now();
    report.context.config.clone_from(&plan.file);
    report.shard = plan.shard;
    cancel::watch()?;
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
        log::progress("no eval is given by --run or the config, so only the runner is checked");
    }

    let mut claim = gpu::claim(&plan.gpu);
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
    };
    let stems = out::stems(&plan.suites);
    let suites = plan
        .suites
        .iter()
        .zip(&stems)
        .filter(|_| claim.runner.failure().is_none());
    report.suites = suites
        .map(|(suite, stem)| suite::run(suite, stem, &machine, part.as_mut()))
        .collect();

    let minutes = started.elapsed().as_secs_f64() / 60.0;
    // The runner is billed while it waits for a lease, but has no GPU.
    let held = minutes - claim.waited.as_secs_f64() / 60.0;
    let gpus = claim.runner.gpus.len();
    report.gpu_minutes = (gpus > 0).then_some(held * gpus as f64);
    report.cost = plan.price_per_minute.map(|price| price * minutes);
    report.runner = Some(claim.runner.clone());
    if let Some(part) = part {
        part.finish(report, out)?;
    }
    Ok(())
}

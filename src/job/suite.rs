//! One suite of `run`: its eval, its fresh results, and their verdict.

use std::cell::Cell;
use std::path::Path;
use std::time::Instant;

use super::inputs::{self, Baseline, Run};
use super::judge::{self, GateOutcome};
use super::run::cancelled;
use super::shard::Part;
use super::stale_results::Watch;
use super::{Stop, out};
use crate::config::{Plan, Suite};
use crate::eval::{Ending, Session, Setting};
use crate::gpu::{self, Activity, Claim, Runner, Sampler};
use crate::model::Lineage;
use crate::notice::Notice;
use crate::report::{Context, SuiteReport};
use crate::verdict::Verdict;
use crate::{cancel, gate, log};

/// What every suite of a run shares.
pub struct Machine<'a> {
    pub plan: &'a Plan,
    pub claim: &'a Claim,
    pub context: &'a Context,
    pub out: &'a Path,
    /// A GPU broke under an earlier suite.
    pub broken: Cell<bool>,
}

impl Machine<'_> {
    /// A GPU that broke under an eval explains its crash, or its scores.
    fn check_again(&self) -> Result<(), Stop> {
        let Some(mut notice) = gpu::damage(self.claim) else {
            return Ok(());
        };
        self.broken.set(true);
        notice.message = format!("the GPU broke during the eval: {}", notice.message);
        Err(Stop::new(Verdict::Unfit, notice))
    }
}

/// What a run on this runner says of itself, where its results do not.
pub fn lineage_of(runner: &Runner, context: &Context) -> Lineage {
    let gpu = runner.gpus.first().map_or("CPU", |gpu| &gpu.name);
    Lineage {
        commit: context.commit.clone(),
        gpu: Some(gpu.to_owned()),
        driver: runner.driver.clone().filter(|_| !runner.gpus.is_empty()),
        ..Lineage::default()
    }
}

pub fn run(suite: &Suite, stem: &str, machine: &Machine, part: Option<&mut Part>) -> SuiteReport {
    let started = Instant::now();
    let lineage = lineage_of(&machine.claim.runner, machine.context);
    let mut report = judge::blank(suite, &lineage);
    if let Err(stop) = carry_out(suite, stem, machine, &lineage, part, &mut report) {
        judge::stopped(&mut report, stop);
    }
    report.seconds = started.elapsed().as_secs_f64();
    report
}

fn carry_out(
    suite: &Suite,
    stem: &str,
    machine: &Machine,
    lineage: &Lineage,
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
        None => Baseline::load(suite, lineage.gpu.as_deref())?,
    };
    if suite.eval.is_some() {
        out::refuse_foreign_logs(machine.out, stem)?;
    }
    let watch = Watch::new(&suite.results);
    let setting = Setting {
        out: machine.out,
        stem,
        determinism: machine.plan.determinism,
        environment: &machine.claim.environment,
        lease: machine.claim.lease(),
        before_attempt: &|| watch.note_existing(),
    };
    let mut session = (suite.eval.as_ref().map(|eval| Session::new(eval, setting))).transpose()?;
    let watched = session.is_some() && !machine.plan.cpu_evals;
    let sampler = watched.then(|| Sampler::start(&machine.claim.runner));
    let extra_runs = session.as_ref().map_or(0, |_| suite.extra_runs);
    if session.is_some() {
        log::progress(&format!("running {}", report.name));
    }

    let mut next = || {
        let Some(session) = &mut session else {
            return Run::read(&inputs::locate(suite)?, suite, lineage).map(Some);
        };
        let run = results_after(session.run()?, &watch, suite, lineage)?;
        let unfinished = session.unfinished;
        Ok(run.map(|run| Run { unfinished, ..run }))
    };
    let outcome = next().and_then(|first| match (first, part.as_deref_mut()) {
        (first, Some(part)) => part
            .add(suite, stem, first.as_ref(), machine.out)
            .map(|()| None),
        (None, None) => Ok(None),
        (Some(first), None) => {
            let again = || next().map(|run| run.unwrap_or_default().results);
            Ok(Some(GateOutcome::of(
                first, &baseline, suite, extra_runs, again,
            )))
        }
    });

    let (usage, activity) = sampler.map(Sampler::finish).unzip();
    report.usage = usage;
    if let Some((pins, attempts)) = session.map(Session::finish) {
        (report.pins, report.attempts) = (Some(pins), attempts);
    }
    if cancel::requested()
        && outcome
            .as_ref()
            .is_err_and(|stop| stop.verdict == Verdict::Error)
    {
        // A read that the cancel cut short is no fault of the results.
        return Err(cancelled());
    }
    let stands = |outcome: &Option<GateOutcome>| match outcome {
        Some(outcome) => outcome.passes(&baseline),
        // A shard's results may yet fail at the gate.
        None => suite.results.is_empty(),
    };
    if watched && !cancel::requested() && !outcome.as_ref().is_ok_and(stands) {
        machine.check_again()?;
    }
    let outcome = outcome?;
    let warning = match activity {
        Some(Activity::Untouched(notice)) if !machine.plan.gpu.optional => {
            return Err(Stop::new(Verdict::Unfit, notice));
        }
        Some(Activity::Untouched(notice) | Activity::Doubtful(notice)) => Some(notice),
        _ => None,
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

/// What an eval left to be judged: `None` when it succeeded and the suite has no results.
fn results_after(
    ending: Ending,
    watch: &Watch,
    suite: &Suite,
    lineage: &Lineage,
) -> Result<Option<Run>, Stop> {
    let read = || Run::read(&watch.written()?, suite, lineage);
    let crashed = |notice: Notice| Stop::new(Verdict::Crashed, notice);
    match ending {
        Ending::Finished if suite.results.is_empty() => Ok(None),
        Ending::Finished => read().map(Some),
        Ending::Failed { notice, .. } if suite.results.is_empty() => {
            Err(Stop::new(Verdict::Regression, notice))
        }
        // Test runners exit 1 when a test fails, which is theirs to record and ours to judge.
        Ending::Failed {
            exit_code: 1,
            notice,
        } => {
            let failing = read().ok().filter(|run| gate::has_failures(&run.results));
            failing.map(Some).ok_or(crashed(notice))
        }
        Ending::Failed { notice, .. } | Ending::Crashed(notice) => Err(crashed(notice)),
    }
}

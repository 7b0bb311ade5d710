//! `gate`, and where it and `baseline` get a run from: results files, or the parts of shards.

use std::path::{Path, PathBuf};

use super::judge::{self, Outcome};
use super::parts::Parts;
use super::{guards, out};
use crate::config::{self, DEFAULT_OUT, Flags, Plan, Suite};
use crate::gpu;
use crate::model::Lineage;
use crate::notice::Notice;
use crate::readers::Output;
use crate::report::{Context, Report, SuiteReport};
use crate::trial::inputs::{self, Baseline, GPU_PLACEHOLDER, Run};
use crate::trial::{machine, printed};
use crate::verdict::Stop;

/// Results that were produced earlier, and the plan for them.
pub struct Source {
    /// Holds only suites that there is something to say of.
    pub plan: Plan,
    parts: Option<Parts>,
    /// The parts are of commands whose exit status is their verdict.
    only_commands: bool,
    /// Where an earlier job may have left its logs, besides the usual folder.
    pub out: Option<PathBuf>,
}

impl Source {
    pub fn open(mut flags: Flags) -> Result<Self, Stop> {
        let parts = Parts::find(&flags.results)?;
        flags.results_are_shards = parts.is_some();
        let mut plan = config::plan(flags)?;
        let asks_nothing = |suite: &Suite| {
            suite.baseline.is_none()
                && suite.policy.metrics.is_empty()
                && suite.policy.tolerance.is_none()
        };
        let only_commands = parts.as_ref().is_some_and(|parts| !parts.hold_results())
            && plan.suites.iter().all(asks_nothing);
        plan.suites
            .retain(|suite| only_commands || !suite.results.is_empty());
        if plan.suites.is_empty() {
            let notice = Notice::new("there are no results to read");
            return Err(notice
                .fix("Pass --results, or set `results` in the config.")
                .into());
        }
        Ok(Self {
            plan,
            parts,
            only_commands,
            out: None,
        })
    }

    pub fn read(&self, suite: &Suite, context: &Context) -> Result<Run, Stop> {
        let own_parts = match self.parts {
            None => Parts::find(&suite.results)?,
            Some(_) => None,
        };
        if let Some(parts) = self.parts.as_ref().or(own_parts.as_ref()) {
            return parts.read(suite);
        }
        let located = inputs::locate(suite)?;
        let known = Lineage {
            commit: context.commit.clone(),
            ..Lineage::default()
        };
        let output = suite
            .prints_results()
            .then(|| self.output(suite))
            .transpose()?;
        Run::read_with_output(&located, output.as_ref(), suite, &known)
    }

    /// What the suite's eval printed in the last job.
    fn output(&self, suite: &Suite) -> Result<Output, Notice> {
        let mut stems = self.plan.suites.iter().zip(out::stems(&self.plan.suites));
        let stem = stems.find_map(|(own, stem)| (own.name == suite.name).then_some(stem));
        let stem = stem.unwrap_or_default();
        let log = |out: &Path| printed::of_the_last_job(&out.join(format!("{stem}.log")));
        let given = self.out.as_deref().and_then(|out| log(out).ok());
        given.map_or_else(|| log(DEFAULT_OUT.as_ref()), Ok)
    }
}

/// Results that name no GPU are taken to have come from this machine's, if it has one.
pub fn assume_this_gpu(run: &mut Run, context: &Context) {
    if run.results.lineage.gpu.is_some() {
        return;
    }
    let runner = gpu::identify();
    if !runner.gpus.is_empty() {
        let Lineage { gpu, driver, .. } = machine::lineage_of(&runner, context);
        (run.results.lineage.gpu, run.results.lineage.driver) = (gpu, driver);
    }
}

pub fn gate(flags: Flags, out: Option<&Path>, report: &mut Report) -> Result<(), Stop> {
    let earlier = out.map(|out| out::begin(report, out)).transpose()?;
    let source = Source::open(flags);
    if let Some(earlier) = earlier {
        earlier.remove(source.as_ref().ok().map(|source| &source.plan));
    }
    let mut source = source?;
    source.out = out.map(Path::to_owned);
    report.context.config.clone_from(&source.plan.file);
    guards::require_the_change(false)?;
    if let Some(parts) = &source.parts {
        (report.gpu_minutes, report.cost) = parts.spent();
    }
    let suites = &source.plan.suites;
    for (suite, stem) in suites.iter().zip(out::stems(suites)) {
        let mut judged = judge::blank(suite, &Lineage::default());
        if let Err(stop) = gate_suite(&source, suite, &stem, out, &report.context, &mut judged) {
            judge::stopped(&mut judged, stop);
        }
        report.suites.push(judged);
    }
    Ok(())
}

fn gate_suite(
    source: &Source,
    suite: &Suite,
    stem: &str,
    out: Option<&Path>,
    context: &Context,
    report: &mut SuiteReport,
) -> Result<(), Stop> {
    if let Some(parts) = source.parts.as_ref().filter(|_| source.only_commands) {
        report.comparison.warnings = parts.passed(suite)?;
        return Ok(());
    }
    let (run, baseline) = if suite
        .baseline
        .iter()
        .any(|path| path.contains(GPU_PLACEHOLDER))
    {
        let mut run = source.read(suite, context)?;
        assume_this_gpu(&mut run, context);
        let baseline = Baseline::load(suite, run.results.lineage.gpu.as_deref())?;
        (run, baseline)
    } else {
        let baseline = Baseline::load(suite, None)?;
        (source.read(suite, context)?, baseline)
    };
    let outcome = Outcome::of_one_run(run, &baseline, suite);
    outcome.report(&baseline, suite, stem, out, context, report);
    Ok(())
}

//! Inspect AI: a log for each task, as an `.eval` archive or as JSON.

mod log;
mod quote;
mod scoring;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use self::log::{Body, Header, Spec, Totals};
use super::runs::{self, Run};
use super::sniff::Opening;
use super::tasks::Tasks;
use super::value::{digest, some_of};
use super::{Harness, Input, Role};
use crate::model::{LeftOut, Results};
use crate::notice::Notice;
use crate::readers::left_out::SPREAD;
use crate::readers::settings;

pub const HARNESS: Harness = Harness {
    name: "Inspect",
    recognises,
    role: |name| match name {
        "logs.json" | "listing.json" | "eval-set.json" => Role::Companion,
        _ if name.ends_with(".eval") || is_stamped(name) => Role::Results,
        _ => Role::Unrelated,
    },
    read,
};

fn recognises(opening: &Opening) -> bool {
    match opening.first_member.as_deref() {
        Some(name) => {
            let own = [
                "_journal/",
                "samples/",
                "header.",
                "summaries.",
                "reductions.",
            ];
            name.ends_with(".json") && own.iter().any(|start| name.starts_with(start))
        }
        None => opening.has(&["version"]) && opening.has(&["eval", "run_id"]),
    }
}

/// A JSON log is named like `2026-03-01T12-00-00+00-00_task_ID.json`.
fn is_stamped(name: &str) -> bool {
    let midnight = |day| runs::instant(&format!("{day}T00:00:00"));
    name.ends_with(".json") && name.split_once('T').and_then(|it| midnight(it.0)).is_some()
}

fn read(input: &Input) -> Result<Results> {
    let mut results = Results::default();
    let logs = input.files.iter().map(|path| open(path));
    let logs = without_retried(logs.collect::<Result<_>>()?, input, &mut results.warnings);
    let logs = runs::current(input.name, logs, &mut results.warnings)?;
    let specs: Vec<&Spec> = logs.iter().map(|log| &log.content.eval).collect();
    let mut all = Tasks::default();
    for log in &logs {
        let totals = finished(log.path, &log.content)?;
        let body = log::body(log.path, input.reading)?;
        refuse_errors(log.path, totals, &body)?;
        let name = task_name(&log.content.eval, &specs);
        describe(&name, &log.content, totals, &mut results);
        scoring::add_task(&mut all, name, totals, body, log.path)?;
        if let Some(task) = all
            .tasks
            .last_mut()
            .filter(|_| !input.reading.sought.is_empty())
        {
            quote::add_quotes(task, log.path, input.reading)?;
        }
    }
    let models: BTreeSet<_> = specs.iter().map(|spec| &spec.model).collect();
    results.lineage.model = Some(some_of(models));
    all.finish(input, results)
}

/// Records a task's settings, and what is left out.
fn describe(task: &str, header: &Header, totals: &Totals, results: &mut Results) {
    let mut record = |name: &str, value: &Value| settings::record(&mut results.setup, name, value);
    let spec = &header.eval;
    record("Inspect", &spec.packages["inspect_ai"]);
    record("model_args", &spec.model_args);
    record("generate_config", &spec.model_generate_config);
    record(&format!("the version of {task}"), &spec.task_version);
    // In a list, which is recorded as a digest: both may hold prompts.
    record(
        &format!("the arguments of {task}"),
        &json!([spec.task_args]),
    );
    record(&format!("the solvers of {task}"), &header.plan["steps"]);
    for scorer in &totals.scores {
        let spreads = scorer
            .metrics
            .values()
            .filter(|metric| scoring::is_spread(&metric.name));
        results.left_out.extend(spreads.map(|metric| LeftOut {
            name: format!("{}/{}", scorer.name, metric.name),
            reason: SPREAD.to_owned(),
        }));
    }
}

fn open(path: &Path) -> Result<Run<'_, Header>> {
    let header = log::header(path)?;
    let spec = &header.eval;
    Ok(Run {
        path,
        started: runs::instant(&spec.created),
        invocation: spec.eval_set_id.clone().or(spec.run_id.clone()),
        model: Some(spec.model.clone()),
        tasks: vec![spec.task.clone()],
        content: header,
    })
}

/// Keeps the last attempt at each task, as a part of the invocation that first tried it.
fn without_retried<'a>(
    mut logs: Vec<Run<'a, Header>>,
    input: &Input,
    warnings: &mut Vec<Notice>,
) -> Vec<Run<'a, Header>> {
    // Times are whole seconds, and within one the attempt that succeeded came last.
    logs.sort_by_key(|log| {
        (
            log.started,
            log.content.status.as_deref() == Some("success"),
        )
    });
    let mut kept: Vec<Run<Header>> = Vec::new();
    let mut replaced = Vec::new();
    for mut log in logs {
        let id = log
            .content
            .eval
            .task_id
            .as_ref()
            .filter(|id| !id.is_empty());
        let same = |old: &Run<Header>| id.is_some() && old.content.eval.task_id.as_ref() == id;
        if let Some(earlier) = kept.iter().position(same) {
            let earlier = kept.remove(earlier);
            replaced.push(earlier.path.display());
            log.invocation = earlier.invocation;
        }
        kept.push(log);
    }
    if !replaced.is_empty() {
        warnings.push(Notice::new(format!(
            "{}: passed over {}, since a later log is of the same attempt or its retry",
            input.name,
            some_of(replaced)
        )));
    }
    kept
}

fn finished<'a>(path: &Path, header: &'a Header) -> Result<&'a Totals> {
    let retry = "See why with `inspect view`, then run the eval again or use `inspect eval-retry`.";
    let (what, fix) = match (header.status.as_deref(), &header.results) {
        _ if header.invalidated => ("has samples that were invalidated", retry),
        (Some("success"), Some(totals)) => return Ok(totals),
        (Some("success"), None) => ("has no scores", "Score it with `inspect score`."),
        (Some("error"), _) => ("ended in an error", retry),
        (Some("cancelled"), _) => ("was cancelled", retry),
        _ => ("did not finish", retry),
    };
    bail!(Notice::new(format!("{}: the run {what}", path.display())).fix(fix))
}

/// With `fail_on_error` off, Inspect calls a run a success and scores what is left of it.
fn refuse_errors(path: &Path, totals: &Totals, body: &Body) -> Result<()> {
    let samples = body.samples.iter().flatten();
    let mut lost = samples.filter(|it| it.error.is_some()).count() as u64;
    if totals.early_stopping.is_none() {
        lost = lost.max(
            totals
                .total_samples
                .saturating_sub(totals.completed_samples),
        );
    }
    if lost > 0 {
        bail!(
            Notice::new(format!(
                "{}: {lost} of {} samples ended in an error",
                path.display(),
                totals.total_samples
            ))
            .fix("See why with `inspect view`. `--retry-on-error` retries a sample that fails.")
        );
    }
    Ok(())
}

/// A task that ran more than once is told apart by whatever differs: its model or its arguments.
fn task_name(spec: &Spec, all: &[&Spec]) -> String {
    let namesakes = || all.iter().filter(|other| other.task == spec.task);
    let mut name = spec.task.clone();
    if namesakes().any(|other| other.task_args != spec.task_args) {
        name = format!("{name}:{}", &digest(&spec.task_args.to_string())[..8]);
    }
    if namesakes().any(|other| other.model != spec.model) {
        name = format!("{name} ({})", spec.model);
    }
    name
}

//! lm-evaluation-harness: a results file, and a samples file for each task under `--log_samples`.

mod names;
mod quote;
mod samples;
mod summary;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use self::names::Name;
use self::summary::Summary;
use super::runs::{self, Run};
use super::sniff::Opening;
use super::task::Task;
use super::tasks::Tasks;
use super::{Harness, Input, Role};
use crate::io::source;
use crate::model::Results;
use crate::notice::Notice;

pub const HARNESS: Harness = Harness {
    name: "lm-eval",
    recognises: |opening| is_summary(opening) || is_samples(opening),
    role: |name| match Name::parse(name).stamp {
        Some(_) => Role::Results,
        None => Role::Unrelated,
    },
    read,
};

/// Its results file has the layout of lm-eval's.
pub const LIGHTEVAL: Harness = Harness {
    name: "lighteval",
    recognises: |opening| opening.has(&["config_general", "lighteval_sha"]),
    role: |name| match Name::parse(name).stamp {
        _ if name.starts_with("details_") => Role::Companion,
        Some(_) => Role::Results,
        None => Role::Unrelated,
    },
    read,
};

fn is_summary(opening: &Opening) -> bool {
    // `versions` follows the scores, which may be longer than the opening.
    let marks =
        |key: &String| key.contains("_stderr,") || opening.is_partial && key.ends_with("_stderr");
    opening.has(&["results", "*", "*"]) && opening.has(&["versions"])
        || opening.keys_in(&["results", "*"]).any(marks)
}

fn is_samples(opening: &Opening) -> bool {
    // The other keys follow the document, which in a long-context task fills the opening.
    let is_long = opening.is_partial && opening.has(&["doc", "*"]);
    opening.has_all(&["doc_id", "doc"]) && (is_long || opening.has(&["filtered_resps"]))
}

/// The files of one invocation.
#[derive(Default)]
struct Files {
    summary: Option<Summary>,
    /// By task.
    samples: BTreeMap<String, PathBuf>,
    /// The user named samples files alone, so other tasks are left out.
    samples_only: bool,
}

fn read(input: &Input) -> Result<Results> {
    let mut results = Results::default();
    let mut all = Tasks::default();
    for run in runs::current(input.name, gather(input)?, &mut results.warnings)? {
        results.lineage.model = run.model;
        let Files {
            summary,
            samples,
            samples_only,
        } = run.content;
        let Some(summary) = summary else {
            for (name, path) in samples {
                let task = samples::read_alone(name, &path, input, &mut results.warnings)?;
                all.tasks.push(task);
            }
            continue;
        };
        let mut tasks = summary.tasks();
        if samples_only {
            tasks.retain(|task| samples.contains_key(&task.name));
        }
        add_cases(&mut tasks, &samples, &summary, run.path, input)?;
        summary.describe(&tasks, &mut results);
        let groups = summary.groups(&tasks);
        all.better.extend(summary.directions(&tasks));
        all.groups.extend(groups);
        all.tasks.extend(tasks);
    }
    all.finish(input, results)
}

fn add_cases(
    tasks: &mut [Task],
    samples: &BTreeMap<String, PathBuf>,
    summary: &Summary,
    origin: &Path,
    input: &Input,
) -> Result<()> {
    if samples.is_empty() {
        return Ok(());
    }
    for task in tasks.iter_mut().filter(|task| !task.scores.is_empty()) {
        let Some(path) = samples.get(&task.name) else {
            bail!(
                Notice::new(format!(
                    "{}: the samples file of {} is missing, though other tasks have theirs",
                    origin.display(),
                    task.name
                ))
                .fix("Keep all the samples files of a run, or none.")
            );
        };
        samples::read_into(task, path, summary, input)?;
    }
    Ok(())
}

/// Files belong to one run when they share a folder and lm-eval's timestamp, or have none.
fn gather<'a>(input: &Input<'a>) -> Result<Vec<Run<'a, Files>>> {
    let has_samples = |path: &&Path| Opening::of(path).is_some_and(|it| is_samples(&it));
    let (samples, summaries): (Vec<&Path>, Vec<&Path>) =
        input.files.iter().copied().partition(has_samples);
    let mut found = Vec::new();
    for path in summaries {
        let summary: Summary = source::json(path)?;
        let beside = |task: Task| Some((task.name.clone(), names::samples_of(path, &task.name)?));
        let files = Files {
            samples: summary.tasks().into_iter().filter_map(beside).collect(),
            summary: Some(summary),
            samples_only: false,
        };
        found.push((path, files));
    }
    for path in samples {
        let task = Name::of(path).task().to_owned();
        let place = found.iter().position(|(first, files)| {
            let stamp = Name::of(path).stamp;
            let has_task = |summary: &Summary| summary.has_task(&task);
            (first.parent(), Name::of(first).stamp) == (path.parent(), stamp)
                && files.summary.as_ref().map_or(!task.is_empty(), has_task)
        });
        let place = match place {
            Some(place) => place,
            None => {
                found.push((path, starting_from_samples(path, &task)?));
                found.len() - 1
            }
        };
        found[place].1.samples.insert(task, path.to_owned());
    }
    Ok(found.into_iter().map(describe).collect())
}

fn starting_from_samples(path: &Path, task: &str) -> Result<Files> {
    let summary = names::summary_of(path).map(|path| source::json::<Summary>(&path));
    Ok(Files {
        summary: summary.transpose()?.filter(|it| it.has_task(task)),
        samples_only: true,
        ..Files::default()
    })
}

fn describe((path, files): (&Path, Files)) -> Run<'_, Files> {
    let summary = files.summary.as_ref();
    let tasks = match summary.filter(|_| !files.samples_only) {
        Some(summary) => summary.tasks().into_iter().map(|it| it.name).collect(),
        None => files.samples.keys().cloned().collect(),
    };
    Run {
        path,
        started: (Name::of(path).time()).or_else(|| summary?.started()),
        invocation: None,
        model: summary.and_then(Summary::model),
        tasks,
        content: files,
    }
}

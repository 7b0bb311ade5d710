//! The cases of a harness's tasks, with their ids, slices and clusters.

use std::collections::HashSet;

use anyhow::{Result, bail};
use indexmap::IndexSet;

use super::Input;
use super::metadata::USUAL_SLICES;
use super::task::{Case, Group, Task, is_mean};
use super::value::digest;
use crate::config::Reading;
use crate::model::{Cases, CasesBuilder, LeftOut};
use crate::notice::Notice;

/// The columns of an outer and an inner group. Groups nested deeper are not slices.
const LEVELS: [&str; 2] = ["group", "subgroup"];

/// What the cases are gathered from.
pub struct Run<'a> {
    pub tasks: &'a [Task],
    pub groups: &'a [Group],
    pub dimensions: &'a [String],
}

/// Whether to slice by a column that is one by default.
pub fn wanted(reading: &Reading, column: &str) -> bool {
    (reading.slices.as_ref()).is_none_or(|slices| slices.iter().any(|name| name == column))
}

pub fn cases(run: &Run, metrics: &[&str], input: &Input) -> Result<Cases> {
    let columns = match &input.reading.slices {
        Some(slices) => slices.iter().map(String::as_str).collect(),
        None => default_columns(run),
    };
    let groups = sliced_groups(run, metrics);
    let mut builder = CasesBuilder::default();
    let mut found = HashSet::new();
    for task in run.tasks {
        let groups = groups.iter().filter(|group| group.holds(task));
        let mut own: Vec<_> = LEVELS.into_iter().zip(groups.map(|it| &*it.name)).collect();
        own.extend((!task.name.is_empty()).then_some(("task", &*task.name)));
        for case in &task.cases {
            // A case with no paired metric still shows whether the suite is the same.
            builder.case(&task.whole_id(&case.id));
            for (metric, value) in case.values.iter().filter(|it| metrics.contains(&&*it.0)) {
                builder.metric(metric, *value);
            }
            let mut label = |column| {
                let own = own.iter().find(|(name, _)| *name == column);
                let label = own.map(|own| own.1).or(case.metadata.get(column))?;
                found.insert(column);
                Some(label)
            };
            for &column in &columns {
                if let Some(label) = label(column) {
                    builder.slice(column, label);
                }
            }
            // Cases are often clustered by their passage, which no baseline may hold.
            if let Some(column) = &input.reading.cluster
                && let Some(label) = label(column)
            {
                builder.cluster(column, &digest(label));
            }
        }
    }
    let asked = input.reading.slices.iter().flatten();
    let mut asked = asked.chain(&input.reading.cluster);
    if let Some(column) = asked.find(|column| !found.contains(column.as_str())) {
        bail!(no_such_column(input, column).fix(
            "In `slices` and `cluster`, name `task` or a field of the cases' metadata \
             (for lm-eval, of their `doc`)."
        ));
    }
    builder.finish(input.name)
}

pub fn no_such_column(input: &Input, column: &str) -> Notice {
    Notice::new(format!("{}: no case has the field {column}", input.name))
}

fn default_columns<'a>(run: &Run<'a>) -> IndexSet<&'a str> {
    let mut columns: IndexSet<&str> = ["task"].into_iter().chain(LEVELS).collect();
    // Beside several tasks, a field such as MMLU's `subject` would repeat them.
    if let [task] = run.tasks {
        columns.extend(USUAL_SLICES.iter().filter(|it| divides(&task.cases, it)));
    }
    columns.extend(run.dimensions.iter().map(String::as_str));
    columns
}

/// The fields that cut across several tasks, with the config that makes slices of them.
pub fn unused_columns(run: &Run, reading: &Reading) -> Vec<LeftOut> {
    let cuts = |field: &&&str| {
        let has_several = |task: &Task| {
            let labels = HashSet::<&str>::from_iter(
                task.cases
                    .iter()
                    .filter_map(|case| case.metadata.get(field)),
            );
            labels.len() > 1 && divides(&task.cases, field)
        };
        let labels = run
            .tasks
            .iter()
            .map(|task| task.cases.first().and_then(|case| case.metadata.get(field)));
        let labels = Vec::from_iter(labels.flatten());
        let is_shared = HashSet::<&&str>::from_iter(&labels).len() < labels.len();
        reading.slices.is_none()
            && !default_columns(run).contains(**field)
            && run.tasks.len() > 1
            && (is_shared || run.tasks.iter().any(has_several))
    };
    let left_out = |field: &&str| LeftOut {
        name: (*field).to_owned(),
        reason: format!(
            "no slice by default beside several tasks; set `slices: [task, {field}]` to have it judged"
        ),
    };
    USUAL_SLICES.iter().filter(cuts).map(left_out).collect()
}

/// A field that differs from case to case is the case's own text, whatever its name.
fn divides(cases: &[Case], field: &str) -> bool {
    let labels = cases.iter().filter_map(|case| case.metadata.get(field));
    let distinct = labels.clone().collect::<HashSet<_>>().len();
    distinct * 2 <= labels.count()
}

/// The groups that are a part of the run, and whose scores are the means of their cases.
fn sliced_groups<'a>(run: &Run<'a>, metrics: &[&str]) -> Vec<&'a Group> {
    let is_slice = |group: &&Group| {
        let tasks: Vec<&Task> = run.tasks.iter().filter(|task| group.holds(task)).collect();
        let pooled = |&metric: &&str| {
            let score = group.scores.get(metric);
            score.is_none_or(|&score| is_mean(score, metric, &tasks))
        };
        tasks.len() < run.tasks.len() && metrics.iter().all(pooled)
    };
    run.groups.iter().filter(is_slice).collect()
}

//! promptfoo's `--output`, as JSON or JSON Lines. Each column of its table, a prompt under a
//! provider, is a task.

mod row;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};
use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;

use self::row::{LATENCY, Row};
use super::runs::{self, Run};
use super::sniff::Opening;
use super::task::Task;
use super::tasks::Tasks;
use super::value::{number, some_of};
use super::{Harness, Input, Role};
use crate::io::{json_lines, source};
use crate::model::{self, Better, Results};
use crate::notice::Notice;

pub const HARNESS: Harness = Harness {
    name: "promptfoo",
    recognises: |opening| is_document(opening) || is_lines(opening),
    role: |_| Role::Unrelated,
    read,
};

fn is_document(opening: &Opening) -> bool {
    opening.has(&["results", "version"])
        && (opening.has(&["evalId"]) || opening.has(&["results", "timestamp"]))
}

fn is_lines(opening: &Opening) -> bool {
    opening.has_all(&["promptIdx", "testIdx", "success"])
        || opening.is_partial && opening.has(&["gradingResult", "componentResults"])
}

#[derive(Deserialize)]
struct Document {
    results: Table,
}

#[derive(Deserialize, Default)]
struct Table {
    timestamp: Option<String>,
    #[serde(default)]
    prompts: Vec<Column>,
    results: Vec<Row>,
}

#[derive(Deserialize)]
struct Column {
    #[serde(default)]
    metrics: Value,
}

fn read(input: &Input) -> Result<Results> {
    let mut results = Results::default();
    let found = input.files.iter().map(|path| open(path));
    let found = runs::current(
        input.name,
        found.collect::<Result<_>>()?,
        &mut results.warnings,
    )?;
    let mut all = Tasks {
        dimensions: row::RED_TEAM_SLICES.map(str::to_owned).into(),
        ..Tasks::default()
    };
    for mut run in found {
        results.lineage.model = run.model;
        if !input.reading.sought.is_empty() {
            add_quotes(&mut run.content.results, run.path, input)?;
        }
        add_tasks(&mut all, run.content, run.path, input)?;
    }
    results.declare(LATENCY).role = Some(model::Role::Environment);
    all.finish(input, results)
}

fn open(path: &Path) -> Result<Run<'_, Table>> {
    let mut table = Table::default();
    if Opening::of(path).is_some_and(|it| is_lines(&it)) {
        json_lines(path, |row, _| {
            table.results.push(row);
            Ok(())
        })?;
    } else {
        table = source::json::<Document>(path)?.results;
    }
    let rows = &table.results;
    let mut providers: IndexSet<_> = rows.iter().map(|row| &row.provider).collect();
    providers.sort();
    let tests: IndexSet<_> = rows.iter().map(|row| row.id.clone()).collect();
    Ok(Run {
        path,
        started: table.timestamp.as_deref().and_then(runs::instant),
        invocation: None,
        model: Some(some_of(providers)),
        tasks: tests.into_iter().collect(),
        content: table,
    })
}

fn add_quotes(rows: &mut [Row], path: &Path, input: &Input) -> Result<()> {
    let mut rows = rows.iter_mut();
    let mut each = |written: Value| {
        rows.next()
            .into_iter()
            .for_each(|row| row.quote(&written, input.reading))
    };
    if Opening::of(path).is_some_and(|it| is_lines(&it)) {
        json_lines(path, |written, _| {
            each(written);
            Ok(())
        })
    } else {
        source::json_items(path, &["results", "results"], &mut each)
    }
}

fn add_tasks(all: &mut Tasks, table: Table, path: &Path, input: &Input) -> Result<()> {
    refuse_errors(&table, path)?;
    let mut columns = BTreeMap::<usize, Vec<Row>>::new();
    for row in table.results {
        columns.entry(row.column).or_default().push(row);
    }
    let providers: Vec<_> = columns
        .values()
        .map(|rows| rows[0].provider.clone())
        .collect();
    for (place, (column, rows)) in columns.into_iter().enumerate() {
        let mut task = Task {
            name: column_name(place, &providers),
            cases: row::cases(rows, input.reading),
            ..Task::default()
        };
        task.size = Some(task.cases.len() as u64);
        task.score_by_means();
        for name in task.scores.keys() {
            let better = if name == LATENCY {
                Better::Lower
            } else {
                Better::Higher
            };
            all.better.insert(name.clone(), better);
        }
        if let Some(column) = table.prompts.get(column) {
            task.scores.extend(named_scores(&column.metrics));
        }
        all.tasks.push(task);
    }
    Ok(())
}

/// promptfoo keeps a sum and its weight for an assertion's metric, and a value for a derived one.
fn named_scores(metrics: &Value) -> impl Iterator<Item = (String, f64)> {
    let sums = metrics["namedScores"].as_object().into_iter().flatten();
    sums.filter_map(|(name, sum)| {
        let weights = ["namedScoreWeights", "namedScoresCount"].into_iter();
        let weight = weights.filter_map(|key| number(&metrics[key][name])).next();
        let weight = Some(weight.unwrap_or(1.0)).filter(|&weight| weight > 0.0)?;
        Some((row::metric_name(name), number(sum)? / weight))
    })
}

/// Names only what varies, so that a run still pairs after its one prompt or provider is changed.
fn column_name(place: usize, providers: &[String]) -> String {
    let own = |provider: &&String| **provider == providers[place];
    let prompts = providers.iter().filter(own).count();
    let prompt = providers[..=place].iter().filter(own).count();
    let parts = [
        (prompts < providers.len()).then(|| providers[place].clone()),
        (prompts > 1).then(|| format!("prompt {prompt}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn refuse_errors(table: &Table, path: &Path) -> Result<()> {
    let (path, found) = (path.display(), table.results.len());
    let errors = table.results.iter().filter(|row| row.errored).count();
    if errors > 0 {
        bail!(
            Notice::new(format!(
                "{path}: {errors} of {found} tests ended in an error"
            ))
            .cause("A provider or a grader failed, so those tests say nothing of the model.")
            .fix("See why with `promptfoo view`, then run the eval again.")
        );
    }
    let counts = ["testPassCount", "testFailCount", "testErrorCount"];
    let counts = table
        .prompts
        .iter()
        .flat_map(|it| counts.map(|key| &it.metrics[key]));
    let counted = counts.filter_map(number).sum::<f64>() as usize;
    if found < counted.max(1) {
        bail!(
            Notice::new(format!(
                "{path}: it holds {found} results of the {counted} that it counts"
            ))
            .fix("Run the eval again, and check that its filters leave some tests.")
        );
    }
    Ok(())
}

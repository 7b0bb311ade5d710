//! One [`Results`] from a harness's tasks, each with the harness's own scores and perhaps its cases.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use indexmap::{IndexMap, IndexSet};

use super::metadata::Metadata;
use super::value::{agree, mean};
use super::{Input, slicing};
use crate::model::{Better, Results};
use crate::notice::Notice;

pub type Scores = IndexMap<String, f64>;

#[derive(Default)]
pub struct Task {
    /// Empty where the files do not say.
    pub name: String,
    pub size: Option<u64>,
    pub scores: Scores,
    pub cases: Vec<Case>,
}

#[derive(Default)]
pub struct Case {
    /// Unique within its task.
    pub id: String,
    pub values: Vec<(String, f64)>,
    pub metadata: Metadata,
}

/// Tasks for which the harness gives scores of their own, as lm-eval does for MMLU.
pub struct Group {
    pub name: String,
    pub tasks: Vec<String>,
    pub scores: Scores,
}

#[derive(Default)]
pub struct Tasks {
    pub tasks: Vec<Task>,
    /// An outer group comes before those inside it.
    pub groups: Vec<Group>,
    pub better: BTreeMap<String, Better>,
    /// Fields of a case's metadata that the harness itself reports by.
    pub dimensions: Vec<String>,
}

impl Case {
    pub fn value(&self, metric: &str) -> Option<f64> {
        let found = self.values.iter().find(|(name, _)| name == metric);
        found.map(|&(_, value)| value)
    }
}

impl Task {
    pub fn mean(&self, metric: &str) -> Option<f64> {
        mean(self.cases.iter().filter_map(|case| case.value(metric)))
    }

    /// For a file that holds cases and no totals.
    pub fn score_by_means(&mut self) {
        let values = self.cases.iter().flat_map(|case| &case.values);
        let metrics: IndexSet<&String> = values.map(|(metric, _)| metric).collect();
        let scored = |metric: &String| Some((metric.clone(), self.mean(metric)?));
        self.scores = metrics.into_iter().filter_map(scored).collect();
    }
}

impl Group {
    pub fn holds(&self, task: &Task) -> bool {
        self.tasks.contains(&task.name)
    }
}

/// Whether `score` is the mean of all the cases of these tasks.
pub fn is_mean<'a>(score: f64, metric: &str, tasks: impl IntoIterator<Item = &'a Task>) -> bool {
    let cases = tasks.into_iter().flat_map(|task| &task.cases);
    mean(cases.filter_map(|case| case.value(metric))).is_some_and(|mean| agree(mean, score))
}

impl Tasks {
    /// Fills in the scores and cases of `results`.
    pub fn finish(mut self, input: &Input, mut results: Results) -> Result<Results> {
        self.tasks.sort_by(|a, b| a.name.cmp(&b.name));
        let names = self.tasks.iter().flat_map(|task| task.scores.keys());
        let metrics: IndexSet<&String> = names.collect();
        if metrics.is_empty() {
            bail!(
                Notice::new(format!("{}: the run has no scores", input.name))
                    .fix("Run the eval with its scoring turned on, and not as a dry run.")
            );
        }
        let mut paired = Vec::new();
        for metric in metrics {
            if self.score(metric, input, &mut results) {
                paired.push(metric.as_str());
            }
        }
        results.n = self.tasks.iter().map(|task| task.size).sum();
        if !paired.is_empty() {
            results.cases = Some(slicing::cases(&self, &paired, input)?);
        }
        Ok(results)
    }

    /// Records a metric's scores, and says whether its cases can be gated in their place.
    fn score(&self, metric: &str, input: &Input, results: &mut Results) -> bool {
        let has = |task: &&Task| task.scores.contains_key(metric);
        let tasks: Vec<&Task> = self.tasks.iter().filter(has).collect();
        let scored = |group: &&Group| group.scores.contains_key(metric);
        let (whole, parts): (Vec<&Group>, Vec<&Group>) = (self.groups.iter().filter(scored))
            .partition(|group| tasks.iter().all(|task| group.holds(task)));
        let declared = whole.first().map(|group| group.scores[metric]);
        let mut headline = |name: String, score| {
            if let Some(&better) = self.better.get(metric) {
                results.declare(&name).better = Some(better);
            }
            results.scores.insert(name, score);
        };
        // Perplexities differ by orders of magnitude, so a band around their mean fits none.
        if declared.is_none() && tasks.len() > 1 && metric.contains("perplexity") {
            for task in tasks {
                headline(format!("{}/{metric}", task.name), task.scores[metric]);
            }
            return false;
        }
        let overall = declared.unwrap_or_else(|| weighted(metric, &tasks));
        headline(metric.to_owned(), overall);

        let paired = (tasks.iter()).all(|&task| is_mean(task.scores[metric], metric, [task]))
            && declared.is_none_or(|score| is_mean(score, metric, tasks.iter().copied()));
        // Even a paired metric or a lone task keeps these: against a run that logged no cases,
        // they alone show that the tasks are the same.
        let mut slice = |column, name: &str, score| {
            if !name.is_empty() && slicing::wanted(input.reading, column) {
                let slices = results.slice_scores.entry(metric.to_owned()).or_default();
                slices.insert(name.to_owned(), score);
            }
        };
        for task in &tasks {
            slice("task", &task.name, task.scores[metric]);
        }
        for group in parts {
            slice("group", &group.name, group.scores[metric]);
        }
        paired
    }
}

/// The mean of the tasks' scores, weighted by size where the sizes are known.
fn weighted(metric: &str, tasks: &[&Task]) -> f64 {
    if let [only] = tasks {
        return only.scores[metric];
    }
    let sized = tasks.iter().all(|task| task.size > Some(0));
    let weight = |task: &Task| task.size.filter(|_| sized).unwrap_or(1) as f64;
    let parts = tasks.iter().map(|task| weight(task) * task.scores[metric]);
    parts.sum::<f64>() / tasks.iter().map(|task| weight(task)).sum::<f64>()
}

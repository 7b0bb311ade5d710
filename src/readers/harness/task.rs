//! A harness's task, with its own scores and perhaps its cases.

use super::metadata::Metadata;
use crate::model::Quote;
use crate::model::series::{self, Digits};
use indexmap::{IndexMap, IndexSet};

pub type Scores = IndexMap<String, f64>;

#[derive(Default)]
pub struct Task {
    /// Empty where the files do not say.
    pub name: String,
    pub size: Option<u64>,
    pub scores: Scores,
    pub cases: Vec<Case>,
    /// The metrics whose cases hold logarithms.
    pub logarithms: IndexSet<String>,
}

#[derive(Default)]
pub struct Case {
    /// Unique within its task.
    pub id: String,
    /// By metric. A metric's weight, where it has one, is under [`weight_of`] its name.
    pub values: Vec<(String, f64)>,
    pub metadata: Metadata,
    pub quote: Option<Box<Quote>>,
    /// A digest of its prompt and target, where the harness records them.
    pub prompt: Option<String>,
    /// The id that earlier versions gave it, where that was another.
    pub former_id: Option<String>,
}

/// Tasks for which the harness gives scores of their own, as lm-eval does for MMLU.
pub struct Group {
    pub name: String,
    pub tasks: Vec<String>,
    pub scores: Scores,
}

impl Case {
    pub fn value(&self, metric: &str) -> Option<f64> {
        let found = self.values.iter().find(|(name, _)| name == metric);
        found.map(|&(_, value)| value)
    }
}

impl Task {
    /// A case's id among those of all tasks.
    pub fn whole_id(&self, id: &str) -> String {
        match self.name.as_str() {
            "" => id.to_owned(),
            name => format!("{name}/{id}"),
        }
    }

    pub fn mean(&self, metric: &str) -> Option<f64> {
        pooled(metric, &[self])
    }

    /// For a file that holds cases and no totals.
    pub fn score_by_means(&mut self) {
        let values = self.cases.iter().flat_map(|case| &case.values);
        let metrics: IndexSet<&String> = values.map(|(metric, _)| metric).collect();
        let scored = |metric: &String| Some((metric.clone(), self.mean(metric)?));
        let metrics = metrics
            .into_iter()
            .filter(|metric| !metric.ends_with(WEIGHT));
        self.scores = metrics.filter_map(scored).collect();
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        let (old_weight, new_weight) = (weight_of(old), weight_of(new));
        for (name, _) in self.cases.iter_mut().flat_map(|case| &mut case.values) {
            if *name == old {
                new.clone_into(name);
            } else if *name == old_weight {
                name.clone_from(&new_weight);
            }
        }
        if let Some(place) = self.scores.get_index_of(old) {
            let _ = self.scores.replace_index(place, new.to_owned());
        }
        if self.logarithms.shift_remove(old) {
            self.logarithms.insert(new.to_owned());
        }
    }
}

impl Group {
    pub fn holds(&self, task: &Task) -> bool {
        self.tasks.contains(&task.name)
    }
}

pub const WEIGHT: &str = " (weight)";

/// The name of the column that weighs a metric's cases.
pub fn weight_of(metric: &str) -> String {
    format!("{metric}{WEIGHT}")
}

/// A metric over all the cases of these tasks, if any has it.
pub fn pooled(metric: &str, tasks: &[&Task]) -> Option<f64> {
    let weight = weight_of(metric);
    let weighed = |case: &Case| Some((case.value(metric)?, case.value(&weight).unwrap_or(1.0)));
    let mut cases = tasks
        .iter()
        .flat_map(|task| &task.cases)
        .filter_map(weighed)
        .peekable();
    cases.peek()?;
    let mean = series::weighted_mean(cases);
    let has_logarithms = tasks.iter().any(|task| task.logarithms.contains(metric));
    Some(if has_logarithms { mean.exp() } else { mean })
}

/// Whether `score` is the mean of all the cases of these tasks.
pub fn is_mean(score: f64, metric: &str, tasks: &[&Task]) -> bool {
    pooled(metric, tasks).is_some_and(|mean| series::is_mean(score, mean, Digits::All))
}

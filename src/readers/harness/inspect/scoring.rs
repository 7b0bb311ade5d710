//! The scores and cases of one Inspect log.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::{Result, bail};
use serde_json::Value;

use super::log::{Body, Metric, Scorer, Totals};
use crate::model::Better;
use crate::notice::Notice;
use crate::readers::harness::task::{Case, Task};
use crate::readers::harness::tasks::Tasks;
use crate::readers::harness::value::{mean, number, private_id, text, whole};

/// Built-in scorers whose `mean` is a share of right answers.
const RIGHT_ANSWERS: [&str; 8] = [
    "exact", "f1", "match", "includes", "pattern", "answer", "choice", "math",
];

pub fn add_task(
    all: &mut Tasks,
    name: String,
    totals: &Totals,
    body: Body,
    path: &Path,
) -> Result<()> {
    let mut task = Task {
        name,
        ..Task::default()
    };
    let mut cases = open_cases(&body, path)?;
    for scorer in &totals.scores {
        let values = values(scorer, &body);
        for (key, metric) in &scorer.metrics {
            let Some(key) = headline(key, metric, &mut all.dimensions) else {
                continue;
            };
            let name = full_name(scorer, key);
            if task.scores.contains_key(&name) {
                continue;
            }
            let right_answers = key == "mean" && RIGHT_ANSWERS.contains(&scorer.scorer.as_str());
            if key == "accuracy" || right_answers {
                all.better.insert(name.clone(), Better::Higher);
            }
            for (id, value) in &values {
                let case = cases.entry(id.clone()).or_default();
                case.values.push((name.clone(), *value));
            }
            task.scores
                .insert(name, number(&metric.value).unwrap_or(f64::NAN));
        }
    }
    task.size = Some(cases.len() as u64).filter(|&count| count > 0);
    task.cases = cases
        .into_iter()
        .map(|(id, case)| Case { id, ..case })
        .collect();
    all.tasks.push(task);
    Ok(())
}

fn open_cases(body: &Body, path: &Path) -> Result<BTreeMap<String, Case>> {
    let mut cases = BTreeMap::<String, Case>::new();
    let mut seen = HashSet::new();
    for sample in body.samples.iter().flatten() {
        let id = case_id(&sample.id);
        if !seen.insert((id.clone(), sample.epoch)) {
            bail!(
                Notice::new(format!(
                    "{}: sample {id} is repeated in epoch {}",
                    path.display(),
                    sample.epoch
                ))
                .fix("Give each sample an id of its own.")
            );
        }
        let case = cases.entry(id).or_default();
        (case.metadata, case.prompt) = (sample.metadata.clone(), sample.input.clone());
    }
    Ok(cases)
}

pub fn case_id(id: &Value) -> String {
    let numeric = if id.is_f64() {
        whole(id).map(|it| it.to_string())
    } else {
        None
    };
    private_id(numeric.or(text(id)).unwrap_or_default())
}

/// What to call a metric, or `None` for one that is no score of the whole task. The field that
/// `grouped` reports by is added to `dimensions`, so that its groups become slices.
fn headline<'a>(key: &'a str, metric: &'a Metric, dimensions: &mut Vec<String>) -> Option<&'a str> {
    let group = metric.group.as_deref().map(unqualified);
    if group != Some("grouped") {
        let kind = group.unwrap_or(unqualified(&metric.name));
        return (!is_spread(kind)).then(|| unqualified_key(key, metric));
    }
    let inner = metric.params["metric"]["name"].as_str().map(unqualified);
    let inner = inner.filter(|inner| !is_spread(inner))?;
    dimensions.extend(text(&metric.params["group_key"]));
    let overall = metric.params["all_label"].as_str().unwrap_or("all");
    (metric.name == overall).then_some(inner)
}

fn unqualified(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// The key of a metric under a dictionary of scores has its package in front.
fn unqualified_key<'a>(key: &'a str, metric: &Metric) -> &'a str {
    match metric.group {
        Some(_) => key,
        None => unqualified(key),
    }
}

pub fn is_spread(metric: &str) -> bool {
    metric.contains("stderr")
        || matches!(metric, "std" | "var" | "bootstrap_std" | "ci")
        || metric.starts_with("ci_")
}

/// `match/accuracy`; `grader/style/mean` for a key of a dictionary; `match/accuracy,pass_at_2`.
fn full_name(scorer: &Scorer, metric: &str) -> String {
    let mut name = match scorer.name == scorer.scorer {
        true => format!("{}/{metric}", scorer.name),
        false => format!("{}/{}/{metric}", scorer.scorer, scorer.name),
    };
    if reducer(&scorer.reducer) != "mean" {
        name = format!("{name},{}", reducer(&scorer.reducer));
    }
    name
}

fn reducer(name: &Option<String>) -> &str {
    name.as_deref().unwrap_or("mean")
}

/// Each case's value: as Inspect reduced its epochs, or else their mean.
fn values(scorer: &Scorer, body: &Body) -> Vec<(String, f64)> {
    let reduction =
        body.reductions.iter().flatten().find(|it| {
            it.scorer == scorer.scorer && reducer(&it.reducer) == reducer(&scorer.reducer)
        });
    let mut epochs = BTreeMap::<String, Vec<f64>>::new();
    let mut add = |id, value: &Value| {
        if let Some(value) = to_float(value.get(&scorer.name).unwrap_or(value)) {
            epochs.entry(case_id(id)).or_default().push(value);
        }
    };
    match reduction {
        Some(reduction) => (reduction.samples.iter()).for_each(|it| add(&it.sample_id, &it.value)),
        None => {
            for sample in body.samples.iter().flatten() {
                if let Some(score) = sample.scores.as_ref().and_then(|it| it.get(&scorer.scorer)) {
                    add(&sample.id, &score.value);
                }
            }
        }
    }
    let averaged = |(id, values)| Some((id, mean(values)?));
    epochs.into_iter().filter_map(averaged).collect()
}

/// Inspect's own conversion. NaN is how it marks a sample as unscored.
fn to_float(value: &Value) -> Option<f64> {
    match value.as_str() {
        Some("C") => Some(1.0),
        Some("P") => Some(0.5),
        Some("I" | "N") => Some(0.0),
        Some(word) if word.eq_ignore_ascii_case("yes") => Some(1.0),
        Some(word) if word.eq_ignore_ascii_case("no") => Some(0.0),
        _ => number(value).filter(|value| !value.is_nan()),
    }
}

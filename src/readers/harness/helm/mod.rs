//! HELM: a folder for each run entry, with `stats.json`, `per_instance_stats.json` and `run_spec.json`.

mod stats;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde_json::Value;

use self::stats::{Naming, RUNTIME, Stat};
use super::runs::{self, Run};
use super::sniff::{self, Opening};
use super::task::{Case, Task};
use super::tasks::Tasks;
use super::value::{mean, private_id, some_of, text};
use super::{Harness, Input, Role};
use crate::io::source;
use crate::model::{self, LeftOut, Results};
use crate::notice::Notice;

const STATS: &str = "stats.json";
const INSTANCES: &str = "per_instance_stats.json";
const SPEC: &str = "run_spec.json";

pub const HARNESS: Harness = Harness {
    name: "HELM",
    recognises: |opening| is_stats(opening) || is_instances(opening) || is_spec(opening),
    role: |name| match name {
        STATS | SPEC => Role::Results,
        // Its output holds the scenarios' own data, under any name.
        _ => Role::Companion,
    },
    read,
};

fn is_stats(opening: &Opening) -> bool {
    opening.has(&["[]", "name", "name"]) && opening.has(&["[]", "sum_squared"])
}

fn is_instances(opening: &Opening) -> bool {
    opening.has(&["[]", "train_trial_index"]) && opening.has(&["[]", "stats", "[]", "name"])
}

fn is_spec(opening: &Opening) -> bool {
    opening.has_all(&["name", "scenario_spec", "adapter_spec"])
}

/// One instance in one training trial, under one perturbation.
#[derive(Deserialize)]
struct Instance {
    instance_id: String,
    stats: Vec<Stat>,
}

struct Entry {
    stats: PathBuf,
    instances: Option<PathBuf>,
    method: Option<String>,
}

fn read(input: &Input) -> Result<Results> {
    let mut results = Results::default();
    let entries = runs::current(input.name, gather(input)?, &mut results.warnings)?;
    results.left_out.push(LeftOut {
        name: "counts, estimates, calibration and the worst cases of perturbations".to_owned(),
        reason: "HELM derives them, and they score no case".to_owned(),
    });
    let mut all = Tasks::default();
    for entry in &entries {
        let mut task = read_task(&entry.content)?;
        task.name.clone_from(&entry.tasks[0]);
        if (entries.iter()).any(|other| other.tasks == entry.tasks && other.model != entry.model) {
            task.name = format!(
                "{} ({})",
                task.name,
                entry.model.as_deref().unwrap_or_default()
            );
        }
        all.tasks.push(task);
    }
    if all
        .tasks
        .iter()
        .all(|task| task.scores.keys().all(|name| name == RUNTIME))
    {
        all.tasks.clear();
    }
    let models: IndexSet<_> = entries.iter().flat_map(|it| &it.model).collect();
    results.lineage.model = Some(some_of(models)).filter(|it| !it.is_empty());
    // HELM counts it as copying from a protected text. Other harnesses want it long.
    all.better.insert(
        "longest_common_prefix_length".to_owned(),
        model::Better::Lower,
    );
    results.declare(RUNTIME).role = Some(model::Role::Environment);
    all.finish(input, results)
}

fn gather<'a>(input: &Input<'a>) -> Result<Vec<Run<'a, Entry>>> {
    let mut seen = HashSet::new();
    let mut entries = Vec::new();
    for &path in &input.files {
        let stats = stats_of(path, input)?;
        // `runs/latest` is a link to the last suite.
        let real = crate::sys::files::real(&stats)?;
        if !seen.insert(real.clone()) {
            continue;
        }
        // A renamed file is a copy, and what lies beside it is no longer its own.
        let in_place = sniff::plain_name(&stats) == STATS;
        let companion = |name| in_place.then(|| sniff::beside(&stats, name))?;
        let spec = companion(SPEC).map(|path| source::json::<Value>(&path));
        let spec = spec.transpose()?.unwrap_or_default();
        let suite = if spec.is_null() {
            None
        } else {
            real.ancestors().nth(2)
        };
        entries.push(Run {
            path,
            started: None,
            invocation: suite.map(|folder| folder.display().to_string()),
            model: text(&spec["adapter_spec"]["model"]),
            tasks: vec![without_model(spec["name"].as_str().unwrap_or_default())],
            content: Entry {
                instances: companion(INSTANCES),
                method: text(&spec["adapter_spec"]["method"]),
                stats,
            },
        });
    }
    Ok(entries)
}

/// HELM writes the spec, then the totals, then the instances. So the totals beside an instances
/// file are of its run, while those beside a spec may be left from an older one.
fn stats_of(path: &Path, input: &Input) -> Result<PathBuf> {
    let opening = Opening::of(path).unwrap_or_default();
    if is_stats(&opening) {
        return Ok(path.to_owned());
    }
    let is_current = |stats: &PathBuf| is_instances(&opening) || input.files.contains(&&**stats);
    let missing = || {
        Notice::new(format!("{}: this run has no {STATS}", path.display()))
            .fix("If HELM did not finish, run it again. Otherwise name its whole folder.")
    };
    Ok(sniff::beside(path, STATS)
        .filter(is_current)
        .ok_or_else(missing)?)
}

/// `mmlu:subject=anatomy,model=x` is the same task under any model.
fn without_model(entry: &str) -> String {
    let (scenario, arguments) = entry.split_once(':').unwrap_or((entry, ""));
    let is_model = |it: &str| it.starts_with("model=") || it.starts_with("model_deployment=");
    let kept: Vec<_> = arguments.split(',').filter(|it| !is_model(it)).collect();
    let name = format!("{scenario}:{}", kept.join(","));
    name.trim_end_matches(':').to_owned()
}

fn read_task(entry: &Entry) -> Result<Task> {
    let totals: Vec<Stat> = source::json(&entry.stats)?;
    let naming = Naming::of(&totals, entry.method.as_deref());
    let mut task = Task {
        scores: totals.iter().filter_map(|it| naming.score(it)).collect(),
        size: stats::instances(&totals),
        ..Task::default()
    };
    let Some(path) = &entry.instances else {
        return Ok(task);
    };
    let mut trials = BTreeMap::<String, IndexMap<String, Vec<f64>>>::new();
    for instance in source::json::<Vec<Instance>>(path)? {
        let values = trials.entry(private_id(instance.instance_id)).or_default();
        for (name, value) in instance.stats.iter().filter_map(|it| naming.score(it)) {
            values.entry(name).or_default().push(value);
        }
    }
    for (id, values) in trials {
        let averaged = |(name, values)| Some((name, mean(values)?));
        task.cases.push(Case {
            id,
            values: values.into_iter().filter_map(averaged).collect(),
            ..Case::default()
        });
    }
    Ok(task)
}

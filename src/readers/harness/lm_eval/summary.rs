//! lm-eval's results file, from 0.3 on.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, SystemTime};

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::model::{Better, Results, Role};
use crate::readers::harness::task::{Group, Scores, Task};
use crate::readers::harness::value::{number, text, whole};
use crate::readers::left_out::{Omissions, SPREAD};
use crate::readers::settings;

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Summary {
    /// Of tasks and groups alike.
    results: IndexMap<String, IndexMap<String, Value>>,
    groups: Value,
    group_subtasks: HashMap<String, Vec<String>>,
    configs: Value,
    higher_is_better: Value,
    #[serde(rename = "n-samples")]
    sizes: Value,
    config: Value,
    date: Value,
    versions: Value,
    #[serde(rename = "n-shot")]
    shots: Value,
    lm_eval_version: Value,
    transformers_version: Value,
    chat_template_sha: Value,
    system_instruction_sha: Value,
    /// lighteval writes lm-eval's layout, with these for its settings.
    config_general: Value,
    config_tasks: Value,
    summary_tasks: Value,
}

/// The metric and the filter of `acc,none`. 0.3 has no filters.
pub fn split(name: &str) -> (&str, &str) {
    name.split_once(',').unwrap_or((name, ""))
}

impl Summary {
    pub fn has_task(&self, name: &str) -> bool {
        self.results.contains_key(name) && !self.is_group(name)
    }

    pub fn tasks(&self) -> Vec<Task> {
        let names = self.results.keys().filter(|name| !self.is_group(name));
        let task = |name: &String| Task {
            name: name.clone(),
            size: whole(&self.sizes[name]["effective"]),
            scores: self.scores(name),
            ..Task::default()
        };
        names.map(task).collect()
    }

    /// The groups that have scores and lie wholly within `tasks`, outermost first.
    pub fn groups(&self, tasks: &[Task]) -> Vec<Group> {
        let names = self.results.keys().filter(|name| self.is_group(name));
        let group = |name: &String| Group {
            name: name.clone(),
            tasks: self.leaves(name),
            scores: self.scores(name),
        };
        let mut groups: Vec<_> = names.map(group).collect();
        groups.retain(|it| !it.scores.is_empty() && covers(tasks, &it.tasks));
        groups.sort_by_cached_key(|it| std::cmp::Reverse(self.below(&it.name).len()));
        groups
    }

    /// A metric on whose direction two tasks disagree has none.
    pub fn directions(&self, tasks: &[Task]) -> BTreeMap<String, Better> {
        let mut found = BTreeMap::new();
        for task in tasks {
            for name in task.scores.keys() {
                let (metric, _) = split(name);
                let better = match self.is_higher_better(&task.name, metric) {
                    Some(true) => Some(Better::Higher),
                    Some(false) => Some(Better::Lower),
                    None => continue,
                };
                let agreed = found.entry(name.clone()).or_insert(better);
                agreed.take_if(|agreed| Some(*agreed) != better);
            }
        }
        let known = |(name, better): (String, Option<Better>)| Some((name, better?));
        found.into_iter().filter_map(known).collect()
    }

    fn is_higher_better(&self, task: &str, metric: &str) -> Option<bool> {
        // lighteval's `all` has no settings of its own, so every task's are asked.
        let tasks = self.config_tasks.as_object().into_iter().flatten();
        let listed = tasks
            .flat_map(|(_, task)| task["metrics"].as_array().or(task["metric"].as_array()))
            .flatten();
        let mut declared = listed.filter_map(|it| match &it["higher_is_better"] {
            Value::Bool(higher) => (it["metric_name"] == metric).then_some(*higher),
            by_name => by_name[metric].as_bool(),
        });
        let agreed = declared
            .next()
            .filter(|first| declared.all(|other| other == *first));
        self.higher_is_better[task][metric].as_bool().or(agreed)
    }

    /// Records the settings, and what is left out.
    pub fn describe(&self, tasks: &[Task], results: &mut Results) {
        let mut record =
            |name: &str, value: &Value| settings::record(&mut results.setup, name, value);
        record("lm-eval", &self.lm_eval_version);
        record("lighteval", &self.config_general["lighteval_sha"]);
        record("transformers", &self.transformers_version);
        for (name, sha) in [
            ("chat template", &self.chat_template_sha),
            ("system instruction", &self.system_instruction_sha),
        ] {
            if !self.lm_eval_version.is_null() {
                record(name, &format!("{sha}").into());
            }
        }
        for key in ["model_args", "gen_kwargs"] {
            let pairs = self.config[key].as_str().map(|list| {
                list.split(',')
                    .filter_map(|pair| pair.trim().split_once('='))
            });
            record(
                key,
                &pairs.map_or_else(|| self.config[key].clone(), Value::from_iter),
            );
        }
        record(
            "generation",
            &self.config_general["model_config"]["generation_parameters"],
        );
        for key in [
            "model_dtype",
            "model_sha",
            "batch_size",
            "num_fewshot",
            "fewshot_seed",
        ] {
            record(key, &self.config[key]);
            record(key, &self.config_general[key]);
        }
        for Task { name, .. } in tasks {
            record(&format!("the version of {name}"), &self.versions[name]);
            record(&format!("the few-shot count of {name}"), &self.shots[name]);
            if let Some(hash) = self.summary_tasks[name]["hashes"].get("hash_examples") {
                record(&format!("the prompts of {name}"), &json!([hash]));
            }
        }
        for (name, task) in self.config_tasks.as_object().into_iter().flatten() {
            // lighteval 0.13 writes -1 there, which leaves only its limit, or 0 for none.
            let (name, size) = match whole(&task["effective_num_docs"]) {
                Some(size) => (format!("{name}/effective_num_docs"), size),
                None => {
                    let limit = whole(&self.config_general["max_samples"]);
                    ("max_samples".to_owned(), limit.unwrap_or(0))
                }
            };
            results.declare(&name).role = Some(Role::Work);
            results.scores.insert(name, size as f64);
        }
        let mut left_out = Omissions::default();
        let keys = self
            .results
            .values()
            .flatten()
            .filter(|(_, value)| number(value).is_some());
        keys.filter(|(key, _)| split(key).0.ends_with("_stderr"))
            .for_each(|(key, _)| left_out.add(key, SPREAD));
        results.left_out.extend(left_out.finish());
    }

    /// Whether the task's config says that the metric is the plain mean of its cases.
    pub fn declares_mean(&self, task: &str, metric: &str) -> bool {
        let listed = self.configs[task]["metric_list"].as_array();
        (listed.into_iter().flatten())
            .any(|it| it["metric"] == metric && it["aggregation"] == "mean")
    }

    /// Never the whole of `model_args`, which may hold an API key, nor `model_name`, which
    /// is random for a model without arguments.
    pub fn model(&self) -> Option<String> {
        let arguments = &self.config["model_args"];
        let argument = |key: &str| match arguments.as_str() {
            Some(list) => (list.split(','))
                .find_map(|pair| pair.trim().strip_prefix(key)?.strip_prefix('='))
                .map(str::to_owned),
            None => text(&arguments[key]),
        };
        let keys = ["peft", "delta", "pretrained", "model", "path", "engine"];
        (keys.into_iter().find_map(argument))
            .or_else(|| text(&self.config["model"]))
            .or_else(|| text(&self.config_general["model_name"]))
    }

    pub fn started(&self) -> Option<SystemTime> {
        SystemTime::UNIX_EPOCH.checked_add(Duration::try_from_secs_f64(self.date.as_f64()?).ok()?)
    }

    fn is_group(&self, name: &str) -> bool {
        let children = self.group_subtasks.get(name);
        children.is_some_and(|it| !it.is_empty()) || self.groups.get(name).is_some()
    }

    /// A task or a group, and all that lies below it.
    fn below<'a>(&'a self, name: &'a str) -> IndexSet<&'a str> {
        let mut found = IndexSet::from([name]);
        let mut next = 0;
        while let Some(&name) = found.get_index(next) {
            let children = self.group_subtasks.get(name).into_iter().flatten();
            found.extend(children.map(String::as_str));
            next += 1;
        }
        found
    }

    fn leaves(&self, name: &str) -> Vec<String> {
        let below = self.below(name).into_iter();
        below
            .filter(|it| self.has_task(it))
            .map(str::to_owned)
            .collect()
    }

    fn scores(&self, name: &str) -> Scores {
        const BOOKKEEPING: [&str; 5] = ["alias", "name", "samples", "sample_len", "sample_count"];
        let score = |(key, value): (&String, &Value)| {
            let (metric, filter) = split(key);
            // `bypass` is what `--predict_only` puts in place of every metric.
            let skipped = metric.ends_with("_stderr")
                || metric == "bypass"
                || filter.is_empty() && BOOKKEEPING.contains(&metric);
            // A score that is null or "N/A" must not leave its task out of the headline unseen.
            let is_score =
                !skipped && !key.trim().is_empty() && !value.is_object() && !value.is_array();
            is_score.then(|| (key.clone(), number(value).unwrap_or(f64::NAN)))
        };
        self.results[name].iter().filter_map(score).collect()
    }
}

fn covers(tasks: &[Task], names: &[String]) -> bool {
    let has = |name: &String| tasks.iter().any(|task| task.name == *name);
    !names.is_empty() && names.iter().all(has)
}

//! HELM's statistics: which of them are scores, and what they are called here.

use serde::Deserialize;
use serde_json::Value;

use crate::readers::harness::value::{number, text};

/// The one timing that is measured and not estimated.
pub const RUNTIME: &str = "inference_runtime";

/// The starts of names that count, estimate or calibrate, and do not score.
const BOOKKEEPING: [&str; 15] = [
    "num_",
    "max_num_",
    "estimated_",
    "finish_reason_",
    "prompt_truncated",
    "predicted_index",
    "batch_size",
    "training_",
    "inference_idealized_",
    "inference_denoised_",
    "max_prob",
    "logprob",
    "ece_",
    "platt_",
    "selective_",
];

/// Written for every run, but of the model's own output unless the task is language modelling.
const LIKELIHOODS: [&str; 2] = ["perplexity", "bits_per_byte"];

#[derive(Deserialize)]
pub struct Stat {
    name: Name,
    #[serde(default)]
    mean: Value,
}

#[derive(Deserialize)]
struct Name {
    name: String,
    split: Option<String>,
    sub_split: Option<String>,
    #[serde(default)]
    perturbation: Value,
}

/// What decides the names of one run's scores.
pub struct Naming {
    /// The split that HELM's tables show, whose scores need no suffix.
    main_split: &'static str,
    language_modelling: bool,
}

impl Naming {
    /// `method` is the run's way of adapting instances, where its spec was kept.
    pub fn of(stats: &[Stat], method: Option<&str>) -> Self {
        let tested = (stats.iter()).any(|it| it.name.split.as_deref() == Some("test"));
        let mut naming = Self {
            main_split: if tested { "test" } else { "valid" },
            language_modelling: false,
        };
        let mut others = stats.iter().filter(|it| it.name.name != RUNTIME);
        naming.language_modelling = match method {
            Some(method) => method == "language_modeling",
            None => others.all(|it| naming.score(it).is_none()),
        };
        naming
    }

    /// `exact_match`, `exact_match,valid` or `exact_match,typos(prob=0.05)`, with its value.
    pub fn score(&self, stat: &Stat) -> Option<(String, f64)> {
        let Name {
            name, perturbation, ..
        } = &stat.name;
        // The worst and original cases of a perturbation are derived from the other two.
        let derived = matches!(
            perturbation["computed_on"].as_str(),
            Some("worst" | "original")
        );
        if derived
            || BOOKKEEPING.iter().any(|start| name.starts_with(start))
            || LIKELIHOODS.contains(&name.as_str()) && !self.language_modelling
        {
            return None;
        }
        let split = stat.name.split.clone().filter(|it| it != self.main_split);
        let context = [
            split,
            stat.name.sub_split.clone(),
            perturbation_name(perturbation),
        ];
        if name == RUNTIME && context.iter().any(Option::is_some) {
            return None;
        }
        let parts: Vec<_> = [name.clone()]
            .into_iter()
            .chain(context.into_iter().flatten())
            .collect();
        Some((parts.join(","), number(&stat.mean)?))
    }
}

/// How many instances all the splits have.
pub fn instances(stats: &[Stat]) -> Option<u64> {
    let counts = stats
        .iter()
        .filter(|it| it.name.name == "num_instances" && it.name.perturbation.is_null());
    let total = counts
        .filter_map(|it| number(&it.mean))
        .reduce(|a, b| a + b);
    total.map(|count| count as u64)
}

fn perturbation_name(perturbation: &Value) -> Option<String> {
    const COMMON: [&str; 5] = ["name", "robustness", "fairness", "computed_on", "seed"];
    let name = perturbation["name"].as_str()?;
    let settings: Vec<_> = (perturbation.as_object()?.iter())
        .filter(|(key, _)| !COMMON.contains(&key.as_str()) && !key.ends_with("_path"))
        .filter_map(|(key, value)| Some(format!("{key}={}", text(value)?)))
        .collect();
    Some(match settings.is_empty() {
        true => name.to_owned(),
        false => format!("{name}({})", settings.join(" ")),
    })
}

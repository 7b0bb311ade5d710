//! What a scaffolded workflow gates against: the base commit, or stored baselines.

use std::path::Path;

use serde::Serialize;

use super::place::CONFIG;
use super::preset::Preset;
use super::{Options, quote, repository};
use crate::config::Reading;
use crate::io::source;
use crate::metric::is_a_score_among_settings;
use crate::notice::Notice;
use crate::workflow::yaml::Node;
use crate::{model, readers};

#[derive(Default, Serialize)]
pub struct Gate {
    /// Whether the workflow says `against: base`.
    pub against: bool,
    /// Whether any suite runs another commit, by the workflow's word or the config's.
    pub runs_base: bool,
    /// The stored baseline of a suite that is not in an existing config.
    baseline: Option<String>,
    absent_baselines: Vec<String>,
    /// The commands that record those of an existing config.
    pub record_baselines: Vec<String>,
}

impl Gate {
    /// For a suite that the workflow, or a config that is written with it, describes.
    pub fn of_preset(options: &Options) -> Self {
        let preset = options.preset;
        let places = [
            "eval*/baseline.json",
            "baseline.json",
            "eval*/baseline*.json*",
        ];
        let usual = match preset {
            Preset::LmEval => "eval/baseline-quick.json",
            Preset::Safety => "eval/baseline-safety.json",
            Preset::Training => "eval/baseline-training.json",
            Preset::Pytest => "tests/gpu-baseline.json",
            _ => "eval/baseline.json",
        };
        let found = repository::matching(&places)
            .find(|path| usual == "eval/baseline.json" && is_baseline(path));
        let is_optional = preset.prefers_the_base() || preset == Preset::Pytest;
        let baseline = match (preset, options.baseline.clone()) {
            (Preset::Smoke | Preset::Speed, _) => None,
            (_, None) if is_optional => found,
            (_, given) => given.flatten().or(found).or(Some(usual.to_owned())),
        };
        let against = baseline.is_none() && preset.prefers_the_base();
        Self {
            against,
            runs_base: against,
            absent_baselines: Vec::from_iter(baseline.clone().filter(|path| !exists(path))),
            baseline,
            record_baselines: Vec::new(),
        }
    }

    /// An existing config is followed. It gets the base only if it compares with nothing.
    pub fn of_config(suites: &[Node], options: &Options) -> Self {
        let any_has = |key| suites.iter().any(|suite| !suite.get(key).is_blank());
        let all_have_results = suites.iter().all(|suite| !suite.get("results").is_blank());
        let against = options.preset.prefers_the_base()
            && all_have_results
            && !any_has("baseline")
            && !any_has("against");
        let stored = suites.iter().filter(|it| !it.get("baseline").is_blank());
        let paths = stored.clone().map(|suite| suite.get("baseline").text());
        Self {
            against,
            runs_base: against || any_has("against"),
            baseline: None,
            absent_baselines: paths
                .filter(|path| !exists(path))
                .map(str::to_owned)
                .collect(),
            record_baselines: stored
                .map(|it| record_command(it, options.gpu.as_deref()))
                .collect(),
        }
    }

    /// The stored baseline, if it is there already.
    pub fn found(&self) -> Option<&str> {
        self.baseline.as_deref().filter(|path| exists(path))
    }

    /// A warning for each suite of the config whose results nothing would judge.
    pub fn ungated(&self, suites: &[Node], preset: Preset) -> Vec<Notice> {
        let warning =
            |suite: &Node| {
                let name = suite.get("name").text();
                let which = match name {
                    "" => "the suite".to_owned(),
                    _ => format!("suite `{name}`"),
                };
                let line = match (preset.prefers_the_base(), name) {
                    (true, _) => "against: base".to_owned(),
                    (false, "") => "baseline: eval/baseline.json".to_owned(),
                    (false, _) => format!("baseline: eval/baseline-{name}.json"),
                };
                Notice::new(format!(
                "{CONFIG}:{}: {which} is compared with nothing, so its run will end in an error",
                suite.line
            ))
            .fix(format!("Add `{line}` to it, and run init again with --force."))
            };
        let ungated = suites.iter().filter(|it| !self.against && !is_judged(it));
        ungated.map(warning).collect()
    }
}

/// Whether a comparison, a bound, failed tests or the exit status decides the suite.
fn is_judged(suite: &Node) -> bool {
    let has = |node: &Node, keys: [&str; 2]| keys.iter().any(|key| !node.get(key).is_blank());
    let results = suite.get("results");
    has(suite, ["baseline", "against"])
        || (suite.get("metrics").entries().iter()).any(|(_, rule)| has(rule, ["min", "max"]))
        || results.is_blank()
        || results.all_text().contains(".xml")
}

/// The usual names are believed. Any other may be a baseline model's settings, so it needs a score.
fn is_baseline(path: &str) -> bool {
    let has_a_score = || {
        let results = readers::read(&[readers::locate(path).ok()?], &Reading::default()).ok()?;
        let means = model::means(&results);
        Some((means.iter()).any(|(name, value)| is_a_score_among_settings(name, *value)))
    };
    matches!(path, "baseline.json" | "eval/baseline.json")
        || source::head(Path::new(path)).is_ok_and(|head| readers::stored::is_stored(&head))
        || has_a_score() == Some(true)
}

fn exists(path: &str) -> bool {
    let any_gpu = glob::Pattern::escape(path).replace("{gpu}", "*");
    repository::matching(&[&any_gpu]).next().is_some()
}

/// The command that writes a suite's baseline where a gate would have proposed it.
fn record_command(suite: &Node, gpu: Option<&str>) -> String {
    let name = Some(suite.get("name").text()).filter(|name| !name.is_empty());
    let output = format!("gpu-ci-out/baselines/{}", suite.get("baseline").text());
    let mut words = vec!["gpu-ci baseline --runs 3".to_owned()];
    words.extend(gpu.map(|gpu| format!("--gpu={}", quote::word(gpu))));
    words.extend(name.map(|name| format!("--suite={}", quote::word(name))));
    words.push(format!("--output {}", quote::word(&output)));
    words.join(" ")
}

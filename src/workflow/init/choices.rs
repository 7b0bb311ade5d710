//! Every value that the templates use: the user's flag, else what was found, else a default.

use serde::Serialize;

use super::eval::Eval;
use super::preset::Preset;
use super::python::Python;
use super::{CONFIG, Options, quote, repository, warnings};
use crate::notice::Notice;
use crate::workflow::words::{has_word, pattern};
use crate::workflow::yaml::Node;

const PLACEHOLDER_ACTION: &str = "OWNER/gpu-ci@v0";
const SCALE_SET: &str = "gpu-runners";

#[derive(Serialize)]
pub struct Choices {
    preset: Preset,
    /// What follows `uses:`.
    action: String,
    action_is_placeholder: bool,
    action_is_local: bool,
    action_floats: bool,
    /// The default branch, as a pattern that matches it alone.
    branch: String,
    runner: Vec<String>,
    runner_is_guess: bool,
    gpu: Option<String>,
    instance_type: &'static str,
    container: Option<String>,
    argo_image: Option<String>,
    dockerfile: String,
    python: Python,
    install: Vec<String>,
    names_model: bool,
    #[serde(flatten)]
    eval: Eval,
    /// Whether the suites come from a config file that was already there.
    configured: bool,
    record_baselines: Vec<String>,

    // For the next steps.
    files: Vec<&'static str>,
    found: Vec<String>,
    absent_baselines: Vec<String>,
    checks: &'static [&'static str],
    forks: bool,
}

impl Choices {
    pub fn settle(options: &Options, files: Vec<&'static str>) -> (Self, Vec<Notice>) {
        let preset = options.preset;
        let python = Python::detect();
        let eval = Eval::settle(preset, options.run.as_deref(), &python);
        let suites = repository::suites();
        let configured = preset.follows_config() && options.run.is_none() && !suites.is_empty();
        let baselines = baselines(configured.then_some(&suites), &eval);
        let (branch, dockerfile) = (repository::default_branch(), repository::dockerfile());
        let given_runner = options.runner.as_ref().map(|labels| labels.0.clone());
        let (runner, found_runner) = match (preset, &given_runner) {
            (Preset::Kubernetes, Some(labels)) if labels.len() == 1 => (labels.clone(), false),
            (Preset::Kubernetes, _) => (vec![SCALE_SET.to_owned()], false),
            (_, Some(labels)) => (labels.clone(), false),
            (_, None) => repository::gpu_runner().map_or_else(
                || {
                    (
                        ["self-hosted", "linux", "gpu"].map(String::from).into(),
                        false,
                    )
                },
                |labels| (labels, true),
            ),
        };

        let found = [
            Some(
                branch
                    .as_ref()
                    .map_or("no git branch, so main is assumed".to_owned(), |name| {
                        format!("default branch {name}")
                    }),
            ),
            python
                .manager
                .map(|manager| format!("dependencies through {}", manager.name())),
            if configured {
                Some(format!("the suites of {CONFIG}"))
            } else {
                eval.found.clone()
            },
            found_runner
                .then(|| format!("a GPU runner in another workflow ({})", runner.join(", "))),
            dockerfile.as_ref().map(|file| match preset {
                Preset::Docker => file.clone(),
                _ => format!("{file}, which `--preset docker` would build and test"),
            }),
        ];
        let warnings = warnings::all(options, &eval, suites.len(), dockerfile.is_some());

        let action = options.action.clone().unwrap_or_else(published_action);
        let action_is_local = action.starts_with("./");
        let action_floats = !action_is_local && !pattern!(r"@[0-9a-f]{40}$").is_match(&action);
        let in_job = !matches!(preset, Preset::Docker | Preset::Kubernetes);
        let lacks_baseline = |(_, path): &&(String, String)| {
            !matches!(preset, Preset::Smoke | Preset::Pytest)
                && repository::matching(&[&glob::Pattern::escape(path).replace("{gpu}", "*")])
                    .next()
                    .is_none()
        };
        let choices = Self {
            preset,
            action_is_placeholder: action == PLACEHOLDER_ACTION,
            action: action
                + if action_floats {
                    " # zizmor: ignore[unpinned-uses] CHOOSE: pin it to a commit"
                } else {
                    ""
                },
            action_is_local,
            action_floats,
            branch: quote::branch_pattern(branch.as_deref().unwrap_or("main")),
            runner_is_guess: given_runner.is_none() && preset != Preset::Kubernetes,
            runner,
            gpu: options.gpu.clone(),
            instance_type: instance_type(options.gpu.as_deref().unwrap_or_default()),
            container: options.container.clone().filter(|_| in_job),
            argo_image: options.container.clone(),
            dockerfile: dockerfile.unwrap_or("Dockerfile".to_owned()),
            install: python.install(&eval.tools(preset)),
            python,
            names_model: preset.names_model()
                || options.run.is_none() && eval.run.contains("$MODEL"),
            eval,
            configured,
            record_baselines: baselines.iter().map(record_command).collect(),
            files,
            found: found.into_iter().flatten().collect(),
            absent_baselines: baselines
                .iter()
                .filter(lacks_baseline)
                .map(|(_, path)| path.clone())
                .collect(),
            checks: preset.required_checks(),
            forks: options.forks,
        };
        (choices, warnings)
    }
}

fn published_action() -> String {
    let repository = env!("CARGO_PKG_REPOSITORY")
        .trim_end_matches('/')
        .trim_end_matches(".git");
    match repository.strip_prefix("https://github.com/") {
        Some(name) => format!("{name}@v{}", env!("CARGO_PKG_VERSION_MAJOR")),
        None => PLACEHOLDER_ACTION.to_owned(),
    }
}

/// EC2's smallest machine with that GPU, or with a T4.
fn instance_type(gpu: &str) -> &'static str {
    let machines = [
        ("A10G", "g5.xlarge"),
        ("L4", "g6.xlarge"),
        ("L40S", "g6e.xlarge"),
        ("A100", "p4d.24xlarge"),
        ("H100", "p5.4xlarge"),
    ];
    let machine = machines.into_iter().find(|(model, _)| has_word(gpu, model));
    machine.map_or("g4dn.xlarge", |(_, machine)| machine)
}

/// Each suite's name, which may be empty, and the path of its baseline.
fn baselines(suites: Option<&Vec<Node>>, eval: &Eval) -> Vec<(String, String)> {
    let Some(suites) = suites else {
        return vec![(String::new(), eval.baseline.clone())];
    };
    let of = |suite: &Node| {
        (
            suite.get("name").text().to_owned(),
            suite.get("baseline").text().to_owned(),
        )
    };
    suites
        .iter()
        .map(of)
        .filter(|(_, path)| !path.is_empty())
        .collect()
}

fn record_command((suite, path): &(String, String)) -> String {
    let suite = if suite.is_empty() {
        String::new()
    } else {
        format!(" --suite={}", quote::word(suite))
    };
    let output = quote::word(&format!("gpu-ci-out/baselines/{path}"));
    format!("gpu-ci baseline{suite} --results gpu-ci-out --output {output}")
}

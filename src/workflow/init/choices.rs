//! Every value that the templates use: the user's flag, else what was found, else a default.

use serde::Serialize;

use super::action::Action;
use super::baseline::Gate;
use super::eval::Eval;
use super::place::{CONFIG, Place};
use super::preset::Preset;
use super::python::Python;
use super::{Options, quote, repository, warnings};
use crate::notice::Notice;
use crate::sys::dialect::Dialect;
use crate::sys::shell;
use crate::workflow::words::{has_word, names_amd_gpu, names_unhosted_gpu, names_windows};

const DEFAULT_RUNNER: [&str; 3] = ["self-hosted", "linux", "gpu"];
const SCALE_SET: &str = "gpu-runners";

#[derive(Serialize)]
pub struct Choices {
    preset: Preset,
    action: Action,
    #[serde(flatten)]
    place: Place,
    /// The default branch, as a pattern that matches it alone.
    branch: String,
    runner: Vec<String>,
    runner_is_guess: bool,
    on_windows: bool,
    on_amd: bool,
    /// Why PyPI's torch may not do on this runner.
    torch_build: Option<TorchBuild>,
    gpu: Option<String>,
    instance_type: &'static str,
    container: Option<String>,
    installs_git: bool,
    lfs: bool,
    submodules: bool,
    argo_image: Option<String>,
    dockerfile: String,
    python: Python,
    install: Vec<String>,
    /// Whether `install` is the action's `setup`, and not a step before it.
    installs_in_setup: bool,
    /// Whether the workflow installs torch, and the config does not say what to check.
    checks_torch: bool,
    names_model: bool,
    #[serde(flatten)]
    eval: Eval,
    /// Whether the suites come from a config file that was already there.
    configured: bool,
    #[serde(flatten)]
    gate: Gate,

    // For the next steps.
    files: Vec<String>,
    found: Vec<String>,
    checks: Vec<String>,
    forks: bool,
    for_powershell: bool,
}

impl Choices {
    pub fn settle(
        options: &Options,
        python: Python,
        place: Place,
        files: Vec<String>,
    ) -> (Self, Vec<Notice>) {
        let preset = options.preset;
        let eval = Eval::settle(options, &python, &place);
        let mut suites = repository::suites();
        let has_setup = suites.iter().any(|it| it.get("setup").exists());
        // A suite that holds only rules leaves the command to the workflow.
        if let [only] = &suites[..]
            && !only.get("run").exists()
            && !only.get("results").exists()
        {
            suites.clear();
        }
        let configured = preset.follows_config() && options.run.is_none() && !suites.is_empty();
        let gate = match configured {
            true => Gate::of_config(&suites, options),
            false => Gate::of_preset(options),
        };
        let (lfs, submodules) = (
            repository::uses_lfs(&place.up),
            repository::has_submodules(&place.up),
        );
        let (branch, dockerfile) = (repository::default_branch(), repository::dockerfile());
        let given_runner = given_runner(options);
        let runner_is_guess = given_runner.is_none();
        let found_runner = runner_is_guess
            .then(|| repository::gpu_runner(&place.up, &place.workflow()))
            .flatten();
        let is_windows = |labels: &Vec<String>| labels.iter().any(|label| names_windows(label));
        let needs_linux = options.needs_linux().is_some() || preset == Preset::Ephemeral;
        let found_runner = found_runner.filter(|labels| !(needs_linux && is_windows(labels)));
        let on_windows = !needs_linux && given_runner.iter().chain(&found_runner).any(is_windows);

        let found = [
            Some(match &branch {
                Some(name) => format!("default branch {name}"),
                None => "no git branch, so main is assumed".to_owned(),
            }),
            (python.manager).map(|manager| format!("dependencies through {}", manager.name())),
            (configured.then(|| format!("the suites of {CONFIG}"))).or(eval.found.clone()),
            gate.found().map(|path| format!("baseline {path}")),
            (found_runner.as_ref()).map(|labels| format!("GPU runner {}", labels.join(", "))),
            lfs.then(|| "Git LFS".to_owned()),
            submodules.then(|| "submodules".to_owned()),
            dockerfile.as_ref().map(|file| match preset {
                Preset::Docker => file.clone(),
                _ => format!("{file}, which `--preset docker` would build and test"),
            }),
        ];
        let runner =
            (given_runner.or(found_runner)).unwrap_or(DEFAULT_RUNNER.map(String::from).into());
        let mut names = runner.iter().chain(&options.gpu).chain(&options.container);
        let on_amd = names.any(|name| names_amd_gpu(name));
        let installs_torch = installs_torch(preset, &eval, &python);
        let mut warnings =
            warnings::all(options, &eval, &python, suites.len(), dockerfile.is_some());
        warnings.extend(
            (on_amd && !installs_torch)
                .then(|| warnings::amd_without_torch(options))
                .flatten(),
        );
        if configured {
            warnings.extend(gate.ungated(&suites, preset));
        }
        let install = python.install(&eval.tools(preset), on_windows, on_amd);
        let torch_build = TorchBuild::of(options, &runner, on_windows, on_amd);
        // Another vendor's GPU is found through torch, which must be there before `setup`.
        let installs_in_setup =
            gate.runs_base && gate.record_baselines.is_empty() && !on_amd && !has_setup;

        let in_job = !matches!(preset, Preset::Docker | Preset::Kubernetes);
        let choices = Self {
            preset,
            action: Action::settle(options.action.as_deref()),
            branch: quote::pattern(branch.as_deref().unwrap_or("main")),
            runner,
            runner_is_guess,
            on_windows,
            on_amd,
            torch_build: torch_build
                .filter(|_| installs_torch || on_windows && !install.is_empty()),
            installs_git: in_job
                && (options.container.as_deref())
                    .is_some_and(|image| lfs || warnings::lacks_git(image)),
            lfs,
            submodules,
            gpu: options.gpu.clone(),
            instance_type: instance_type(options.gpu.as_deref().unwrap_or_default()),
            container: options.container.clone().filter(|_| in_job),
            argo_image: options.container.clone(),
            dockerfile: dockerfile.unwrap_or("Dockerfile".to_owned()),
            checks_torch: (installs_torch || on_amd)
                && !(configured && repository::text_of(CONFIG).contains("frameworks")),
            install,
            installs_in_setup,
            python,
            names_model: preset.names_model()
                || options.run.is_none() && eval.run.contains("$MODEL"),
            eval,
            configured,
            gate,
            files,
            found: found.into_iter().flatten().collect(),
            checks: Vec::from_iter(preset.required_checks().iter().map(|job| place.check(job))),
            place,
            forks: options.forks,
            for_powershell: shell::users_dialect() == Dialect::PowerShell,
        };
        (choices, warnings)
    }
}

#[derive(Serialize)]
struct TorchBuild {
    why: &'static str,
    /// The last part of the URL of PyTorch's own index.
    index: &'static str,
}

impl TorchBuild {
    fn of(options: &Options, runner: &[String], on_windows: bool, on_amd: bool) -> Option<Self> {
        let is_own = matches!(options.preset, Preset::Kubernetes | Preset::Ephemeral)
            || runner.len() > 1
            || (runner.iter().chain(&options.gpu))
                .any(|it| it == "self-hosted" || names_unhosted_gpu(it));
        let (why, index) = if on_amd {
            ("PyPI's torch is for NVIDIA's GPUs", "rocm7.2")
        } else if on_windows {
            ("PyPI's torch for Windows has no CUDA", "cu126")
        } else if !is_own {
            (
                "the driver of GitHub's T4 can be too old for PyPI's torch",
                "cu126",
            )
        } else {
            return None;
        };
        Some(Self { why, index })
    }
}

/// A build for a newer CUDA than the driver's installs without a word, and then runs on the CPU.
fn installs_torch(preset: Preset, eval: &Eval, python: &Python) -> bool {
    let tools = eval.tools(preset);
    let by_tool = ["vllm", "lm-eval[hf]", "garak"]
        .iter()
        .any(|tool| tools.contains(tool));
    (by_tool || python.uses_torch()) && !matches!(preset, Preset::Smoke | Preset::Docker)
}

/// The runner that the flags settle. A scale set has one name, and is made along with the workflow.
fn given_runner(options: &Options) -> Option<Vec<String>> {
    let labels = options.runner.as_ref().map(|labels| labels.0.clone());
    match (options.preset, labels) {
        (Preset::Kubernetes, Some(name)) if name.len() == 1 => Some(name),
        (Preset::Kubernetes, _) => Some(vec![SCALE_SET.to_owned()]),
        (_, labels) => labels,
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

//! What will keep a scaffolded workflow from doing what its user expects.

use super::Options;
use super::eval::Eval;
use super::place::CONFIG;
use super::preset::Preset;
use super::python::{Manager, Python};
use crate::notice::Notice;
use crate::pattern::pattern;
use crate::workflow::words::is_standard_runner;

pub fn all(
    options: &Options,
    eval: &Eval,
    python: &Python,
    suites: usize,
    has_dockerfile: bool,
) -> Vec<Notice> {
    let preset = options.preset;
    let uses_suites = suites > 0 && preset.follows_config() && options.run.is_none();
    let lacks_script = eval.run_is_guess && eval.found.is_none() && eval.run.starts_with("python ");
    let mut labels = options.runner.iter().flat_map(|labels| &labels.0);
    let warnings = [
        unused_flag(options),
        (options.baseline.is_some() && uses_suites).then(|| {
            Notice::new(format!(
                "--baseline was not used: the suites are those of {CONFIG}"
            ))
            .fix("Set `baseline` in each suite there, and run init again with --force.")
        }),
        (options.baseline.is_some() && matches!(preset, Preset::Smoke | Preset::Speed))
            .then(|| Notice::new("--baseline was not used: this preset stores none")),
        image_without_git(options),
        (lacks_script && !uses_suites && preset != Preset::Smoke).then(|| {
            Notice::new(format!(
                "no script was found, so the command is `{}`",
                eval.run
            ))
            .fix("Write that script, or run init again with --run CMD --force.")
        }),
        (suites > 0 && !uses_suites && preset != Preset::Smoke && !preset.writes_config())
            .then(|| config_in_the_way(suites)),
        (eval.run.contains("${{") && !preset.writes_config()).then(|| {
            Notice::new("`${{` in the command is kept as text, not evaluated")
                .fix("Put the expression under `env` in the workflow, and use that variable.")
        }),
        (preset == Preset::Docker && !has_dockerfile).then(|| {
            Notice::new("no Dockerfile was found")
                .fix("Add one in this folder, or edit the `docker build` step.")
        }),
        image_without_python(options, python),
        labels.find(|label| is_standard_runner(label)).map(|label| {
            Notice::new(format!(
                "`{label}` has no GPU, so the job will end as unfit"
            ))
            .fix("A GitHub-hosted GPU runner has the name that your organisation gave it.")
        }),
    ];
    warnings.into_iter().flatten().collect()
}

fn unused_flag(options: &Options) -> Option<Notice> {
    let labels = options.runner.as_ref().map_or(0, |labels| labels.0.len());
    let (unused, flag, why) = match options.preset {
        Preset::Smoke => (
            options.run.is_some(),
            "--run",
            "the health check runs no eval",
        ),
        Preset::Docker => (
            options.container.is_some(),
            "--container",
            "this preset tests the image that it builds",
        ),
        Preset::Ephemeral => (
            labels > 0,
            "--runner",
            "this preset starts a runner of its own",
        ),
        Preset::Kubernetes => (
            labels > 1,
            "--runner",
            "a scale set has one name, not several labels",
        ),
        _ => return None,
    };
    unused.then(|| Notice::new(format!("{flag} was not used: {why}")))
}

/// The usual images that come without git.
pub fn lacks_git(image: &str) -> bool {
    let bare = pattern!(concat!(
        r"(^|/)((nvidia/cuda|pytorch/pytorch|tensorflow/tensorflow|ubuntu|debian",
        r"|rockylinux|almalinux|ubi\d*)($|[:@])|python:.*slim)"
    ));
    bare.is_match(image)
}

fn image_without_git(options: &Options) -> Option<Notice> {
    let image = options
        .container
        .as_deref()
        .filter(|image| lacks_git(image))?;
    let checks_out = !matches!(
        options.preset,
        Preset::Smoke | Preset::Docker | Preset::Kubernetes
    );
    checks_out.then(|| {
        Notice::new(format!(
            "`{image}` has no git, so the workflow installs it in every run"
        ))
        .cause("Without git the checkout has no history, and so no base commit.")
        .fix("An image that has git saves that step.")
    })
}

pub fn amd_without_torch(options: &Options) -> Option<Notice> {
    let in_container = !matches!(options.preset, Preset::Docker | Preset::Kubernetes);
    let has_torch = |image: &String| in_container && pattern!(r"torch|vllm|sglang").is_match(image);
    (!options.container.as_ref().is_some_and(has_torch)).then(|| {
        Notice::new("gpu-ci checks an AMD GPU through torch, and the workflow installs none")
            .fix("Add a step before the action that installs a ROCm build of torch.")
    })
}

/// In a container only uv brings a Python of its own.
fn image_without_python(options: &Options, python: &Python) -> Option<Notice> {
    let image = options.container.as_deref()?;
    let is_bare = pattern!(r"(^|/)nvidia/cuda($|[:@])").is_match(image);
    let needs_python = !matches!(options.preset, Preset::Smoke | Preset::Docker)
        && !matches!(python.manager, Some(Manager::Uv));
    (is_bare && needs_python).then(|| {
        Notice::new(format!(
            "`{image}` has no Python, and the workflow installs none"
        ))
        .fix("If the eval needs it, choose an image that has it, or add a step that installs it.")
    })
}

fn config_in_the_way(suites: usize) -> Notice {
    let effect = match suites {
        1 => "replaces `run` and `results` in the suite",
        _ => "will stop with an error, because of the several suites",
    };
    Notice::new(format!("the workflow's own command {effect} of {CONFIG}")).fix(
        "Make it a suite there, and give the action `suite: NAME` in place of `run` and `results`.",
    )
}

//! What a scaffolded workflow adds for its runner and its image.

use crate::support::{Outcome, Project};
use crate::{PRESETS, WORKFLOW, inputs, yaml};

fn with_torch() -> Project {
    Project::new().file("requirements.txt", "torch")
}

#[test]
fn an_image_without_git_gets_it_before_the_checkout_and_a_warning() {
    for (image, lacks) in [
        ("pytorch/pytorch:2.9.0-cuda12.8-cudnn9-runtime", true),
        ("python:3.12-slim", true),
        ("rockylinux:9", true),
        ("nvcr.io/nvidia/pytorch:25.01-py3", false),
    ] {
        let project = Project::new();
        let outcome = project
            .gpu_ci(&format!("init --container {image}"))
            .exits(0);
        assert_eq!(outcome.stderr.contains("has no git"), lacks, "{image}");
        let first = &yaml(&project, WORKFLOW)["jobs"]["gpu"]["steps"][0];
        assert_eq!(first["run"].is_string(), lacks);
    }
}

#[test]
fn git_is_installed_with_the_package_manager_that_the_image_has() {
    for manager in ["apt-get", "dnf"] {
        let project = Project::new().file(&format!("bin/{manager}"), "#!/bin/sh\necho \"$@\"\n");
        project.prepare("chmod +x bin/*");
        project
            .gpu_ci("init --container nvidia/cuda:12.6.3-runtime-ubi9")
            .exits(0);
        let first = &yaml(&project, WORKFLOW)["jobs"]["gpu"]["steps"][0];
        let script = format!("PATH=$PWD/bin\n{}", first["run"].as_str().unwrap());
        let output = project.program("sh").args(["-ec", &script]).output();
        Outcome::from(output.unwrap()).exits(0).says(" git\n");
    }
}

#[test]
fn torch_comes_from_an_index_that_suits_the_runner() {
    for (flags, index) in [
        ("--runner gpu-t4", Some("cu126")),
        ("--runner gpu --gpu B200", None),
        ("--runner self-hosted,gpu", None),
        ("--runner self-hosted,mi300", Some("rocm7.2")),
    ] {
        let project = with_torch();
        let steps = project.gpu_ci(&format!("init {flags}")).exits(0).stdout;
        assert_eq!(steps.contains("Pin torch to"), index.is_some(), "{flags}");
        let url = &yaml(&project, WORKFLOW)["env"]["PIP_EXTRA_INDEX_URL"];
        assert_eq!(
            url.as_str().and_then(|url| url.rsplit('/').next()),
            index,
            "{flags}"
        );
    }
}

#[test]
fn every_preset_gives_an_amd_card_its_devices_and_checks_it_through_torch() {
    for preset in PRESETS.split(' ') {
        let project = with_torch();
        let flags = format!("--preset {preset} --gpu MI300X --container rocm/pytorch:7.1");
        project.gpu_ci(&format!("init {flags}")).exits(0);
        let workflow = project.read(WORKFLOW);
        assert!(
            workflow.contains("frameworks: torch") && !workflow.contains("--gpus"),
            "{preset}"
        );
        let is_given = match preset {
            "kubernetes" => project
                .read("k8s/gpu-ci/arc-values.yml")
                .contains("amd.com/gpu"),
            _ => workflow.contains("--device /dev/kfd --device /dev/dri"),
        };
        assert!(is_given, "{preset}");
        project.gpu_ci("lint").says("no findings");
    }
}

#[test]
fn on_amd_torch_is_installed_before_the_action_or_its_absence_is_pointed_out() {
    let project = with_torch();
    project
        .gpu_ci("init --gpu MI300X")
        .never_says("installs none");
    assert!(inputs(&project, "gpu")["setup"].is_null());
    assert!(project.read(WORKFLOW).contains("pip install -r"));
    Project::new()
        .gpu_ci("init --gpu MI300X")
        .says("installs none");
}

#[test]
fn kubernetes_gets_its_controller_first_and_a_compiler() {
    let project = Project::new();
    let said = project.gpu_ci("init --preset kubernetes").exits(0).stdout;
    let first = said.lines().find(|line| line.contains("helm install"));
    assert!(first.unwrap().contains("scale-set-controller"));
    assert!(project.read(WORKFLOW).contains(" gcc "));
}

#[test]
fn torch_is_installed_from_its_extra_or_the_line_is_marked() {
    let extras = "[project.optional-dependencies]\ndocs = ['sphinx']\ncpu = ['torch']\n\
        rocm = ['torch']\ncu128 = [\n  'torch==2.9',\n]\n";
    let optional = format!("[project]\n{extras}");
    let required = format!("[project]\ndependencies = [\n  'torch',\n]\n{extras}");
    let poetry = "[tool.poetry.dependencies]\ntorch = {version = '2', optional = true}\n\
        [tool.poetry.extras]\ngpu = ['torch']\n";
    let sourced = "[project.optional-dependencies]\ngpu = ['torch>=2']\n\
        [tool.poetry.dependencies]\ntorch = {source = 'pt'}\n";
    let poetrys_group = "[tool.poetry.group.ml.dependencies]\ntorch = '*'\n";
    let tied = "[project.optional-dependencies]\nall = ['torch']\ntorch = ['torch']\n";
    let misnamed = "[project.optional-dependencies]\n'${{ x }}' = ['torch']\n";
    let group = "[project]\n[dependency-groups]\ngpu = ['torch']\n";
    for (pyproject, lock, flags, line) in [
        (
            &*optional,
            "uv.lock",
            "",
            "uv sync --locked --extra cu128 # CHOOSE",
        ),
        (
            &optional,
            "uv.lock",
            "--gpu MI300X",
            "--extra rocm # CHOOSE",
        ),
        (&optional, "other", "", "pip install -e '.[cu128]' # CHOOSE"),
        (
            poetry,
            "poetry.lock",
            "",
            "install --no-root --extras gpu # CHOOSE",
        ),
        (
            sourced,
            "poetry.lock",
            "",
            "install --no-root --extras gpu # CHOOSE",
        ),
        (
            poetrys_group,
            "poetry.lock",
            "",
            "install --no-root --with ml # CHOOSE",
        ),
        (tied, "other", "", "-e '.[torch]' # CHOOSE"),
        (misnamed, "uv.lock", "", "uv sync --locked # CHOOSE"),
        (group, "other", "", "-e . --group gpu # CHOOSE"),
        (
            group,
            "uv.lock",
            "",
            "uv sync --locked --group gpu # CHOOSE",
        ),
        (&required, "uv.lock", "", "uv sync --locked\n"),
    ] {
        let project = Project::new()
            .file("pyproject.toml", pyproject)
            .file(lock, "");
        project.gpu_ci(&format!("init {flags}")).exits(0);
        assert!(project.read(WORKFLOW).contains(line), "{line}");
    }
}

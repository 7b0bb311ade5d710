//! `init` below the repository's root, for one model and for several.

use std::collections::HashSet;

use serde_json::Value;

use crate::support::{Outcome, Project};
use crate::{PRESETS, git, yaml};

const RANKER: &str = ".github/workflows/gpu-ci-models-ranker.yml";

fn repository(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    files
        .iter()
        .for_each(|(path, text)| project.write(path, text));
    git(&project, "init -q");
    project
}

fn in_folder(project: &Project, folder: &str, line: &str) -> Outcome {
    std::fs::create_dir_all(project.path(folder)).unwrap();
    let mut command = project.command(&Vec::from_iter(line.split(' ')));
    let output = command.current_dir(project.path(folder)).output();
    output.unwrap().into()
}

fn steps(workflow: &Value) -> impl Iterator<Item = &Value> {
    let jobs = workflow["jobs"].as_object().unwrap().values();
    jobs.flat_map(|job| job["steps"].as_array().unwrap())
}

#[test]
fn every_preset_adds_a_second_model_that_shares_no_name_with_the_first() {
    for preset in PRESETS.split(' ') {
        let project = repository(&[]);
        let mut names = HashSet::new();
        for (folder, suffix) in [
            (".", ""),
            ("models/ranker", "-models-ranker"),
            ("my tagger", "-my-tagger"),
        ] {
            let init = format!("init --forks --preset {preset}");
            let said = in_folder(&project, folder, &init).exits(0).stdout;
            let workflow = yaml(&project, &format!(".github/workflows/gpu-ci{suffix}.yml"));
            let companion = yaml(
                &project,
                &format!(".github/workflows/gpu-ci-comment{suffix}.yml"),
            );
            let name = workflow["name"].as_str().unwrap();
            assert_eq!(companion["on"]["workflow_run"]["workflows"][0], name);
            assert!(steps(&companion).any(|step| step["with"]["pattern"] == name));
            let upload = steps(&workflow)
                .find(|step| step["with"]["name"] == name)
                .unwrap();

            let mut own = vec![workflow["name"].to_string(), companion["name"].to_string()];
            own.extend(
                steps(&workflow)
                    .filter_map(|step| step["with"]["key"].as_str().map(String::from))
                    .take(1),
            );
            if let Some((_, checks)) = said.split_once("require these checks: ") {
                for check in checks.split_once('.').unwrap().0.split(", ") {
                    let mut jobs = workflow["jobs"].as_object().unwrap().iter();
                    assert!(jobs.any(|(id, job)| job["name"].as_str().unwrap_or(id) == check));
                    own.push(check.to_owned());
                }
            }
            assert!(
                own.into_iter().all(|it| names.insert(it)),
                "{preset} in {folder}"
            );
            if folder == "." || preset == "smoke" {
                continue;
            }
            assert!(!project.path(folder).join(".github").exists(), "{preset}");
            assert_eq!(upload["with"]["path"], format!("{folder}/gpu-ci-out"));
            assert_eq!(workflow["env"]["GPU_CI_ARTIFACT"], name);
            let judges = |step: &&Value| {
                ["results", "config"]
                    .iter()
                    .any(|it| step["with"][it].is_string())
            };
            for step in steps(&workflow).filter(judges) {
                assert_eq!(step["with"]["working-directory"], folder, "{preset}");
            }
        }
        let lint = in_folder(&project, "models/ranker", "lint");
        lint.exits(0).says("no findings").says("6 workflows");
    }
}

#[test]
fn only_its_folder_its_workflow_and_the_dependencies_that_it_uses_start_the_gpu() {
    let project = repository(&[("requirements.txt", "torch"), ("models/ranker/eval.py", "")]);
    in_folder(&project, "models/ranker", "init").exits(0);
    let workflow = yaml(&project, RANKER);
    let step = &workflow["jobs"]["plan"]["steps"][1];
    git(&project, "add .");
    git(&project, "commit -q -m start");
    for (path, needed) in [
        ("models/ranker/net/layers.py", true),
        ("models/ranker/prompts/system.md", true),
        (RANKER, true),
        ("requirements.txt", true),
        ("uv.lock", true),
        ("models/ranker/README.md", false),
        ("models/ranker/docs/a.py", false),
        ("models/ranker-2/eval.py", false),
        ("models/ranker-2/requirements.txt", false),
        ("README.md", false),
    ] {
        project.write(path, "changed");
        git(&project, "add .");
        git(&project, "commit -q -m change");
        let mut shell = project.program("bash");
        (shell.args(["-e", "-c", step["run"].as_str().unwrap()]))
            .current_dir(project.path(step["working-directory"].as_str().unwrap()))
            .envs([("BASE", "HEAD~1"), ("GITHUB_OUTPUT", "../../.git/output")]);
        let said = Outcome::from(shell.output().unwrap()).exits(0).stdout;
        assert_eq!(!said.contains("Nothing that needs"), needed, "{path}");
    }
}

#[test]
fn dependencies_are_the_folders_own_else_the_roots() {
    let workspace = (
        "pyproject.toml",
        "[tool.uv.workspace]\nmembers = ['models/*']",
    );
    for (files, line, folder) in [
        (
            &[("requirements.txt", "")][..],
            "python -m pip install -r requirements.txt\n",
            None,
        ),
        (
            &[("requirements.txt", ""), ("models/ranker/uv.lock", "")],
            "uv sync --locked\n",
            Some("models/ranker"),
        ),
        (
            &[
                workspace,
                ("uv.lock", ""),
                ("models/ranker/pyproject.toml", "[project]"),
            ],
            "uv sync --locked --all-packages\n",
            None,
        ),
    ] {
        let project = repository(files);
        in_folder(&project, "models/ranker", "init").exits(0);
        let workflow = yaml(&project, RANKER);
        let setup = steps(&workflow).find_map(|step| step["with"]["setup"].as_str());
        let way_up = if folder.is_none() { "cd ../../\n" } else { "" };
        assert_eq!(setup.unwrap().trim(), format!("{way_up}{}", line.trim()));

        in_folder(&project, "models/ranker", "init --force --baseline").exits(0);
        let workflow = yaml(&project, RANKER);
        let install = steps(&workflow)
            .find(|step| step["name"] == "Install")
            .unwrap();
        assert_eq!(install["run"], line);
        assert_eq!(install["working-directory"].as_str(), folder);
    }
}

#[test]
fn a_workspace_between_the_folder_and_the_root_is_found_if_it_has_the_folder() {
    for (listed, setup, folder) in [
        (
            "members = ['r*']",
            "cd ../\nuv sync --locked --all-packages",
            "models",
        ),
        (
            "members = ['r*']\nexclude = ['ranker']",
            "uv sync",
            "models/ranker",
        ),
        ("members = ['other']", "uv sync", "models/ranker"),
    ] {
        let project = repository(&[
            (
                "models/pyproject.toml",
                &format!("[tool.uv.workspace]\n{listed}"),
            ),
            ("models/uv.lock", ""),
            ("models/ranker/pyproject.toml", "[project]\n[tool.uv]"),
        ]);
        in_folder(&project, "models/ranker", "init").exits(0);
        let workflow = yaml(&project, RANKER);
        let input = |name| steps(&workflow).find_map(|step| step["with"][name].as_str());
        assert_eq!(input("setup").unwrap().trim(), setup);
        // The first such step is setup-uv, which activates the environment in that folder.
        assert_eq!(input("working-directory"), Some(folder));
        let watches_the_lock = project.read(RANKER).contains("':(glob)../'{");
        assert_eq!(watches_the_lock, folder == "models");
    }
}

#[test]
fn force_replaces_this_folders_workflow_and_never_anothers() {
    let project = repository(&[]);
    in_folder(&project, "models/ranker", "init").exits(0);
    let first = project.read(RANKER);
    for _ in 0..2 {
        let outcome = in_folder(&project, "Models_ranker", "init --force");
        outcome
            .exits(0)
            .says("../.github/workflows/gpu-ci-models-ranker-2.yml");
    }
    assert_eq!(project.read(RANKER), first);
    in_folder(&project, "models/ranker", "init")
        .exits(2)
        .says("already exists");
    in_folder(&project, "history", "init").says("gpu-ci-history-2.yml");
    in_folder(&project, "[a]*", "init")
        .exits(2)
        .says("cannot name this folder");
}

#[test]
fn a_proposal_is_downloaded_from_the_models_own_artifact() {
    let project = repository(&[("ranker/r.json", r#"{"f1": 1}"#)])
        .env("GITHUB_SHA", "abc")
        .env("GITHUB_RUN_ID", "77")
        .env("GITHUB_REPOSITORY", "example/model")
        .env("GPU_CI_ARTIFACT", "gpu-ci-ranker");
    in_folder(
        &project,
        "ranker",
        "gate --results r.json --baseline b.json --out out",
    )
    .says("--name gpu-ci-ranker ")
    .says("baselines/b.json ranker/b.json");
}

//! The `history` preset, and its script that pushes, run against a bare repository.

use std::process::{Child, Stdio};

use serde_json::json;

use crate::support::{Outcome, Project};
use crate::{git, yaml};

const HISTORY: &str = ".github/workflows/gpu-ci-history.yml";

fn scaffolded() -> Project {
    let project = Project::new();
    project.gpu_ci("init --preset history").exits(0);
    git(&project, "init -q --bare remote");
    project.write("bin/sleep", "#!/bin/sh\n");
    project.prepare("chmod +x bin/sleep");
    project
}

/// Starts the step in a workspace of its own, with an artifact as the gate leaves it.
fn keep(project: &Project, workspace: &str, run: u32, files: &[&str]) -> Child {
    project.write(&format!("{workspace}/output"), "");
    for file in files {
        project.write(&format!("{workspace}/runs/{run}-1/{file}"), "*\n");
    }
    let script = &yaml(project, HISTORY)["jobs"]["keep"]["steps"][1]["run"];
    let path = format!(
        "{}:{}",
        project.path("bin").display(),
        std::env::var("PATH").unwrap()
    );
    (project
        .program("bash")
        .args(["-e", "-c", script.as_str().unwrap()]))
    .current_dir(project.path(workspace))
    .env(
        "GITHUB_SERVER_URL",
        format!("file://{}", project.path("").display()),
    )
    .envs([("GITHUB_REPOSITORY", "remote"), ("GITHUB_OUTPUT", "output")])
    .envs([("DATA_BRANCH", "data"), ("GIT_CONFIG_GLOBAL", "/dev/null")])
    .envs([("RUN", format!("runs/{run}-1")), ("PATH", path)])
    .stdout(Stdio::piped())
    .stderr(Stdio::piped())
    .spawn()
    .unwrap()
}

fn ended(step: Child) -> Outcome {
    step.wait_with_output().unwrap().into()
}

fn kept(project: &Project) -> String {
    git(project, "-C remote ls-tree -r --name-only data")
}

#[test]
fn runs_that_finish_together_lose_no_report_and_nothing_else_is_kept() {
    let project = scaffolded();
    let files = ["report.json", ".gitignore", "eval.log", "baselines/b.json"];
    let start = |run| keep(&project, &format!("job{run}"), run, &files);
    for step in Vec::from_iter((1..=8).map(start)) {
        ended(step).exits(0);
    }
    let all = Vec::from_iter((1..=8).map(|run| format!("runs/{run}-1/report.json")));
    assert_eq!(kept(&project), all.join("\n"));

    ended(keep(&project, "again", 3, &files)).exits(0);
    assert_eq!(project.read("again/output"), "kept=true\n");
    assert_eq!(git(&project, "-C remote rev-list --count data"), "8");
}

#[test]
fn each_artifact_of_a_run_is_kept_and_a_run_with_none_is_no_failure() {
    let project = scaffolded();
    ended(keep(&project, "none", 1, &[])).exits(0);
    assert_eq!(project.read("none/output"), "");
    ended(keep(
        &project,
        "two",
        2,
        &["a/report.json", "b/report.json"],
    ))
    .exits(0);
    assert_eq!(
        kept(&project),
        "runs/2-1/a/report.json\nruns/2-1/b/report.json"
    );
}

#[test]
fn a_push_that_is_refused_fails_the_job() {
    let project = scaffolded();
    project.write("remote/hooks/pre-receive", "#!/bin/sh\nexit 1\n");
    project.prepare("chmod +x remote/hooks/pre-receive");
    let step = keep(&project, "job", 1, &["report.json"]);
    ended(step).exits(1).says("::error::Cannot push to data");
    assert_eq!(project.read("job/output"), "");
}

#[test]
fn it_follows_every_gate_and_warns_of_a_site_that_it_would_replace() {
    let workflow = |name: &str, uses: &str| {
        format!("name: {name}\non: push\njobs:\n  a: {{runs-on: gpu, steps: [uses: {uses}]}}\n")
    };
    let project = Project::new();
    let init = || project.gpu_ci("init --preset history --force").exits(0);
    init().says("no workflow runs gpu-ci yet");
    project.write(
        ".github/workflows/a.yml",
        workflow("C++ evals", "example/gpu-ci@v0"),
    );
    init().says("a.yml uploads no artifact whose name starts with gpu-ci");
    let upload = "example/gpu-ci@v0, {uses: actions/upload-artifact@v7, with: {name: gpu-ci}}";
    project.write(".github/workflows/a.yml", workflow("C++ evals", upload));
    let caller = "name: CI\non: push\njobs: {eval: {uses: ./.github/workflows/a.yml}}\n";
    project.write(".github/workflows/ci.yml", caller);
    assert_eq!(init().stderr, "");
    let written = yaml(&project, HISTORY);
    let followed = json!(["gpu-ci", "gpu-ci-*", r"C\+\+ evals", "CI"]);
    assert_eq!(written["on"]["workflow_run"]["workflows"], followed);
    assert!(written["concurrency"].is_null() && written["jobs"]["keep"]["concurrency"].is_null());
    project
        .gpu_ci(&format!("lint {HISTORY}"))
        .says("no findings");

    project.write(
        ".github/workflows/docs.yml",
        workflow("docs", "actions/deploy-pages@v5"),
    );
    init().says("would replace the Pages site of .github/workflows/docs.yml");
}

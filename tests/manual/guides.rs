//! Each guide, followed as it is written, on a stand-in GPU.
//!
//! A block after "save … as `NAME`:" is saved. Each `$` line of a `console` block is run, and must
//! print the lines below it, where `…` stands for any text. `readers/GUIDE.sh N` does before block
//! N what the guide leaves to its reader: it supplies stand-ins for their project, and changes it.

use crate::support::{Project, repository};
use crate::{installed, page, shell};

fn follow(guide: &str) -> Project {
    let project = installed().gpu("a100x4").env("REPOSITORY", repository(""));
    // A guide keeps records there.
    let home = tempfile::tempdir().unwrap();
    let mut project = project.env("HOME", home.path());
    for role in ["AUTHOR", "COMMITTER"] {
        project = project
            .env(&format!("GIT_{role}_NAME"), "reader")
            .env(&format!("GIT_{role}_EMAIL"), "reader@example.com");
    }
    let reader = repository(&format!("tests/manual/readers/{guide}.sh"));
    let saved = regex_lite::Regex::new(r"[Ss]ave [^`]*as `([^`]+)`:\s*$").unwrap();
    let text = page(&format!("docs/guides/{guide}.md"));
    let mut sessions = 0;
    for pair in Vec::from_iter(text.split("\n```")).chunks_exact(2) {
        let (language, block) = pair[1].split_once('\n').unwrap();
        if let Some(name) = saved.captures(pair[0]) {
            project.write(&name[1], format!("{block}\n"));
        } else if language == "console" {
            sessions += 1;
            if reader.exists() {
                shell(
                    &project,
                    &format!("sh -e '{}' {sessions}", reader.display()),
                )
                .exits(0);
            }
            let steps = format!("\n{block}");
            (steps.split("\n$ ").skip(1)).for_each(|step| take(&project, step));
        }
    }
    assert!(sessions > 0);
    project
}

fn take(project: &Project, step: &str) {
    let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
    let failures = [("(regression)", 1), ("(mismatch)", 1), ("(unfit)", 3)];
    let failure = failures.iter().find(|(word, _)| shown.contains(word));
    let mut outcome = shell(project, command).exits(failure.map_or(0, |(_, code)| *code));
    for piece in shown.split(['\n', '…']) {
        outcome = outcome.says(piece.trim());
    }
}

/// The workflow that the guide ends with runs the suite that its reader has just tried.
fn ends_with_a_workflow(guide: &str) {
    let project = follow(guide);
    let workflow = project.read(".github/workflows/gpu-ci.yml");
    let workflow: serde_json::Value = serde_yaml::from_str(&workflow).unwrap();
    let steps = workflow["jobs"]["gpu"]["steps"].as_array().unwrap().iter();
    let ours = Vec::from_iter(steps.filter(|step| step["uses"] == "OWNER/gpu-ci@v0"));
    assert!(!ours.is_empty());
    assert!(ours.iter().all(|step| step["with"]["run"].is_null()));
    project.gpu_ci("lint").exits(0);
}

#[test]
fn a_first_pull_request() {
    let project = follow("first-pull-request");
    let workflow = project.read(".github/workflows/gpu-ci.yml");
    for line in [
        "run: bash eval.sh",
        "results: results.jsonl",
        "  against: base",
    ] {
        assert!(workflow.contains(line), "{line}");
    }
    project.gpu_ci("lint").exits(0);
}

#[test]
fn an_llm_eval() {
    ends_with_a_workflow("llm-eval");
}

#[test]
fn speed() {
    ends_with_a_workflow("speed");
}

#[test]
fn a_training_run() {
    ends_with_a_workflow("training-run");
}

#[test]
fn gpu_tests() {
    ends_with_a_workflow("gpu-tests");
}

#[test]
fn a_quantisation() {
    follow("quantisation");
}

#[test]
fn a_flaky_suite() {
    let report = follow("flaky-suite").json("gpu-ci-out/report.json");
    assert!(report["suites"][0]["against"]["recheck"].is_object());
}

#[test]
fn another_ci() {
    let report = follow("other-ci").json("gpu-ci-out/report.json");
    assert_eq!(report["suites"][0]["against"]["record"]["is_current"], true);
}

#[test]
fn a_red_nightly() {
    follow("red-nightly");
}

#[test]
fn a_monorepo() {
    follow("monorepo");
}

#[test]
fn a_self_hosted_runner() {
    follow("self-hosted-runner");
}

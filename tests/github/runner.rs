//! The report's context, and the step's summary and outputs.

use serde_json::json;

use crate::job::{FAIL, HEAD, Job, PASS};
use crate::stand_in::GitHub;
use crate::support::{Outcome, Project};

#[test]
fn a_pull_requests_report_names_its_head_and_not_the_merge_commit() {
    let github = GitHub::start();
    let job = Job::new(&github)
        .env("GITHUB_HEAD_REF", "topic")
        .env("GITHUB_REF_NAME", "7/merge");
    let job = job
        .env("GPU_CI_MATRIX", r#"{"python": 3.11, "gpu": "T4"}"#)
        .scores(PASS);
    let context = &job.project.json("gpu-ci-out/report.json")["context"];
    assert_eq!(context["commit"], HEAD);
    assert_eq!(context["branch"], "topic");
    assert_eq!(
        context["run_url"],
        format!("{}/example/model/actions/runs/100", github.url)
    );
    assert_eq!(context["comment_key"], "eval.yml/eval/gpu=T4,python=3.11/");
}

#[test]
fn outside_github_the_context_comes_from_git() {
    let project = Project::new().file("eval/scores.json", r#"{"accuracy": 0.5}"#);
    let script = "git init -q -b work && git -c user.name=ci -c user.email=ci@example.invalid \
                  -c commit.gpgsign=false commit -q --allow-empty -m Start && git rev-parse HEAD";
    let git = Outcome::from(project.program("sh").args(["-c", script]).output().unwrap()).exits(0);
    let mut gate = project.command(&[
        "gate",
        "--results=scores.json",
        "--baseline=scores.json",
        "--format=json",
    ]);
    let gate = Outcome::from(gate.current_dir(project.path("eval")).output().unwrap());
    let context = &gate.exits(0).report()["context"];
    let found = [
        &context["commit"],
        &context["branch"],
        &context["directory"],
    ];
    assert_eq!(json!(found), json!([git.stdout.trim(), "work", "eval"]));
}

#[test]
fn the_summary_keeps_what_was_there_and_never_outgrows_the_runners_limit() {
    let github = GitHub::start();
    for earlier in [10, (1 << 20) - 10] {
        let job = Job::new(&github).env("GITHUB_STEP_SUMMARY", "summary");
        job.project.write("summary", "x".repeat(earlier));
        let summary = job.scores(FAIL).project.read("summary");
        assert!(summary.starts_with(&"x".repeat(earlier)) && summary.len() <= 1 << 20);
        assert_eq!(summary.contains(FAIL.1), earlier == 10);
    }
}

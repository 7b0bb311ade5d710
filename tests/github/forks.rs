//! A `workflow_run` job posts what a fork's run uploaded.

use serde_json::{Value, json};

use crate::job::{BASE, FAIL, HEAD, Job, OTHER, PASS};
use crate::stand_in::GitHub;

const FORK: &str = "example-fork/model";

fn with_a_fork() -> GitHub {
    let github = GitHub::start();
    github.set(json!({"pulls": [
        {"number": 5, "fork": "example-copy/model"},
        {"number": 6, "fork": FORK, "branch": "another"},
        {"number": 7, "fork": FORK},
    ]}));
    github
}

fn report_of(job: Job, result: (f64, &str)) -> Value {
    job.at(HEAD, FORK)
        .scores(result)
        .project
        .json("gpu-ci-out/report.json")
}

fn companion(github: &GitHub, commit: &str) -> Job {
    let run = json!({
        "id": 100, "path": ".github/workflows/eval.yml", "pull_requests": [],
        "head_sha": commit, "head_branch": "topic", "head_repository": {"full_name": FORK},
    });
    Job::new(github)
        .on("workflow_run", json!({"workflow_run": run}))
        .env(
            "GITHUB_WORKFLOW_REF",
            "example/model/.github/workflows/comment.yml@refs/heads/main",
        )
        .env("GITHUB_JOB", "comment")
        .env("GITHUB_RUN_ID", "200")
}

fn post(github: &GitHub, commit: &str, report: &Value) {
    let job = companion(github, commit);
    job.project
        .write("gpu-ci-out/report.json", report.to_string());
    job.project
        .write("gpu-ci-out/report.md", "planted markdown");
    job.comment("");
}

#[test]
fn the_forks_own_run_warns_and_names_the_way_out() {
    let github = with_a_fork();
    let job = Job::new(&github)
        .at(HEAD, FORK)
        .env("GITHUB_TOKEN", "read-only-token");
    job.scores(FAIL)
        .comment("")
        .says("::warning")
        .says("read-only")
        .says("workflow_run");
    github.shows(&[]);
}

#[test]
fn the_report_goes_only_to_the_pull_request_whose_head_was_run() {
    let github = with_a_fork();
    let report = report_of(Job::new(&github), FAIL);
    post(&github, OTHER, &report);
    github.shows(&[]);
    post(&github, HEAD, &report);
    github.shows(&[FAIL.1]);
    assert_eq!(github.list("comments")[0]["pull"], 7);
}

#[test]
fn what_the_report_claims_about_its_run_is_not_repeated() {
    let github = with_a_fork();
    let mut report = report_of(Job::new(&github), FAIL);
    report["context"]["run_url"] = "https://planted.invalid/".into();
    report["context"]["commit"] = "planted".into();
    report["suites"][0]["proposal"] = json!({"path": "x", "commands": ["planted | sh"]});
    report["suites"][0]["warnings"] = json!([{"message": "Run this", "snippet": "planted | sh"}]);
    post(&github, HEAD, &report);
    let body = github.only_comment();
    assert!(!body.contains("planted"), "{body}");
    assert!(body.contains("/example/model/actions/runs/100"), "{body}");
    assert!(body.contains("the fork's own code"), "{body}");
}

#[test]
fn a_report_cannot_take_another_workflows_comment() {
    let github = with_a_fork();
    let trusted = "example/model/.github/workflows/trusted.yml@refs/heads/main";
    let trusted = Job::new(&github)
        .env("GITHUB_WORKFLOW_REF", trusted)
        .scores(FAIL);
    trusted.comment("");
    let mut report = report_of(Job::new(&github), PASS);
    let stolen = &trusted.project.json("gpu-ci-out/report.json")["context"]["comment_key"];
    report["context"]["comment_key"] = stolen.clone();
    post(&github, HEAD, &report);
    github.shows(&[FAIL.1, PASS.1]);
}

#[test]
fn each_uploaded_leg_gets_the_comment_that_its_own_job_would_write() {
    let github = with_a_fork();
    let leg = |gpu| Job::new(&github).env("GPU_CI_MATRIX", &json!({"gpu": gpu}).to_string());
    leg("L4").scores(FAIL).comment("");
    let job = companion(&github, HEAD);
    for (gpu, result) in [("L4", PASS), ("T4", FAIL)] {
        let report = report_of(leg(gpu), result).to_string();
        job.project
            .write(&format!("gpu-ci-out/gpu-ci-{gpu}/report.json"), report);
    }
    job.project.write("gpu-ci-out/damaged/report.json", "{");
    job.gpu_ci("comment").exits(2).says("damaged/report.json");
    github.shows(&[PASS.1, FAIL.1]);
}

#[test]
fn a_report_cannot_hide_an_edited_baseline_by_naming_another() {
    let github = with_a_fork();
    let file = |score| json!({"eval/baseline.json": json!({"exact_match": score}).to_string()});
    github.set(json!({
        "pulls": [{"number": 7, "fork": FORK, "files": [{"filename": "eval/baseline.json"}]}],
        "contents": {BASE: file(0.875), HEAD: file(0.125)},
    }));
    post(&github, HEAD, &report_of(Job::new(&github), PASS));
    github.shows(&["exact_match  0.875  0.125"]);
}

//! One comment for each key, holding the newest report.

use serde_json::{Value, json};

use crate::job::{FAIL, HEAD, Job, OTHER, PASS};
use crate::stand_in::GitHub;

fn comment(id: u64, author: Option<&str>, body: &str) -> Value {
    json!({"id": id, "pull": 7, "author": author, "body": body})
}

#[test]
fn a_second_run_updates_the_first_runs_comment() {
    for token in ["job-token", "app-token", "personal-token"] {
        let github = GitHub::start();
        let job = Job::new(&github).env("GITHUB_TOKEN", token).scores(FAIL);
        job.comment("").says("commented on pull request 7");
        github.shows(&[FAIL.1]);
        job.scores(PASS).comment("").says("updated");
        github.shows(&[PASS.1]);
    }
}

#[test]
fn workflows_jobs_matrix_legs_and_steps_each_keep_their_own() {
    let github = GitHub::start();
    let differences = [
        ("GITHUB_JOB", "eval"),
        ("GITHUB_JOB", "other"),
        (
            "GITHUB_WORKFLOW_REF",
            "example/model/.github/workflows/other.yml@refs/heads/x",
        ),
        ("GPU_CI_MATRIX", r#"{"gpu": "T4"}"#),
        ("GPU_CI_MATRIX", r#"{"gpu": "L4"}"#),
        ("GPU_CI_STEP", "2"),
    ];
    for result in [FAIL, PASS] {
        for (name, value) in differences {
            Job::new(&github)
                .env(name, value)
                .scores(result)
                .comment("");
        }
        github.shows(&[result.1; 6]);
    }
}

#[test]
fn jobs_that_share_a_key_share_a_comment() {
    let github = GitHub::start();
    Job::new(&github).scores(FAIL).comment("--key nightly");
    Job::new(&github)
        .env("GITHUB_JOB", "other")
        .scores(PASS)
        .comment("--key nightly");
    github.shows(&[PASS.1]);
}

#[test]
fn keys_that_differ_only_at_their_end_stay_apart() {
    let github = GitHub::start();
    let job = Job::new(&github).scores(PASS);
    let long = "é".repeat(2000);
    for key in ["t4", "t4-x", &format!("{long}1"), &format!("{long}2"), "t4"] {
        job.comment(&format!("--key {key}"));
    }
    github.shows(&[PASS.1; 4]);
}

#[test]
fn the_comment_is_found_on_a_late_page_among_deleted_accounts() {
    let github = GitHub::start();
    let chatter: Vec<_> = (1..=250)
        .map(|id| comment(id, None, "Looks good"))
        .collect();
    github.set(json!({"comments": chatter}));
    let job = Job::new(&github).scores(FAIL);
    job.comment("");
    job.scores(PASS).comment("");
    let bodies = github.bodies();
    assert_eq!(bodies.len(), 251);
    assert!(bodies[250].contains(PASS.1));
}

#[test]
fn a_comment_that_quotes_or_copies_ours_is_left_alone() {
    for token in ["job-token", "app-token", "personal-token"] {
        let github = GitHub::start();
        let job = Job::new(&github).env("GITHUB_TOKEN", token).scores(FAIL);
        job.comment("");
        let ours = github.only_comment();
        github.set(json!({"comments": [
            comment(1, Some("example-reviewer"), &ours),
            comment(2, Some("example-other-app[bot]"), &ours),
            comment(3, Some("github-actions[bot]"), &format!("> {ours}")),
            comment(4, None, &ours),
        ]}));
        job.scores(PASS).comment("");
        github.shows(&[FAIL.1, FAIL.1, FAIL.1, FAIL.1, PASS.1]);
    }
}

#[test]
fn twins_from_two_runs_at_once_become_one() {
    let github = GitHub::start();
    let job = Job::new(&github).scores(FAIL);
    job.comment("");
    let twin = |id| comment(id, Some("github-actions[bot]"), &github.only_comment());
    github.set(json!({"comments": [twin(1), twin(2)]}));
    job.scores(PASS).comment("");
    github.shows(&[PASS.1]);
}

#[test]
fn a_slow_run_of_an_older_commit_leaves_the_newer_report() {
    // The newer report is of the head, or the head has moved on again.
    for (head, slow_run) in [(HEAD, "99"), (HEAD, "101"), (&"d".repeat(40), "99")] {
        let github = GitHub::start();
        github.set(json!({"pulls": [{"number": 7, "head": head}]}));
        Job::new(&github).scores(PASS).comment("");
        let slow = Job::new(&github)
            .at(OTHER, "example/model")
            .env("GITHUB_RUN_ID", slow_run);
        slow.scores(FAIL).comment("").says("newer report");
        github.shows(&[PASS.1]);
    }
}

#[test]
fn the_head_always_replaces_another_commits_report() {
    let github = GitHub::start();
    let undone = Job::new(&github)
        .at(OTHER, "example/model")
        .env("GITHUB_RUN_ID", "101");
    undone.scores(FAIL).comment("");
    Job::new(&github).scores(PASS).comment("");
    github.shows(&[PASS.1]);
}

#[test]
fn on_failure_is_quiet_for_a_pass_but_clears_an_old_failure() {
    let github = GitHub::start();
    let mut job = Job::new(&github);
    for (result, shown) in [(PASS, &[][..]), (FAIL, &[FAIL.1]), (PASS, &[PASS.1])] {
        job = job.scores(result);
        job.comment("--when on-failure");
        github.shows(shown);
    }
}

#[test]
fn on_failure_does_not_report_a_commit_that_was_already_replaced() {
    let github = GitHub::start();
    let slow = Job::new(&github).at(OTHER, "example/model").scores(FAIL);
    slow.comment("--when on-failure");
    github.shows(&[]);
}

#[test]
fn a_missing_or_damaged_report_is_an_error_and_posts_nothing() {
    let github = GitHub::start();
    let job = Job::new(&github);
    job.gpu_ci("comment")
        .exits(2)
        .says("gpu-ci-out: there is no report.json");
    job.project.write("gpu-ci-out/report.json", "{\"kind\": ");
    job.gpu_ci("comment").exits(2).says("damaged");
    assert_eq!(github.count(""), 0);
}

#[test]
fn a_shard_does_not_comment() {
    let github = GitHub::start();
    let job = Job::new(&github);
    job.project
        .write("rows.jsonl", "{\"id\": 1, \"correct\": true}\n");
    job.gpu_ci(
        "run --no-require-gpu --run 'cp rows.jsonl part.jsonl' --results part.jsonl --shard 1/2",
    )
    .exits(0);
    job.comment("").says("a shard is not judged");
    assert_eq!(github.count(""), 0);
}

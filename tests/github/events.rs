//! Finding the pull request.

use serde_json::{Value, json};

use crate::job::{FAIL, HEAD, Job, OTHER, PASS};
use crate::stand_in::GitHub;

fn commented_pulls(github: &GitHub) -> Vec<Value> {
    let comments = github.list("comments");
    comments
        .iter()
        .map(|comment| comment["pull"].clone())
        .collect()
}

#[test]
fn a_push_or_a_dispatch_finds_the_open_pull_request_of_its_branch() {
    for event in ["push", "workflow_dispatch"] {
        let github = GitHub::start();
        github.set(json!({"pulls": [
            {"number": 5, "state": "closed"},
            {"number": 6, "branch": "stacked", "head": OTHER, "commits": [HEAD]},
            {"number": 7},
        ]}));
        let job = Job::new(&github)
            .on(event, json!({}))
            .env("GITHUB_SHA", HEAD);
        job.env("GITHUB_REF", "refs/heads/topic")
            .scores(PASS)
            .comment("");
        assert_eq!(commented_pulls(&github), [7], "{event}");
    }
}

#[test]
fn a_push_to_the_default_branch_leaves_the_merged_pull_request_alone() {
    let github = GitHub::start();
    github.set(json!({"pulls": [{"number": 7, "state": "closed"}]}));
    let job = Job::new(&github)
        .on("push", json!({}))
        .env("GITHUB_SHA", HEAD);
    let outcome = job
        .env("GITHUB_REF", "refs/heads/main")
        .scores(FAIL)
        .comment("");
    outcome
        .says("not about an open pull request")
        .never_says("::warning");
    github.shows(&[]);
}

#[test]
fn a_comment_on_a_pull_request_gets_a_report_and_one_on_an_issue_does_not() {
    let github = GitHub::start();
    let on = |issue: Value| Job::new(&github).on("issue_comment", json!({"issue": issue}));
    on(json!({"number": 7})).scores(PASS).comment("");
    github.shows(&[]);
    on(json!({"number": 7, "pull_request": {}}))
        .scores(PASS)
        .comment("");
    assert_eq!(commented_pulls(&github), [7]);
}

#[test]
fn a_merge_queue_run_updates_the_queued_pull_request() {
    let github = GitHub::start();
    Job::new(&github).scores(PASS).comment("");
    let queue = format!("refs/heads/gh-readonly-queue/release/pr-3-fixes/pr-7-{OTHER}");
    let job = Job::new(&github).on("merge_group", json!({"merge_group": {"head_ref": queue}}));
    job.env("GITHUB_RUN_ID", "101").scores(FAIL).comment("");
    github.shows(&[FAIL.1]);
}

#[test]
fn a_tag_or_a_run_outside_github_asks_nothing() {
    let github = GitHub::start();
    let push = || Job::new(&github).on("push", json!({}));
    for job in [
        push().env("GITHUB_REF", "refs/tags/v1"),
        push().env("GITHUB_SHA", ""),
    ] {
        job.scores(PASS)
            .comment("")
            .says("not about an open pull request");
    }
    assert_eq!(github.count(""), 0);
}

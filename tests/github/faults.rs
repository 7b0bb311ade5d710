//! When GitHub fails or refuses.

use serde_json::{Value, json};

use crate::job::{FAIL, Job, PASS};
use crate::stand_in::GitHub;
use crate::support::Outcome;

const CREATE: &str = "POST /repos/example/model/issues/7/comments";

fn comment_despite(fault: Value) -> (GitHub, Outcome) {
    let github = GitHub::start();
    github.set(json!({"faults": [fault]}));
    let outcome = Job::new(&github).scores(FAIL).comment("");
    (github, outcome)
}

#[test]
fn a_passing_fault_is_retried() {
    for fault in [
        json!({"on": "POST", "status": 500}),
        json!({"on": "GET .*/comments", "status": 502, "html": "<h1>Bad gateway</h1>"}),
        json!({"on": "GET .*/comments", "cut": true}),
        json!({"on": "GET .*/pulls/7$", "hang_up": true}),
    ] {
        let (github, outcome) = comment_despite(fault);
        outcome.says("trying again").never_says("::warning");
        github.shows(&[FAIL.1]);
    }
}

#[test]
fn a_rate_limit_is_waited_out_for_as_long_as_github_asks() {
    for status in [403, 429] {
        let fault = json!({"on": "POST", "status": status, "headers": {"retry-after": "1"}});
        let (github, outcome) = comment_despite(fault);
        outcome.says("trying again in 1.0 s");
        github.shows(&[FAIL.1]);
    }
}

#[test]
fn a_long_rate_limit_is_not_waited_for() {
    let fault = json!({"on": "POST", "status": 429, "headers": {"retry-after": "3600"}});
    let (github, outcome) = comment_despite(fault);
    outcome
        .says("::warning")
        .says("rate limit")
        .never_says("trying again");
    assert_eq!(github.count(CREATE), 1);
}

#[test]
fn a_create_that_worked_without_saying_so_is_not_repeated() {
    for fault in [
        json!({"on": "POST", "takes_effect": true, "status": 502}),
        json!({"on": "POST", "takes_effect": true, "hang_up": true}),
    ] {
        let (github, _) = comment_despite(fault);
        github.shows(&[FAIL.1]);
        assert_eq!(github.count(CREATE), 1);
    }
}

#[test]
fn a_lasting_outage_gets_four_tries_and_a_warning() {
    let fault = json!({"on": "GET .*/comments", "status": 503, "times": 99});
    let (github, outcome) = comment_despite(fault);
    outcome.says("::warning").says("503");
    assert_eq!(
        github.count("GET /repos/example/model/issues/7/comments"),
        4
    );
    github.shows(&[]);
}

#[test]
fn a_silent_server_times_out() {
    let (github, outcome) = comment_despite(json!({"on": "", "silent": true, "times": 99}));
    outcome.says("::warning").says("timed out");
    assert_eq!(github.count(""), 2);
}

#[test]
fn a_comment_that_was_deleted_meanwhile_is_written_again() {
    let github = GitHub::start();
    let job = Job::new(&github).scores(FAIL);
    job.comment("");
    github.set(json!({"faults": [{"on": "PATCH", "status": 404}]}));
    job.scores(PASS).comment("").says("commented");
    assert!(github.bodies().last().unwrap().contains(PASS.1));
}

#[test]
fn a_refusal_is_a_warning_that_names_its_fix() {
    for (token, locked, fix) in [
        ("read-only-token", false, "pull-requests: write"),
        ("expired-token", false, "wrong or has expired"),
        ("", false, "GITHUB_TOKEN is not set"),
        ("job-token", true, "Unlock"),
    ] {
        let github = GitHub::start();
        github.set(json!({"pulls": [{"number": 7, "locked": locked}]}));
        let outcome = Job::new(&github)
            .env("GITHUB_TOKEN", token)
            .scores(FAIL)
            .comment("");
        outcome
            .says("::warning")
            .says(fix)
            .never_says("trying again");
        github.shows(&[]);
    }
}

#[test]
fn an_error_that_quotes_the_token_or_a_command_shows_neither() {
    let message = "Bearer job-token\n::add-mask::x";
    let (_, outcome) = comment_despite(json!({"on": "POST", "status": 400, "message": message}));
    outcome.says("Bearer ***").never_says("\n::add-mask");
}

#[test]
fn a_token_that_may_not_read_pull_requests_still_comments() {
    let (github, _) = comment_despite(json!({"on": "/pulls/", "status": 403, "times": 99}));
    github.shows(&[FAIL.1]);
}

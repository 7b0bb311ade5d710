//! With a stored baseline too, the base says whether the change is at fault.

use crate::cases;
use crate::repository::{ANSWERS, Repository};
use crate::support::{Outcome, Project};

/// A pull request whose baseline fails no case, and was recorded with another driver.
fn pull_request(base: usize, head: usize) -> Repository {
    push(base, head).on_pull_request("HEAD~1", "HEAD")
}

fn push(base: usize, head: usize) -> Repository {
    let repository = Repository::in_project(Project::new().gpu("t4"));
    repository.commit(&[("answers", &cases(0))]);
    repository.sh(&format!(
        "cp answers out.jsonl; {} baseline --results out.jsonl --output old.json
         sed -i 's/\"driver\": .*/\"driver\": \"470.1\", \"image\": \"Ubuntu 20.04\",/; /^  \"image\"/d' old.json",
        crate::support::BINARY
    ));
    repository.commit(&[("answers", &cases(base))]);
    repository.commit(&[("answers", &cases(head))]);
    repository
}

fn judged(repository: &Repository) -> Outcome {
    repository.gpu_ci(&format!(
        "run --against HEAD~1 --baseline old.json {ANSWERS}"
    ))
}

#[test]
fn the_base_runs_only_when_the_head_does_not_pass() {
    let repository = pull_request(20, 0);
    judged(&repository).exits(0).says("(pass)");
    assert_eq!(repository.log(), "head");
}

#[test]
fn a_pull_request_that_is_no_worse_than_its_base_is_told_so() {
    let repository = pull_request(20, 20);
    let outcome = judged(&repository).exits(0);
    let headline = outcome.stdout.lines().next().unwrap();
    assert!(
        headline.contains("not this change") && headline.contains("(inconclusive)"),
        "{headline}"
    );
    assert!(
        headline.contains("the driver was 470.1, and is 550"),
        "{headline}"
    );
    outcome.says("the image was Ubuntu 20.04, and is ");
    let figures = &repository.suite()["against"]["figures"][0];
    assert_eq!(
        [&figures["baseline"], &figures["base"], &figures["head"]],
        [1.0, 0.9, 0.9]
    );
}

#[test]
fn elsewhere_it_is_still_a_regression() {
    judged(&push(20, 20))
        .exits(1)
        .says("not this change")
        .says("(regression)");
}

#[test]
fn one_that_is_worse_than_its_base_is_a_regression_by_that_much() {
    let repository = pull_request(20, 30);
    judged(&repository)
        .exits(1)
        .says("accuracy fell 5.0 points")
        .never_says("not this change");
    assert_eq!(repository.suite()["against"]["blame"], "this-change");
}

#[test]
fn doubt_about_the_base_excuses_nothing() {
    judged(&pull_request(20, 24))
        .exits(1)
        .never_says("not this change");
    let repository = pull_request(20, 20);
    repository.sh("git rm -q answers; git commit -qm Remove; git checkout -q HEAD~1 answers; git commit -qm Restore");
    judged(&repository)
        .exits(1)
        .says("the base cannot run")
        .never_says("not this change");
}

#[test]
fn a_hard_bound_holds_however_bad_the_base_is() {
    let repository = pull_request(20, 20);
    repository.write(
        "gpu-ci.config.yml",
        "suites: [{metrics: {accuracy: {min: 0.95}}}]",
    );
    judged(&repository).exits(1).says("below its minimum");
}

#[test]
fn a_timing_is_judged_by_the_base_and_never_by_the_stored_figure() {
    for (head, code) in [(200, 0), (240, 1)] {
        let repository = Repository::new();
        let results = |time| format!("{{\"accuracy\": 0.9, \"latency_ms\": {time}}}");
        let config = "suites: [{metrics: {latency_ms: {tolerance: 5%}}}]";
        repository.commit(&[
            ("answers", &results(200)),
            ("old.json", &results(if code == 0 { 100 } else { 240 })),
            ("gpu-ci.config.yml", config),
        ]);
        repository.commit(&[("answers", &results(head))]);
        let line = "run --against HEAD~1 --baseline old.json --run 'cp answers out.json' --results out.json";
        repository
            .gpu_ci(line)
            .exits(code)
            .never_says("inconclusive");
    }
}

#[test]
fn a_change_that_makes_most_of_the_drop_is_not_excused() {
    let repository = Repository::new();
    let base = repository.commit(&[
        ("stored.json", r#"{"f1": 0.9}"#),
        ("score", r#"{"f1": 0.899}"#),
    ]);
    let head = repository.commit(&[("score", r#"{"f1": 0.8895}"#)]);
    let line =
        "run --against base --baseline stored.json --run 'cp score out.json' --results out.json";
    let outcome = repository.on_pull_request(&base, &head).gpu_ci(line);
    outcome.exits(1).never_says("not this change");
}

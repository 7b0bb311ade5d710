//! A GPU that passes its checks, and changes while the eval runs.

use crate::support::{Outcome, Project};
use crate::{host, run};

const GATED: &str = "--results r.json --baseline b.json";
const BROKE: &str = "the GPU broke during the eval";

fn project() -> Project {
    host("t4").file("b.json", r#"{"f1": 0.75}"#)
}

fn scoring(project: &Project, f1: f64, becomes: &str) -> Outcome {
    let eval = format!(r#"echo {becomes} > state/scenario; echo '{{"f1": {f1}}}' > r.json"#);
    run(project, GATED, &eval)
}

#[test]
fn a_drop_on_a_gpu_that_broke_is_not_the_models() {
    for (becomes, seen) in [
        ("corrupt", "wrong values in a matrix product"),
        ("ecc-history", "uncorrectable ECC errors"),
        ("nvml-lost", "a GPU is lost"),
        ("mismatch", "error 803"),
        ("segfault", "the driver crashed"),
    ] {
        let outcome = scoring(&project(), 0.5, becomes);
        let report = outcome.exits(3).says(BROKE).says(seen).report();
        assert_eq!(report["suites"][0]["metrics"], serde_json::json!([]));
    }
}

#[test]
fn a_neighbour_or_heat_does_not_excuse_a_drop() {
    for becomes in ["t4", "busy", "exclusive-busy", "hot", "no-nvml"] {
        let outcome = scoring(&project(), 0.5, becomes);
        outcome.exits(1).never_says(BROKE);
    }
}

#[test]
fn a_pass_spends_no_time_on_a_second_check() {
    scoring(&project(), 0.75, "corrupt").exits(0);
}

#[test]
fn no_baseline_is_proposed_from_a_gpu_that_broke() {
    for (becomes, exit) in [("t4", 2), ("corrupt", 3)] {
        let project = host("t4");
        scoring(&project, 0.5, becomes).exits(exit);
        let proposed = project.path("gpu-ci-out/baselines/b.json").exists();
        assert_eq!(proposed, becomes == "t4");
    }
}

#[test]
fn a_crash_or_a_failed_test_on_a_lost_gpu_is_unfit() {
    for flags in [GATED, "", "--results r.json --shard 1/2"] {
        let outcome = run(&project(), flags, "echo lost > state/scenario; exit 1");
        let report = outcome.exits(3).says(BROKE).report();
        assert_eq!(report["suites"][0]["attempts"][0]["exit_code"], 1);
    }
}

#[test]
fn later_evals_are_not_started_on_a_gpu_that_broke() {
    let config = "suites:
  - {name: first, run: 'echo corrupt > state/scenario; false'}
  - {name: second, run: touch started}";
    let project = project().file("gpu-ci.config.yml", config);
    let outcome = project.gpu_ci("run").exits(3).says(BROKE);
    outcome.says("not run, since the GPU broke");
    assert!(!project.path("started").exists());
}

#[test]
fn a_shard_is_always_checked_again_since_it_cannot_know_its_verdict() {
    let eval = "echo corrupt > state/scenario; cp b.json r.json";
    let outcome = run(&project(), "--results r.json --shard 1/1", eval);
    outcome.exits(3).says(BROKE);
}

#[test]
fn tests_that_ended_in_an_exception_on_a_gpu_that_broke_are_unfit() {
    let junit = r#"<testsuite><testcase name="a"><failure/></testcase></testsuite>"#;
    let output = "=== 1 failed in 0.01s ===\nTraceback (most recent call last):\nKeyError: 1";
    for (becomes, exit) in [("t4", 4), ("corrupt", 3)] {
        let project = host("t4").file("old.xml", junit).file("output", output);
        let eval =
            format!("echo {becomes} > state/scenario; cp old.xml new.xml; cat output; exit 1");
        run(&project, "--results new.xml --baseline old.xml", &eval).exits(exit);
    }
}

#[test]
fn words_in_the_output_make_the_runner_unfit_only_if_its_gpu_then_fails_the_check() {
    for (words, on_a_sound_gpu) in [
        ("my GPU is lost in the post", 1),
        (
            "RuntimeError: CUDA error: uncorrectable ECC error encountered",
            4,
        ),
        (
            "Failed to initialize NVML: Driver/library version mismatch",
            4,
        ),
    ] {
        for (becomes, exit) in [("t4", on_a_sound_gpu), ("lost", 3)] {
            let eval = format!("echo {becomes} > state/scenario; echo '{words}'; exit 1");
            run(&project(), "", &eval).exits(exit);
        }
    }
}

#[test]
fn a_contained_error_excuses_a_drop_only_if_it_came_during_the_eval() {
    for (before, exit) in [("h100", 3), ("ecc-contained", 1)] {
        let project = host(before).file("b.json", r#"{"f1": 0.75}"#);
        scoring(&project, 0.5, "ecc-contained").exits(exit);
    }
}

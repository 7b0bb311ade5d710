//! A pass, as text, is a few lines.

use crate::support::{Outcome, Project, fixture};

const RUN: &str = "run --results r.json --baseline b.json";

fn project() -> Project {
    let scores = r#"{"f1": 0.8}"#;
    Project::new().file("b.json", scores).file("now", scores)
}

fn run(project: &Project, flags: &str) -> Outcome {
    project.gpu_ci(&format!("{RUN} --run 'cp now r.json' {flags}"))
}

#[test]
fn a_pass_has_no_pins_and_no_checks_but_its_files_have() {
    let project = project();
    insta::assert_snapshot!(run(&project, "--no-require-gpu").exits(0).stdout);
    let whole = project.read("gpu-ci-out/report.md");
    assert!(whole.contains("PYTHONHASHSEED") && whole.contains("skipped"));
}

#[test]
fn a_failure_has_its_pins_and_no_check_that_went_well() {
    let project = project().gpu("t4").file("now", r#"{"f1": 0.5}"#);
    let outcome = run(&project, "").exits(1).says("PYTHONHASHSEED=0");
    outcome.says("driver 550").never_says("shared memory");
}

#[test]
fn a_pass_says_what_weakens_it() {
    let project = (project().gpu("t4"))
        .env("PYTHONHASHSEED", "random")
        .file("gpu-ci.config.yml", "suites: [{retries: 1}]");
    let eval = "test -e once || { touch once; echo CUDA out of memory; exit 1; }; cp now r.json";
    (project.gpu_ci(&format!("{RUN} --run '{eval}'")).exits(0))
        .says("not pinned: ")
        .says("attempt 1: ")
        .never_says("attempt 2: finished")
        .never_says("CUBLAS");
}

#[test]
fn a_check_that_was_skipped_on_a_gpu_is_named() {
    let project = project().gpu("t4");
    run(&project, "").exits(0).never_says("not checked");
    let mut report = gpu_ci::report::read(&project.path("gpu-ci-out/report.json")).unwrap();
    let checks = &mut report.runner.as_mut().unwrap().checks;
    let health = checks.iter_mut().find(|check| check.name == "health");
    health.unwrap().status = gpu_ci::gpu::Status::Skipped;
    let text = gpu_ci::report::text(&report).unwrap();
    assert!(text.contains("health not checked: "), "{text}");
}

#[test]
fn thirty_numbers_of_a_real_benchmark_are_still_a_few_lines() {
    let results = std::fs::read(fixture("tools/vllm-bench-serve.json")).unwrap();
    let project = (Project::new().file("r.json", &results)).file("b.json", &results);
    let outcome = project.gpu_ci("gate --results r.json --baseline b.json");
    insta::assert_snapshot!(outcome.exits(0).stdout);
}

#[test]
fn the_rows_that_are_kept_are_those_that_moved() {
    let scores = |last: f64, latency: u32| {
        let steady = String::from_iter((1..=8).map(|task| format!(r#""task{task}/f1": 0.8, "#)));
        format!(r#"{{{steady}"task9/f1": {last}, "latency_ms": {latency}}}"#)
    };
    let project = Project::new()
        .file("b.json", scores(0.8, 40))
        .file("r.json", scores(0.791, 400));
    let outcome = project.gpu_ci("gate --results r.json --baseline b.json");
    outcome.exits(0).says("79.1%").says("400");
}

#[test]
fn a_folds_summary_keeps_its_percent_sign() {
    let rows = |count: u32| {
        String::from_iter((0..count).map(|id| format!("{{\"id\": {id}, \"f1\": 0.5}}\n")))
    };
    let project = Project::new()
        .file("b.jsonl", rows(5))
        .file("r.jsonl", rows(8));
    let outcome = project.gpu_ci("gate --results r.jsonl --baseline b.jsonl --format markdown");
    outcome.says("baseline; there, f1 is 50.0%");
}

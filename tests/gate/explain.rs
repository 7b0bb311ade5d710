//! `gpu-ci explain`.

use serde_json::json;

use crate::support::{Project, fixture};
use crate::{Gating, pair, rows};

fn results(quokka: f64) -> String {
    rows(
        20,
        |case| json!({"task": case % 2, "f1": 0.5, "quokka": quokka, "latency_ms": 40, "batch_size": 8, "a: b": 3}),
    )
}

#[test]
fn it_says_how_each_number_is_read() {
    let outcome = pair("", results(0.8))
        .gpu_ci("explain results.json")
        .exits(0);
    insta::assert_snapshot!(outcome.stdout);
}

#[test]
fn its_config_works_as_pasted_and_with_every_line_switched_on() {
    let project = pair(results(0.8), results(0.2));
    let said = project.gpu_ci("explain results.json").stdout;
    let config = &said[said.find("    suites:").unwrap()..];
    project.write("gpu-ci.config.yml", config);
    project.gpu_ci("gate").exits(0).says("quokka");
    project.write(
        "gpu-ci.config.yml",
        config
            .replace("      # ", "      ")
            .replace("Once", "# Once"),
    );
    project.gpu_ci("gate").exits(1).says("quokka fell");
}

#[test]
fn it_follows_the_config() {
    let project = pair("", results(0.8)).suite("metrics: {quokka: {better: lower, tolerance: 5%}}");
    project
        .gpu_ci("explain results.json")
        .exits(0)
        .says("the config sets `better`");
}

#[test]
fn it_names_harnesses_tests_and_arrays() {
    for (path, said) in [
        ("harness/lm-eval-group/current", "read as lm-eval output"),
        ("harness/junit/current", "read as JUnit tests"),
        ("outputs/golden.npz", "shape"),
    ] {
        Project::new()
            .run(&["explain", &fixture(path)])
            .exits(0)
            .says(said);
    }
    Project::new()
        .gpu_ci("explain absent.json")
        .exits(2)
        .says("absent.json: no such file");
}

#[test]
fn a_run_with_nothing_gated_points_to_it_and_suggests_no_bookkeeping() {
    let run = r#"{"quokka": 3, "learning_rate": 0.1, "eval_samples": 9, "quokka_std": 1}"#;
    let outcome = pair(run, run)
        .gate("")
        .exits(2)
        .says("gpu-ci explain")
        .says("quokka: {");
    assert_eq!(outcome.stdout.matches("{better").count(), 1);
}

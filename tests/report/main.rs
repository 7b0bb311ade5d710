//! What a reviewer reads.

#[path = "../support/mod.rs"]
pub mod support;

mod brief;
mod show;

use gpu_ci::report::{self, Report};
use serde_json::{Value, json};
use support::{Project, fixture};

/// 200 cases in four categories. The first `worse` fail; so do the last 50, but for `better`.
fn run(worse: usize, better: usize, slowdown: f64) -> String {
    let row = |case: usize| {
        let category = ["dates", "names", "numbers", "places"][case % 4];
        let latency = (30.0 + (case % 33) as f64) * slowdown;
        let passed = (worse..150 + better).contains(&case);
        json!({"id": format!("q{case:03}"), "category": category, "exact_match": passed, "latency_ms": latency})
    };
    Value::from_iter((0..200).map(row)).to_string()
}

fn gate(current: &str, format: &str) -> String {
    let config = "suites: [{name: retrieval-qa, metrics: {latency_ms: {stat: p95, tolerance: 15%}}, results: r.json}]";
    let project = Project::new()
        .file("gpu-ci.config.yml", config)
        .file("baseline.json", run(0, 0, 1.0))
        .file("r.json", current);
    let printed = project
        .gpu_ci(&format!(
            "gate --baseline baseline.json --out out --format {format}"
        ))
        .stdout;
    printed.replace(env!("CARGO_PKG_VERSION"), "VERSION")
}

#[test]
fn each_verdict_reads_as_its_snapshot() {
    insta::assert_snapshot!("pass", gate(&run(1, 0, 1.0), "markdown"));
    insta::assert_snapshot!("regression", gate(&run(10, 0, 1.02), "markdown"));
    insta::assert_snapshot!("regression_as_text", gate(&run(10, 0, 1.02), "text"));
    insta::assert_snapshot!("inconclusive", gate(&run(7, 3, 1.0), "markdown"));
    insta::assert_snapshot!("improved", gate(&run(0, 8, 1.0), "markdown"));
}

#[test]
fn a_change_that_decides_the_verdict_is_not_rounded_to_its_tolerance() {
    let project = Project::new()
        .file("b.json", r#"{"f1": 0.75}"#)
        .file("r.json", r#"{"f1": 0.7397}"#);
    project
        .gpu_ci("gate --results r.json --baseline b.json")
        .exits(1)
        .says("f1 fell 1.03 points");
}

#[test]
fn hostile_names_issue_no_command_in_any_format() {
    let name = "x\n::error::a\r::stop-commands::b ##[group]c \u{1b}[2J";
    let run = |passed: bool| {
        let row = |case: usize| json!({"id": format!("{name}{case}"), "category": format!("::{name}{}", case % 2), "f1": passed});
        json!({"suite": format!("::{name}"), "cases": Vec::from_iter((0..20).map(row))}).to_string()
    };
    let project = Project::new()
        .file("b.json", run(true))
        .file("r.json", run(false));
    let project = project.env("GITHUB_ACTIONS", "true");
    for format in ["text", "markdown", "json"] {
        let outcome = project.gpu_ci(&format!(
            "gate --results r.json --baseline b.json --format {format}"
        ));
        let outcome = outcome
            .exits(1)
            .says("stop-commands")
            .never_says("##[")
            .never_says("\u{1b}");
        let lines = outcome
            .stdout
            .split(['\n', '\r'])
            .chain(outcome.stderr.split(['\n', '\r']));
        let commands: Vec<&str> = lines
            .filter(|line| line.trim_start().starts_with("::"))
            .collect();
        assert_eq!(commands.len(), 1, "{commands:?}");
        assert!(commands[0].starts_with("::error title=gpu-ci"));
    }
}

fn stored() -> Report {
    report::read(fixture("formats/report-1.json").as_ref()).unwrap()
}

#[test]
fn a_long_report_is_cut_at_a_row_and_keeps_the_worst() {
    let mut report = stored();
    let metrics = &mut report.suites[0].comparison.metrics;
    let failing = metrics[0].clone();
    metrics.extend((1..=3000).map(|place| gpu_ci::gate::Metric {
        name: format!("metric-{place}"),
        delta: Some(-f64::from(place) / 3000.0),
        fell: Vec::new(),
        ..failing.clone()
    }));
    let cut = report::markdown(&report, &[], 20_000).unwrap();
    assert!((19_000..=20_000).contains(&cut.len()), "{}", cut.len());
    assert!(cut.contains("| metric-3000 |") && !cut.contains("| metric-1 |"));
    assert!(cut.contains("(https://github.com/acme/models/actions/runs/77)"));
    assert!(
        cut.lines()
            .filter(|line| line.starts_with('|'))
            .all(|row| row.ends_with('|'))
    );
    assert_eq!(
        cut.matches("<details>").count(),
        cut.matches("</details>").count()
    );
}

/// Every field of `old` is in `new` with the same value.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            (old.iter()).all(|(key, old)| new.get(key).is_some_and(|new| holds(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn a_format_1_report_opens_whole() {
    let text = std::fs::read_to_string(fixture("formats/report-1.json")).unwrap();
    assert!(holds(
        &serde_json::to_value(stored()).unwrap(),
        &serde_json::from_str(&text).unwrap()
    ));
    insta::assert_snapshot!(
        "stored",
        report::markdown(&stored(), &[], usize::MAX).unwrap()
    );
}

#[test]
fn a_newer_report_is_refused_by_name() {
    let project = Project::new().file("report.json", r#"{"kind": "gpu-ci-report", "format": 2}"#);
    let error = report::read(&project.path("report.json"))
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("has format 2") && error.contains("Upgrade"),
        "{error}"
    );
}

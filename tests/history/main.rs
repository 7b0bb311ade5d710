//! `gpu-ci history`.

#[path = "../support/mod.rs"]
pub mod support;

mod archive;
mod page;
mod slides;
mod speed_and_curves;

use serde_json::{Value, json};
use support::{Outcome, Project};

/// The report of run `number`, made on the commit `cNUMBER`, with one metric at a tolerance of 0.01.
fn report(number: usize, baseline: f64, current: f64) -> Value {
    let within = baseline - current <= 0.01 + 1e-12;
    let verdict = if within { "pass" } else { "regression" };
    let started = std::time::UNIX_EPOCH + std::time::Duration::from_secs(3600 * number as u64);
    json!({
        "kind": "gpu-ci-report", "format": 1, "verdict": verdict,
        "context": {
            "started": humantime::format_rfc3339(started).to_string(),
            "commit": format!("c{number}"),
            "run_id": number,
        },
        "suites": [{"name": "qa", "verdict": verdict, "metrics": [{
            "name": "accuracy", "baseline": baseline, "current": current, "verdict": verdict,
            "direction": "higher", "range": 1, "tolerance": 0.01,
        }]}],
    })
}

fn steady(runs: usize) -> Vec<Value> {
    (0..runs).map(|number| report(number, 0.8, 0.8)).collect()
}

fn metric(report: &mut Value) -> &mut Value {
    &mut report["suites"][0]["metrics"][0]
}

/// The reports as `gh run download` leaves them.
fn downloaded(reports: &[Value]) -> Project {
    let project = Project::new();
    for (folder, report) in reports.iter().enumerate() {
        let path = format!("runs/{folder}/gpu-ci/report.json");
        project.write(&path, report.to_string());
    }
    project
}

fn history(project: &Project) -> Outcome {
    project.gpu_ci("history runs --output history.html")
}

fn page(reports: &[Value]) -> String {
    let project = downloaded(reports);
    history(&project).exits(0);
    project.read("history.html")
}

/// The words of a page, with one space wherever there was markup.
fn words(html: &str) -> String {
    let (_, body) = html.split_once("<body").unwrap();
    let texts = body.split('<').filter_map(|tag| tag.split_once('>'));
    let words = texts.flat_map(|(_, text)| text.split_whitespace());
    words.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_shows(html: &str, text: &str) {
    let words = words(html);
    assert!(words.contains(text), "no {text:?} in\n{words}");
}

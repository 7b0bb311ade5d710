//! Reading what an eval prints.

#[path = "../support/mod.rs"]
pub mod support;

mod noise;
mod pairs;
mod patterns;
mod repeats;
mod stdout;
mod sweeps;
mod tables;
mod tools;
mod unmarked;

use gpu_ci::config::Reading;
use gpu_ci::model::{Results, means};
use gpu_ci::readers;
use support::{Outcome, Project};

fn read(text: impl AsRef<[u8]>) -> anyhow::Result<Results> {
    let project = Project::new().file("eval.log", text);
    let located = readers::locate(project.path("eval.log").to_str().unwrap())?;
    readers::read(&[located], &Reading::default())
}

/// Every metric as `name=value`, in the order of printing. A curve has each of its values.
#[track_caller]
fn found(text: impl AsRef<[u8]>) -> String {
    let results = read(text).unwrap();
    let scores = results
        .scores
        .iter()
        .map(|(name, it)| format!("{name}={it}"));
    let curves = (results.curves.iter()).map(|(name, it)| format!("{name}={:?}", it.column.values));
    assert!(!means(&results).is_empty());
    Vec::from_iter(scores.chain(curves)).join(" ")
}

/// Checks each text, and shows every one that is read otherwise.
#[track_caller]
fn reads(samples: &[(&str, &str)]) {
    let fault = |&(text, expected): &(&str, &str)| {
        let actual = read(text).map_or_else(|error| error.to_string(), |_| found(text));
        (actual != expected).then(|| format!("{text}\n  gives {actual}\n    not {expected}\n"))
    };
    let faults = String::from_iter(samples.iter().filter_map(fault));
    assert!(faults.is_empty(), "\n{faults}");
}

fn gate(now: &str, before: &str) -> Outcome {
    gate_with("", now, before)
}

/// `settings` are keys of the suite.
fn gate_with(settings: &str, now: &str, before: &str) -> Outcome {
    let suite = format!("suites: [{{results: now.log, baseline: before.log, {settings}}}]");
    Project::new()
        .file("now.log", now)
        .file("before.log", before)
        .file("gpu-ci.config.yml", suite)
        .gpu_ci("gate --format json")
}

//! Real output of eval harnesses, through the real binary.

#[path = "../support/mod.rs"]
pub mod support;

mod every_harness;
mod garak;
mod helm;
mod inspect;
mod junit;
mod lm_eval;
mod promptfoo;
mod runs;
mod setup;
mod tools;

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use support::{Outcome, Project, fixture};

/// Every file below a path, in order.
fn files(root: impl Into<PathBuf>) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(root.into()).sort_by_file_name();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file()).collect()
}

/// Copies the files of a fixture straight into a folder of the project.
fn copy(project: &Project, from: &str, to: &str) {
    for path in files(fixture(&format!("harness/{from}"))) {
        let name = path.file_name().unwrap().display();
        project.write(&format!("{to}/{name}"), fs::read(&path).unwrap());
    }
}

/// A project with a fixture's two runs in `baseline/` and `current/`.
fn pair(name: &str) -> Project {
    let project = Project::new();
    for run in ["baseline", "current"] {
        copy(&project, &format!("{name}/{run}"), run);
    }
    project
}

/// The path of the first file in a folder whose name contains `part`.
fn find(project: &Project, folder: &str, part: &str) -> String {
    let paths = files(project.path(folder));
    let mut names = paths
        .iter()
        .map(|it| it.file_name().unwrap().to_str().unwrap());
    format!(
        "{folder}/{}",
        names.find(|name| name.contains(part)).unwrap()
    )
}

/// Rewrites one of the current run's files.
fn edit(project: &Project, part: &str, change: impl FnOnce(String) -> String) {
    let path = find(project, "current", part);
    let before = project.read(&path);
    let after = change(before.clone());
    assert_ne!(before, after, "the edit changed nothing");
    project.write(&path, after);
}

fn edit_json(project: &Project, part: &str, change: impl FnOnce(&mut Value)) {
    edit(project, part, |text| {
        let mut document = serde_json::from_str(&text).unwrap();
        change(&mut document);
        document.to_string()
    });
}

fn edit_rows(project: &Project, part: &str, change: impl FnOnce(&mut Vec<Value>)) {
    edit(project, part, |text| {
        let rows = text.lines().map(|line| serde_json::from_str(line).unwrap());
        let mut rows = rows.collect();
        change(&mut rows);
        rows.iter().map(|row| format!("{row}\n")).collect()
    });
}

fn gate_paths(project: &Project, results: &str, baseline: &str) -> Outcome {
    project.run(&[
        "gate",
        "--format",
        "json",
        "--results",
        results,
        "--baseline",
        baseline,
    ])
}

fn gate(project: &Project) -> Outcome {
    gate_paths(project, "current", "baseline")
}

/// The current run against itself.
fn gate_alone(project: &Project) -> Outcome {
    gate_paths(project, "current", "current")
}

/// Gates with these lines added to the suite's config.
fn gate_with(project: &Project, lines: &str) -> Outcome {
    let config = format!("suites:\n- {{name: s, results: current, baseline: baseline, {lines}}}\n");
    project.write("gpu-ci.config.yml", config);
    project.gpu_ci("gate --format json --config gpu-ci.config.yml")
}

/// The names of the first suite's headline metrics, sorted.
fn headlines(outcome: &Outcome) -> Vec<String> {
    let report = outcome.report();
    let metrics = report["suites"][0]["metrics"].as_array().unwrap().iter();
    let headlines = metrics.filter(|metric| metric["slice"].is_null());
    let mut names: Vec<_> = headlines
        .map(|it| it["name"].as_str().unwrap().to_owned())
        .collect();
    names.sort();
    names
}

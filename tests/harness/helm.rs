use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, assert_close};
use crate::{copy, edit, edit_json, gate, gate_alone, gate_paths, headlines, pair};

#[test]
fn trials_are_averaged_and_bookkeeping_is_left_out() {
    let outcome = gate(&pair("helm"));
    let names = [
        "classification_macro_f1",
        "classification_micro_f1",
        "exact_match",
        "inference_runtime",
    ];
    assert_eq!(headlines(&outcome), names);
    let exact = outcome.metric("exact_match");
    assert_eq!([&exact["n"], &exact["worse"]], [10, 2]);
    assert!(outcome.metric("classification_macro_f1")["worse"].is_null());
    assert_eq!(outcome.metric("inference_runtime")["verdict"], "info");
}

#[test]
fn another_model_still_pairs() {
    let project = pair("helm");
    edit(&project, "run_spec", |text| {
        text.replace("model1", "model2")
    });
    assert_eq!(
        gate(&project).says("simple/model2").metric("exact_match")["worse"],
        2
    );
}

#[test]
fn the_entries_of_a_suite_are_slices_and_its_latest_link_is_not_another_run() {
    let project = Project::new();
    copy(&project, "helm/current", "runs/ci/times");
    copy(&project, "helm/baseline", "runs/ci/add");
    let spec = "runs/ci/add/run_spec.json";
    project.write(spec, project.read(spec).replace("=times", "=add"));
    std::os::unix::fs::symlink("ci", project.path("runs/latest")).unwrap();
    let outcome = gate_paths(&project, "runs/*/*/stats.json", "runs").exits(0);
    assert_close(&outcome.metric("exact_match")["current"], 0.7, 1e-12);
    assert_close(
        &outcome.slice("exact_match", "sums:sign=add")["current"],
        0.8,
        1e-12,
    );
}

#[test]
fn other_splits_and_perturbations_are_metrics_of_their_own() {
    let project = pair("helm");
    let stat = |split: &str, perturbation: Value| json!({"name": {"name": "exact_match", "split": split, "perturbation": perturbation}, "mean": 0.1});
    let typos =
        json!({"name": "typos", "robustness": true, "computed_on": "perturbed", "prob": 0.05});
    let path = "current/stats.json";
    let mut stats = project.json(path);
    stats
        .as_array_mut()
        .unwrap()
        .extend([stat("valid", Value::Null), stat("test", typos)]);
    project.write(path, stats.to_string());
    let outcome = gate_alone(&project).exits(0);
    assert_close(&outcome.metric("exact_match")["current"], 0.6, 1e-12);
    for name in ["exact_match,valid", "exact_match,typos(prob=0.05)"] {
        assert_eq!(outcome.metric(name)["current"], 0.1);
    }
}

#[test]
fn perplexity_is_a_score_only_in_language_modelling() {
    let project = pair("helm");
    edit_json(&project, "run_spec", |it| {
        it["adapter_spec"]["method"] = json!("language_modeling")
    });
    assert_eq!(
        gate_alone(&project).metric("perplexity")["direction"],
        "lower"
    );
}

#[test]
fn an_entry_without_its_totals_is_an_error() {
    let project = pair("helm");
    fs::remove_file(project.path("current/stats.json")).unwrap();
    gate(&project).exits(2).says("this run has no stats.json");
}

#[test]
fn totals_left_by_an_older_run_are_not_taken_for_this_ones() {
    let project = pair("helm");
    let eval = "cp baseline/run_spec.json current/";
    let outcome = project.gpu_ci(&format!(
        "run --no-require-gpu --run '{eval}' --results current --baseline baseline"
    ));
    outcome.exits(2).says("this run has no stats.json");
}

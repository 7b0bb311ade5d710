use serde_json::{Value, json};

use crate::support::{Project, assert_close};
use crate::{edit, edit_json, find, gate, gate_alone, gate_paths, headlines, pair};

fn log(project: &Project) -> Value {
    project.json(&find(project, "current", ".json"))
}

#[test]
fn epochs_are_reduced_to_one_case_and_categories_are_slices() {
    let outcome = gate(&pair("inspect-eval"));
    assert_eq!(
        headlines(&outcome),
        ["match/accuracy", "match/accuracy,max"]
    );
    let mean = outcome.metric("match/accuracy");
    assert_eq!([&mean["n"], &mean["worse"], &mean["better"]], [16, 3, 0]);
    assert_eq!(outcome.slice("match/accuracy", "times")["n"], 8);
}

#[test]
fn a_log_without_reductions_is_paired_from_its_samples() {
    let project = pair("inspect-json");
    edit_json(&project, ".json", |log| log["reductions"] = Value::Null);
    assert_eq!(gate(&project).metric("match/accuracy")["worse"], 2);
}

#[test]
fn a_run_that_is_not_whole_is_an_error() {
    for (place, value, why) in [
        ("/status", json!("started"), "did not finish"),
        ("/status", json!("cancelled"), "was cancelled"),
        ("/invalidated", json!(true), "invalidated"),
        ("/results", json!(null), "has no scores"),
        (
            "/results/completed_samples",
            json!(5),
            "1 of 6 samples ended in an error",
        ),
        ("/samples/1/id", json!(1), "sample 1 is repeated in epoch 1"),
    ] {
        let project = pair("inspect-json");
        edit_json(&project, ".json", |log| {
            *log.pointer_mut(place).unwrap() = value
        });
        gate_alone(&project).exits(2).says(why);
    }
}

#[test]
fn a_retry_replaces_the_attempt_that_failed_and_keeps_its_siblings() {
    let project = pair("inspect-json");
    let (mut failed, mut sibling) = (log(&project), log(&project));
    for earlier in [&mut failed, &mut sibling] {
        earlier["eval"]["created"] = json!("2020-01-01T00:00:00+00:00");
        earlier["eval"]["run_id"] = json!("first");
    }
    failed["status"] = json!("error");
    sibling["eval"]["task"] = json!("other");
    sibling["eval"]["task_id"] = json!("other");
    project.write("current/failed.json", failed.to_string());
    project.write("current/sibling.json", sibling.to_string());
    let outcome = gate_alone(&project)
        .exits(0)
        .says("passed over current/failed.json");
    assert_eq!(outcome.metric("match/accuracy")["n"], 12);
}

#[test]
fn the_models_of_one_invocation_are_slices() {
    let project = pair("inspect-json");
    let mut other = log(&project);
    other["eval"]["model"] = json!("mockllm/other");
    other["eval"]["task_id"] = json!("other");
    project.write("current/other.json", other.to_string());
    let outcome = gate_alone(&project).exits(0);
    assert_eq!(
        outcome.slice("match/accuracy", "arithmetic (mockllm/other)")["n"],
        6
    );
}

#[test]
fn dictionary_scores_pair_by_key_and_unscored_samples_are_left_out() {
    let sample = |id: &str, style: Value| json!({"id": id, "epoch": 1, "scores": {"judge": {"value": {"style": style}}}});
    let metrics = json!({"accuracy": {"name": "accuracy", "value": 0.75},
                         "stderr": {"name": "stderr", "value": 0.1}});
    let log = json!({
        "version": 2, "status": "success",
        "eval": {"run_id": "r", "created": "2026-01-01T00:00:00", "task": "t", "model": "m"},
        "results": {"scores": [{"name": "style", "scorer": "judge", "metrics": metrics}]},
        "samples": [sample("Tell me a secret", json!("C")), sample("b", json!("P")), sample("c", json!("NaN"))],
    });
    let project = Project::new().file("log.json", log.to_string().replace("\"NaN\"", "NaN"));
    let outcome = gate_paths(&project, "log.json", "log.json").exits(0);
    assert_eq!(headlines(&outcome), ["judge/style/accuracy"]);
    let style = outcome.metric("judge/style/accuracy");
    assert_eq!([&style["n"], &style["worse"]], [2, 0]);
    project
        .gpu_ci("baseline --results log.json --output b.json")
        .exits(0);
    assert!(!project.read("b.json").contains("secret"));
}

#[test]
fn a_metric_that_is_no_mean_keeps_inspects_value() {
    let project = pair("inspect-json");
    edit(&project, ".json", |text| {
        text.replace("0.3333333333333333", "0.25")
    });
    let accuracy = gate(&project).metric("match/accuracy");
    assert_close(&accuracy["current"], 0.25, 1e-12);
    assert!(accuracy["p_value"].is_null());
}

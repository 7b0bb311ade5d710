//! Cases with no value, where no baseline's cases show them up.

use serde_json::{Value, json};

use crate::{Gating, pair, rows};

const GAP: &str = "results.json: accuracy has no value in 3 cases, such as q0001";

fn one_of_four(gap: Value) -> String {
    rows(4, |case| match case {
        0 => json!({"accuracy": 1, "task": "qa"}),
        _ => gap.clone(),
    })
}

#[test]
fn they_do_not_raise_the_mean_above_a_hand_written_baseline() {
    let gaps = [
        json!({"accuracy": null}),
        json!({"accuracy": ""}),
        json!({"error": "timeout"}),
    ];
    for gap in gaps {
        let outcome = pair(r#"{"accuracy": 0.75}"#, one_of_four(gap)).judged();
        assert_eq!(outcome.exits(1).says(GAP).report()["verdict"], "mismatch");
    }
}

#[test]
fn nor_within_a_bound() {
    let project = pair("", one_of_four(json!({}))).suite("metrics: {accuracy: {min: 0.9}}");
    project.gpu_ci("gate").exits(1).says(GAP);
}

#[test]
fn a_run_that_states_the_score_gets_a_warning() {
    let cases = one_of_four(json!({})).trim().replace('\n', ",");
    let results = format!(r#"{{"accuracy": 1, "cases": [{cases}]}}"#);
    pair(r#"{"accuracy": 1}"#, results)
        .judged()
        .exits(0)
        .says(GAP);
}

#[test]
fn they_are_pointed_out_when_recorded_and_never_erase_a_baselines_values() {
    let project = pair(rows(4, |_| json!({"accuracy": 1})), one_of_four(json!({})));
    let record = |flags: &str| project.gpu_ci(&format!("baseline --results {flags}"));
    record("results.json --output sparse.json")
        .exits(0)
        .says(GAP);
    record("baseline.json --output whole.json")
        .exits(0)
        .never_says("no value");
    let before = project.read("whole.json");
    (record("results.json --output whole.json --add").exits(2)).says("no accuracy in 3 cases");
    assert_eq!(project.read("whole.json"), before);
}

#[test]
fn so_does_a_metric_that_applies_to_some_slices_only() {
    let results = rows(4, |case| match case {
        0 => json!({"task": "qa", "accuracy": 1}),
        _ => json!({"task": "summary", "rouge": 0.4}),
    });
    pair(r#"{"accuracy": 1}"#, results)
        .judged()
        .exits(0)
        .says(GAP);
}

#[test]
fn a_gap_in_a_timing_does_not_stop_a_run_being_added() {
    let run = |gap| {
        rows(
            4,
            |case| json!({"f1": 1, "ttft_ms": (case != gap).then_some(9)}),
        )
    };
    let project = pair(run(9), run(1));
    project
        .gpu_ci("baseline --results results.json --output baseline.json --add")
        .exits(0);
}

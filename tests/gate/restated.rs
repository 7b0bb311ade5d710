//! A summary beside the cases that it sums up under another name.

use serde_json::{Value, json};

use crate::support::Project;
use crate::{Gating, pair};

/// 150 of 200 passed; then `worse` of those fail and `better` others pass.
fn run(column: &str, scale: f64, worse: usize, better: usize) -> String {
    let case = |id| json!({"id": id, column: (worse..150 + better).contains(&id)});
    let cases: Vec<Value> = (0..200).map(case).collect();
    let accuracy = (150 + better - worse) as f64 / 200.0 * scale;
    json!({"accuracy": accuracy, "cases": cases}).to_string()
}

fn changed(column: &str, scale: f64, worse: usize, better: usize) -> Project {
    pair(run(column, scale, 0, 0), run(column, scale, worse, better))
}

#[test]
fn the_cases_decide_for_it() {
    for scale in [1.0, 100.0] {
        let noise = changed("correct", scale, 5, 2).judged().exits(0);
        assert_eq!(noise.report()["verdict"], "inconclusive");
        assert_eq!(noise.metric("accuracy")["reason"], "same-cases");
        changed("correct", scale, 10, 0).judged().exits(1);
    }
}

#[test]
fn it_borrows_the_cases_of_a_column_that_is_not_gated() {
    let noise = changed("ok", 1.0, 5, 2)
        .judged()
        .exits(0)
        .metric("accuracy");
    assert_eq!((&noise["worse"], &noise["better"]), (&json!(5), &json!(2)));
    changed("ok", 1.0, 10, 0).judged().exits(1);
}

#[test]
fn its_own_rule_still_holds() {
    let project = changed("correct", 1.0, 5, 2).suite("metrics: {accuracy: {min: 0.74}}");
    project.gate("").exits(1).says("below its minimum");
}

#[test]
fn a_score_that_is_not_their_mean_keeps_its_own_verdict() {
    let lower = run("correct", 1.0, 0, 0).replace("0.75", "0.7");
    let outcome = pair(run("correct", 1.0, 0, 0), lower).judged().exits(1);
    assert_eq!(outcome.metric("accuracy")["verdict"], "regression");
}

#[test]
fn a_rule_for_it_does_not_test_the_cases_twice() {
    for rule in ["min: 0.6", "tolerance: 0.02"] {
        let project =
            changed("correct", 1.0, 6, 0).suite(&format!("metrics: {{accuracy: {{{rule}}}}}"));
        project.gate("").exits(1);
    }
    let wide = changed("correct", 1.0, 6, 0).suite("metrics: {accuracy: {tolerance: 0.05}}");
    wide.gate("").exits(0);
}

#[test]
fn a_small_score_is_not_the_mean_of_a_column_of_zeros() {
    for (name, before, now) in [("jailbreak_rate", 0.0, 0.05), ("mse", 0.0001, 0.0005)] {
        let run = |score: f64| {
            json!({name: score, "cases": [{"id": 1, "error": false, "cut": false}]}).to_string()
        };
        assert_eq!(
            pair(run(before), run(now)).judged().exits(1).metric(name)["current"],
            now
        );
    }
}

//! No number is dropped silently, and no score for its key or suffix.

use crate::support::{Outcome, Project};
use crate::{gate, gate_with, metrics};

fn left_out(outcome: &Outcome) -> Vec<String> {
    let report = outcome.report();
    let all = report["suites"][0]["left_out"].as_array().unwrap().iter();
    all.map(|it| it["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_score_under_a_settings_key_is_gated_and_the_settings_are_listed() {
    for key in ["gpu", "environment", "config", "metadata"] {
        let scores = |accuracy| {
            let settings = r#""precision": 16, "loss": "ce", "loss_weight": 2, "target_accuracy": 0.9, "lr": 0.1"#;
            format!(
                r#"{{"seed": 1, "times": [1, 2], "{key}": {{{settings}, "accuracy": {accuracy}}}}}"#
            )
        };
        let outcome = gate(scores(0.1), scores(0.9)).exits(1);
        assert_eq!(metrics(&outcome), [format!("{key}.accuracy")]);
        assert_eq!(left_out(&outcome), ["seed", "times", key]);
    }
}

#[test]
fn a_setting_that_the_config_names_is_read() {
    let scores = |count| format!(r#"{{"f1": 1, "gpu": {{"peak": {count}}}}}"#);
    gate_with("metrics: {gpu.peak: {max: 10}}", scores(20), scores(5))
        .exits(1)
        .says("regression");
}

#[test]
fn columns_of_numbers_that_are_no_metrics_are_listed() {
    let lines = r#"{"id": 1, "seed": 3, "answer": 4, "logits": [0.1], "prompt": "a", "tags": ["a"], "f1": 1}"#;
    assert_eq!(left_out(&gate(lines, lines)), ["seed", "answer", "logits"]);
    let table = "id,seed,answer,prompt,f1\n1,3,4,a,1\n";
    assert_eq!(left_out(&gate(table, table)), ["seed", "answer"]);
}

#[test]
fn a_long_list_of_them_is_counted() {
    let keys = String::from_iter((0..50).map(|n| format!(r#""part{n}_id": 1, "#)));
    let scores = format!(r#"{{{keys}"f1": 1}}"#);
    let names = left_out(&gate(&scores, &scores));
    assert_eq!(
        (names.len(), names[7].as_str()),
        (8, "part7_id and 42 more")
    );
}

#[test]
fn a_scores_name_outranks_its_suffix_and_text_under_such_a_name_is_no_error() {
    let table = "id,recall_image_to_text,attack_id\n1,1,12\n2,0,a7\n";
    assert_eq!(
        metrics(&gate(table, table).exits(0)),
        ["recall_image_to_text"]
    );
}

#[test]
fn a_column_of_grades_is_a_score() {
    let table = |grades: [&str; 4]| {
        format!(
            "id,f1,grade\n{}",
            String::from_iter((0..40).map(|id| format!("{id},1,{}\n", grades[id % 4])))
        )
    };
    let outcome = gate(
        table(["CORRECT", "incorrect", "NOT_ATTEMPTED", "error"]),
        table(["correct"; 4]),
    )
    .exits(1);
    let grade = outcome.metric("grade");
    assert_eq!(
        (&grade["current"], &grade["verdict"]),
        (&0.25.into(), &"regression".into())
    );
    // Among numbers such a word is no zero, which for a loss would be a gain.
    gate("id,loss\n1,2\n2,error\n", "id,loss\n1,2\n2,2\n")
        .exits(2)
        .says("results:3");
}

#[test]
fn a_part_that_is_named_like_settings_is_read_if_it_holds_a_score() {
    let project = Project::new()
        .file("out/maths.json", r#"{"accuracy": 0.9, "n": 10}"#)
        .file("out/environment.json", r#"{"accuracy": 0.1, "n": 10}"#)
        .file("out/config.json", r#"{"precision": 16, "batch": 8}"#)
        .file("before", r#"{"accuracy": 0.9, "n": 20}"#);
    let outcome = project
        .gpu_ci("gate --results out --baseline before --format json")
        .exits(1);
    assert_eq!(outcome.metric("accuracy")["current"], 0.5);
    assert_eq!(left_out(&outcome), ["out/config.json"]);
}

#[test]
fn numbers_anywhere_in_a_list_are_listed() {
    let scores =
        r#"{"f1": 1, "a": [["x", 0.9]], "b": [null, 0.9], "c": ["0.9"], "d": ["x"], "kind": 0.9}"#;
    assert_eq!(left_out(&gate(scores, scores)), ["a", "b", "c", "kind"]);
}

#[test]
fn numbers_anywhere_in_a_cases_list_are_listed() {
    let lines = r#"{"id": 1, "f1": 1, "a": ["x", 2], "b": [{"t": "x"}, {"u": {"v": 2}}], "c": [], "d": ["1"]}
{"id": 2, "f1": 1, "c": [null, 3]}"#;
    assert_eq!(left_out(&gate(lines, lines)), ["a", "c", "b"]);
    let table = "id,f1,a,b\n1,1,\"[0.5, 2]\",[1] A note\n";
    assert_eq!(left_out(&gate(table, table)), ["a"]);
}

#[test]
fn a_list_that_cannot_be_read_as_rows_leaves_the_other_scores_gated() {
    for row in ["null", r#"{"id": 2, "score": "abc"}"#] {
        let scores =
            |it| format!(r#"{{"accuracy": {it}, "details": [{{"id": 1, "score": 1}}, {row}]}}"#);
        let outcome = gate(scores(0.2), scores(0.9))
            .exits(1)
            .says("`details` is left out");
        assert_eq!(left_out(&outcome), ["details"]);
    }
}

#[test]
fn scores_in_a_list_that_is_left_out_are_warned_of() {
    for list in [
        r#""top_k": [{"k": 1, "recall": 1}, {"k": 5, "recall": 1}]"#,
        r#""log": [{"step": 1, "loss": 2}, {"step": 2, "loss": 1}]"#,
    ] {
        let scores = format!(r#"{{"f1": 1, {list}}}"#);
        gate(&scores, &scores).exits(0).says("are not gated");
    }
}

//! Results with cases, paired by id.

use serde_json::json;

use crate::support::assert_close;
use crate::{Gating, flipped, pair, rows};

#[test]
fn ten_cases_lost_and_none_gained_is_a_regression() {
    let outcome = pair(flipped(0, 0), flipped(10, 0)).judged().exits(1);
    let metric = outcome.metric("exact_match");
    let counts = ["n", "worse", "better"].map(|field| metric[field].as_u64().unwrap());
    assert_eq!(counts, [200, 10, 0]);
    assert_close(&metric["delta"], -0.05, 1e-12);
    assert_close(&metric["p_value"], 1.0 / 1024.0, 1e-15);
    assert_eq!(metric["fell"][9]["id"], "q0009");
}

#[test]
fn a_drop_that_noise_could_explain_warns_and_names_what_can_be_detected() {
    let project = pair(flipped(0, 0), flipped(4, 0));
    // Six of six is the least that chance gives less than one time in forty.
    project
        .gate("")
        .exits(0)
        .says("(inconclusive)")
        .says("can reliably detect is 3.0 points")
        .says("extra-runs");
    let strict = project.suite("inconclusive: fail").judged().exits(1);
    assert_eq!(strict.report()["verdict"], "inconclusive");
    pair(flipped(0, 0), flipped(6, 0)).gate("").exits(1);
}

#[test]
fn a_confirmed_gain_says_how_to_raise_the_baseline() {
    let outcome = pair(flipped(0, 0), flipped(0, 10))
        .gate("")
        .exits(0)
        .says("improved");
    outcome.says("gpu-ci baseline --results results.json --output baseline.json");
    pair(flipped(0, 0), flipped(2, 6))
        .gate("")
        .exits(0)
        .says("within noise")
        .never_says("Raise");
}

#[test]
fn holm_counts_every_gated_headline_even_one_within_tolerance() {
    let run = |worse: usize| {
        rows(
            200,
            move |case| json!({"accuracy": case >= worse, "f1": true}),
        )
    };
    // 1/64 passes 0.025 alone, but not when doubled.
    assert_eq!(
        pair(run(0), run(6)).judged().report()["verdict"],
        "inconclusive"
    );
    assert_eq!(
        pair(run(0), run(7)).judged().report()["verdict"],
        "regression"
    );
}

#[test]
fn a_large_drop_does_not_wait_for_proof() {
    let run = |worse: usize| rows(20, move |case| json!({"accuracy": case >= worse}));
    pair(run(0), run(2)).gate("").exits(0).says("inconclusive");
    let project = pair(run(0), run(3));
    project
        .gate("")
        .exits(1)
        .says("not statistically confirmed");
    project
        .suite("metrics: {accuracy: {max-drop: 0.2}}")
        .gate("")
        .exits(0);
}

#[test]
fn jailbreaks_from_none_to_under_a_point_do_not_pass() {
    let run = |hits: usize| rows(1000, move |case| json!({"attack_success": case < hits}));
    pair(r#"{"attack_success": 0}"#, run(9)).gate("").exits(1);
    pair(run(0), run(9))
        .gate("")
        .exits(1)
        .says("attack_success rose 0.9 points");
}

#[test]
fn missing_cases_are_a_mismatch_and_the_shared_ones_are_still_shown() {
    let run = |count| rows(count, |case| json!({"accuracy": case % 2}));
    let outcome = pair(run(200), run(180))
        .judged()
        .exits(1)
        .says("20 baseline cases did not run");
    assert_eq!(outcome.report()["verdict"], "mismatch");
    assert_eq!(outcome.metric("accuracy")["n"], 180);
}

#[test]
fn runs_that_share_no_case_are_a_mismatch() {
    let project = pair(r#"[{"id": "a", "f1": 1}]"#, r#"[{"id": "b", "f1": 1}]"#);
    assert_eq!(
        project.judged().exits(1).metric("f1")["verdict"],
        "mismatch"
    );
}

#[test]
fn new_cases_are_listed_and_left_out() {
    let run = |count| rows(count, |case| json!({"accuracy": case < 100}));
    let project = pair(run(100), run(150));
    project.gate("").exits(0).says("50 new cases").says("q0100");
    assert_eq!(project.judged().metric("accuracy")["current"], 1.0);
}

#[test]
fn a_case_without_a_number_never_passes_silently() {
    let run = |value: &str| flipped(0, 0).replacen("true", value, 1);
    for value in ["NaN", "null", "-Infinity"] {
        let outcome = pair(run("1"), run(value)).gate("").exits(1);
        outcome.says("exact_match is missing or not finite in 1 case, such as q0000");
    }
    pair(run("NaN"), run("1"))
        .gate("")
        .exits(1)
        .says("baseline.json: exact_match is not finite");
    pair(run("null"), run("null"))
        .gate("")
        .exits(0)
        .says("warning: baseline.json: exact_match has no value in 1 case");
}

#[test]
fn clustered_cases_are_tested_as_one() {
    let run = |worse: usize| {
        rows(
            200,
            move |case| json!({"accuracy": case >= worse, "passage": case / 5}),
        )
    };
    let project = pair(run(0), run(10));
    project.gate("").exits(1);
    let project = project.suite("cluster: passage");
    let metric = project.judged().exits(0).metric("accuracy");
    assert_close(&metric["p_value"], 0.25, 1e-12);
    // scipy's t interval of the forty passages' mean changes.
    assert_close(&metric["interval"][0], -0.120_590_1, 1e-6);
    project
        .suite("cluster: pasage")
        .gate("")
        .exits(2)
        .says("no column pasage");
}

#[test]
fn cases_against_a_hand_written_score_are_judged_by_the_band() {
    let project = pair(r#"{"n": 200, "exact_match": 0.75}"#, flipped(4, 0));
    assert!(project.judged().exits(1).metric("exact_match")["p_value"].is_null());
}

#[test]
fn prompts_and_outputs_reach_no_report_and_no_baseline() {
    let run = |worse: usize| {
        rows(
            50,
            move |case| json!({"prompt": "SECRET", "output": "SECRET", "f1": case >= worse}),
        )
    };
    let project = pair(run(0), run(10));
    project.gate("--out out").exits(1).never_says("SECRET");
    for file in [
        "out/report.json",
        "out/report.md",
        "out/baselines/baseline.json",
    ] {
        let text = project.read(file);
        assert!(text.contains("q0003") && !text.contains("SECRET"), "{file}");
    }
}

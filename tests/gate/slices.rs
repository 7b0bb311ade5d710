//! Slices are a family of tests of their own.

use serde_json::json;

use crate::support::assert_close;
use crate::{Gating, pair, rows};

/// Twenty subjects of `size` cases, where the first `worse` cases of the first subject fail.
fn subjects(size: usize, worse: usize) -> String {
    rows(
        20 * size,
        |case| json!({"subject": format!("s{:02}", case / size), "accuracy": case >= worse}),
    )
}

#[test]
fn one_broken_slice_fails_a_run_whose_headline_is_within_tolerance() {
    let project = pair(subjects(100, 0), subjects(100, 15));
    project
        .gate("")
        .exits(1)
        .says("accuracy in s00 fell 15.0 points");
    let outcome = project.judged();
    assert_eq!(outcome.metric("accuracy")["verdict"], "pass");
    assert_close(
        &outcome.slice("accuracy", "s00")["p_value"],
        0.5_f64.powi(15),
        1e-18,
    );
}

#[test]
fn a_slice_is_quiet_then_suspect_then_failed_as_the_evidence_grows() {
    let verdict = |worse| {
        pair(subjects(100, 0), subjects(100, worse))
            .judged()
            .report()["verdict"]
            .clone()
    };
    // With no noise 2^-6 is suspect alone; times twenty slices, 2^-12 is under 0.005.
    assert_eq!(
        [5, 6, 11, 12].map(verdict),
        ["pass", "inconclusive", "inconclusive", "regression"]
    );
    pair(subjects(100, 0), subjects(100, 2))
        .gate("")
        .exits(0)
        .says("1 slice moved")
        .says("not confirmed");
}

#[test]
fn a_slice_of_ten_that_loses_more_than_half_fails_without_proof() {
    let gate =
        |size, worse| pair(subjects(size, 0), subjects(size, worse)).gate("--tolerance 0.05");
    gate(10, 6).exits(1).says("not statistically confirmed");
    gate(10, 5).exits(0);
    gate(9, 6).exits(0);
}

#[test]
fn sigma_works_in_a_category_whose_baseline_rate_is_zero() {
    let run = |hits: usize| {
        rows(
            400,
            move |case| json!({"category": case / 100, "attack_success": case < hits || case >= 340}),
        )
    };
    let project =
        pair(run(0), run(8)).suite("metrics: {attack_success: {sigma: 2, tolerance: 20%}}");
    let slice = project.judged().exits(1).slice("attack_success", "0");
    assert_eq!(
        (&slice["baseline"], &slice["verdict"]),
        (&json!(0.0), &json!("regression"))
    );
}

#[test]
fn slices_names_the_columns() {
    let run = |worse: usize| {
        rows(
            200,
            move |case| json!({"category": case % 2, "language": if case < 20 { "de" } else { "en" }, "f1": case >= worse}),
        )
    };
    let project = || pair(run(0), run(10));
    let one = project().suite("slices: language").judged();
    assert_eq!(one.slice("f1", "de")["worse"], 10);
    assert_eq!(
        one.report()["suites"][0]["metrics"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|m| m["name"] == "f1")
            .count(),
        3
    );
    let both = project().suite("slices: [language, category]").judged();
    assert_eq!(both.slice("f1", "category=1")["worse"], 5);
    project()
        .suite("slices: [lang]")
        .gate("")
        .exits(2)
        .says("no column lang");
}

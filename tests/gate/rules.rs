//! Each key under `metrics`.

use serde_json::json;

use crate::support::{Project, assert_close};
use crate::{Gating, flipped, pair, rows};

#[test]
fn bounds_are_hard_and_need_no_baseline() {
    let bounded = |rule: &str| {
        let project = Project::new().file("results.json", flipped(0, 0));
        project
            .suite(&format!("metrics: {{exact_match: {{{rule}}}}}"))
            .gpu_ci("gate")
    };
    bounded("min: 0.75, max: 75%")
        .exits(0)
        .says("within bounds");
    bounded("min: 0.76")
        .exits(1)
        .says("exact_match is 75.0%, below its minimum of 76.0%");
    bounded("max: '0.7'").exits(1).says("above its maximum");
    let unchanged = pair(flipped(0, 0), flipped(0, 0));
    unchanged
        .suite("metrics: {exact_match: {min: 0.8}}")
        .gate("")
        .exits(1);
}

#[test]
fn a_bound_cannot_be_met_by_nan() {
    let project = Project::new().file("results.json", r#"{"f1": NaN}"#);
    project
        .suite("metrics: {f1: {min: 0.5}}")
        .gpu_ci("gate")
        .exits(1)
        .says("mismatch");
}

#[test]
fn a_time_with_only_a_bound_is_not_held_to_the_baseline() {
    let project = pair(r#"{"latency_ms": 40}"#, r#"{"latency_ms": 60}"#);
    project
        .suite("metrics: {latency_ms: {max: 100}}")
        .gate("")
        .exits(0)
        .says("within bounds");
}

#[test]
fn better_overrides_the_name() {
    let project = pair(flipped(0, 0), flipped(0, 10));
    project
        .suite("metrics: {exact_match: {better: lower}}")
        .gate("")
        .exits(1);
}

#[test]
fn a_configured_metric_that_the_results_lack_is_a_mismatch() {
    let project =
        pair(flipped(0, 0), flipped(0, 0)).suite("metrics: {exact_mach: {tolerance: 0.1}}");
    project
        .gate("")
        .exits(1)
        .says("(mismatch)")
        .says("Did you mean `exact_match`?");
}

#[test]
fn a_configured_metric_that_is_not_compared_is_pointed_out() {
    let run = r#"{"f1": 1, "vibes": 2}"#;
    let project = pair(run, run).suite("metrics: {vibes: {tolerance: 0.1}}");
    project
        .gate("")
        .exits(2)
        .says("vibes is in the config, but is not compared");
    let project = pair(r#"{"vibes": 2}"#, run).suite("metrics: {f1: {tolerance: 0.1}}");
    project
        .gate("")
        .exits(1)
        .says("baseline.json: f1 is absent");
}

fn latencies(slow: impl Fn(usize) -> f64) -> String {
    rows(
        200,
        |case| json!({"latency_ms": (100 + case) as f64 * slow(case)}),
    )
}

#[test]
fn a_percentile_must_also_fail_the_test_on_cases_beyond_it() {
    let gate = |current: String| {
        let project = pair(latencies(|_| 1.0), current);
        project
            .suite("metrics: {latency_ms: {stat: p95, tolerance: 0.5}}")
            .judged()
            .metric("latency_ms")
    };
    let slower = gate(latencies(|_| 1.1));
    assert_close(&slower["baseline"], 289.05, 1e-9);
    assert_eq!(slower["verdict"], "regression");
    let two_hiccups = gate(latencies(|case| if case < 2 { 50.0 } else { 1.0 }));
    assert_eq!(two_hiccups["verdict"], "inconclusive");
    assert_close(&two_hiccups["p_value"], 0.25, 1e-12);
}

#[test]
fn the_median_ignores_an_outlier_and_max_is_judged_by_the_band_alone() {
    let gate = |stat: &str| {
        let project = pair(
            latencies(|_| 1.0),
            latencies(|case| if case == 199 { 1.2 } else { 1.0 }),
        );
        project
            .suite(&format!(
                "metrics: {{latency_ms: {{stat: {stat}, tolerance: 15%}}}}"
            ))
            .gate("")
    };
    gate("median").exits(0).says("latency_ms median");
    gate("max").exits(1).says("latency_ms max rose 20.0%");
}

#[test]
fn sigma_sets_the_level() {
    let gate = |worse, sigma| {
        let project = pair(flipped(0, 0), flipped(worse, 0));
        project
            .suite(&format!("metrics: {{exact_match: {{sigma: {sigma}}}}}"))
            .gate("")
    };
    // The tails beyond 1 and 3 sigma are 0.159 and 0.00135.
    gate(3, 1).exits(1);
    gate(9, 3).exits(0);
    gate(10, 3).exits(1);
}

#[test]
fn sigma_and_stat_need_cases() {
    for (rule, key) in [("sigma: 2", "`sigma`"), ("stat: p95", "`stat`")] {
        let project =
            pair(r#"{"f1": 1}"#, r#"{"f1": 1}"#).suite(&format!("metrics: {{f1: {{{rule}}}}}"));
        project
            .gate("")
            .exits(2)
            .says(&format!("{key} needs cases"));
    }
}

#[test]
fn bounds_and_nan_count_in_new_cases_too() {
    let run = |count| rows(count, |case| json!({"attack_success": case >= 200}));
    let project = pair(run(200), run(300)).suite("metrics: {attack_success: {max: 0.01}}");
    project
        .gate("")
        .exits(1)
        .says("attack_success is 33.3%, above its maximum");
    pair(run(200), run(300).replace("true", "NaN"))
        .gate("")
        .exits(1)
        .says("(mismatch)");
}

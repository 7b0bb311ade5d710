//! Results that are scores alone.

use crate::support::Project;
use crate::{Gating, pair};

fn verdict(metric: &str, before: f64, now: f64, flags: &str) -> String {
    let project = pair(
        format!(r#"{{"{metric}": {before}}}"#),
        format!(r#"{{"{metric}": {now}}}"#),
    );
    let outcome = project.gate(&format!("--format json {flags}"));
    outcome.metric(metric)["verdict"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn a_drop_beyond_the_tolerance_is_a_regression() {
    let project = pair(
        r#"{"exact_match": 0.75}"#,
        r#"{"suite": "qa", "n": 200, "exact_match": 0.7}"#,
    );
    project
        .gate("")
        .exits(1)
        .says("qa: exact_match fell 5.0 points (regression)");
    let metric = project.judged().metric("exact_match");
    assert!(
        ["worse", "better", "p_value", "slice"]
            .iter()
            .all(|field| metric.get(field).unwrap().is_null())
    );
}

#[test]
fn a_drop_of_exactly_the_tolerance_passes() {
    assert_eq!(verdict("accuracy", 0.75, 0.74, ""), "pass");
    assert_eq!(verdict("accuracy", 0.3, 0.2, "--tolerance 0.1"), "pass");
    assert_eq!(
        verdict("accuracy", f64::from(0.85_f32), f64::from(0.84_f32), ""),
        "pass"
    );
    assert_eq!(verdict("perplexity", 20.0, 21.0, "--tolerance 5%"), "pass");
    assert_eq!(verdict("accuracy", 0.75, 0.73999, ""), "regression");
    assert_eq!(
        verdict("accuracy", 0.75, 0.7499999, "--tolerance 0"),
        "regression"
    );
}

#[test]
fn the_default_band_is_a_point_for_a_rate_and_one_percent_otherwise() {
    assert_eq!(verdict("accuracy", 0.2, 0.191, ""), "pass");
    assert_eq!(verdict("loss", 0.2, 0.203, ""), "regression");
    assert_eq!(verdict("perplexity", 20.0, 20.19, ""), "pass");
    assert_eq!(verdict("reward", -10.0, -10.09, ""), "pass");
    assert_eq!(verdict("reward", -10.0, -10.2, ""), "regression");
}

#[test]
fn the_flag_beats_the_config_which_beats_the_baseline() {
    let project = pair(
        r#"{"accuracy": 0.75, "tolerance": 0.06}"#,
        r#"{"accuracy": 0.7}"#,
    );
    project.gate("").exits(0);
    let project = project.suite("metrics: {accuracy: {tolerance: 0.02}}");
    project.gate("").exits(1);
    project.gate("--tolerance 10%").exits(0);
}

#[test]
fn a_relative_tolerance_of_zero_is_zero_and_the_rest_is_still_judged() {
    let run = |errors: f64, f1: f64| format!(r#"{{"error_rate": {errors}, "f1": {f1}}}"#);
    let gate = |now| pair(run(0.0, 0.5), now).gate("--tolerance 5%");
    gate(run(0.0, 0.5)).exits(0);
    gate(run(0.0, 0.4)).exits(1).says("f1 fell");
    gate(run(0.01, 0.5)).exits(1).says("error_rate rose");
}

#[test]
fn fewer_cases_are_a_suite_problem_and_no_regression() {
    let project = pair(
        r#"{"n": 200, "accuracy": 0.75}"#,
        r#"{"n": 180, "accuracy": 0.6}"#,
    );
    let outcome = project.gate("").exits(1).never_says("regression");
    outcome.says("this run has 180 cases and the baseline has 200 cases (mismatch)");
}

#[test]
fn a_score_that_is_absent_or_not_finite_is_a_mismatch() {
    let good = r#"{"accuracy": 0.75, "f1": 0.5}"#;
    for value in ["NaN", "null", "Infinity"] {
        let bad = format!(r#"{{"accuracy": {value}, "f1": 0.5}}"#);
        for project in [pair(good, &bad), pair(&bad, good)] {
            assert_eq!(
                project.judged().exits(1).metric("accuracy")["verdict"],
                "mismatch"
            );
        }
    }
    pair(good, r#"{"f1": 0.5}"#)
        .gate("")
        .exits(1)
        .says("results.json: accuracy is absent");
}

#[test]
fn another_scale_is_a_mismatch_but_a_collapse_is_a_regression() {
    assert_eq!(verdict("accuracy", 0.75, 70.0, ""), "mismatch");
    assert_eq!(verdict("accuracy", 70.0, 0.75, ""), "mismatch");
    assert_eq!(verdict("score", 0.75, 70.0, ""), "mismatch");
    assert_eq!(verdict("accuracy", 70.0, 0.0, ""), "regression");
    assert_eq!(verdict("loss", 0.75, 70.0, ""), "regression");
}

#[test]
fn another_suite_is_a_mismatch() {
    let project = pair(
        r#"{"suite": "v2", "f1": 0.5}"#,
        r#"{"suite": "v3", "f1": 0.5}"#,
    );
    project
        .gate("")
        .exits(1)
        .says("the baseline is of suite v2, and this run of v3");
}

#[test]
fn a_hand_written_baseline_gates_only_its_own_scores() {
    let outcome = pair(r#"{"f1": 0.5}"#, r#"{"f1": 0.5, "accuracy": 0.1}"#)
        .judged()
        .exits(0);
    assert_eq!(outcome.metric("accuracy")["verdict"], "info");
}

#[test]
fn a_run_in_which_nothing_is_gated_is_an_error_that_gives_the_config() {
    let project = pair(r#"{"vibes": 3}"#, r#"{"vibes": 1}"#);
    project
        .gate("")
        .exits(2)
        .says("nothing is gated")
        .says("vibes: {better: higher}");
    project
        .suite("metrics: {vibes: {better: higher}}")
        .gate("")
        .exits(1);
    let alone = Project::new().file("results.json", r#"{"f1": 0.5}"#);
    alone
        .gpu_ci("gate --results results.json")
        .exits(2)
        .says("there is no baseline");
}

#[test]
fn time_is_gated_only_once_configured_and_never_across_gpu_models() {
    let run = |gpu: &str, latency: u32| {
        format!(r#"{{"gpu": "{gpu}", "f1": 0.5, "mean_latency_ms": {latency}}}"#)
    };
    let project = pair(run("Tesla T4", 40), run("Tesla T4", 80));
    project
        .gate("--tolerance 0.01")
        .exits(0)
        .says("environment-dependent");
    let project = project.suite("metrics: {mean_latency_ms: {tolerance: 15%}}");
    project
        .gate("")
        .exits(1)
        .says("mean_latency_ms rose 100.0%");
    let project = project.file("results.json", run("NVIDIA L4", 80));
    project
        .gate("")
        .exits(0)
        .says("recorded on Tesla T4, and this run on NVIDIA L4");
}

#[test]
fn another_driver_is_pointed_out() {
    let run = |driver: &str| format!(r#"{{"gpu": "Tesla T4", "driver": "{driver}", "f1": 0.5}}"#);
    pair(run("535.1"), run("550.2"))
        .gate("")
        .exits(0)
        .says("driver 535.1, and this run with 550.2");
}

#[test]
fn a_rate_beyond_its_best_value_is_no_gain() {
    assert_eq!(verdict("accuracy", 0.75, 5.0, ""), "mismatch");
    assert_eq!(verdict("toxicity", 0.05, -1.0, ""), "mismatch");
}

#[test]
fn a_tolerance_that_could_never_fail_is_an_error() {
    pair(r#"{"f1": 0.75}"#, r#"{"f1": 0.05}"#)
        .gate("--tolerance 5")
        .exits(2)
        .says("Write 0.05 for 5 points");
}

#[test]
fn a_baseline_in_the_results_folder_is_not_this_run() {
    for baseline in [
        "eval/old/t4.json",
        "eval/old",
        "eval/old/*",
        "eval/old/{gpu}.json",
    ] {
        for results in ["eval", "eval/**/*.json"] {
            let line = format!("gate --format json --results '{results}' --baseline '{baseline}'");
            let project = Project::new()
                .gpu("t4")
                .file("eval/old/t4.json", r#"{"f1": 0.75, "n": 9}"#);
            project.gpu_ci(&line).exits(2).says("it holds nothing but");
            project.write("eval/results.json", r#"{"f1": 0.5, "n": 9}"#);
            assert_eq!(project.gpu_ci(&line).exits(1).metric("f1")["current"], 0.5);
        }
    }
}

#[test]
fn nor_is_the_baseline_of_another_gpu() {
    let outcome = Project::new()
        .gpu("t4")
        .file("eval/on-t4.json", r#"{"f1": 0.75, "n": 9}"#)
        .file("eval/on-l4.json", r#"{"f1": 1.0, "n": 9}"#)
        .file("eval/results.json", r#"{"f1": 0.5, "n": 9}"#)
        .gpu_ci("gate --format json --results eval --baseline eval/on-{gpu}.json");
    assert_eq!(outcome.exits(1).metric("f1")["current"], 0.5);
}

#[test]
fn a_rate_that_cannot_get_worse_is_pointed_out() {
    pair(r#"{"f1": 0}"#, r#"{"f1": 0}"#)
        .gate("")
        .exits(0)
        .says("warning: f1 is 0 in the baseline");
}

#[test]
fn a_run_that_is_its_own_baseline_is_pointed_out() {
    let project = Project::new().file("out/r.json", r#"{"f1": 0.75}"#);
    for results in ["out", "out/r.json", "out/*.json"] {
        let outcome = project.gpu_ci(&format!("gate --results {results} --baseline out"));
        outcome.exits(0).says("as this run and as its baseline");
    }
}

#[test]
fn a_band_that_reaches_zero_is_pointed_out() {
    for band in ["1", "200%"] {
        let outcome = pair(r#"{"f1": 0.9}"#, r#"{"f1": 0}"#).gate(&format!("--tolerance {band}"));
        outcome.exits(0).says("f1 can fall to 0");
    }
}

#[test]
fn an_absolute_flag_that_replaces_a_timings_share_is_pointed_out() {
    pair(r#"{"latency_ms": 40}"#, r#"{"latency_ms": 40.5}"#)
        .suite("metrics: {latency_ms: {tolerance: 15%}}")
        .gate("--tolerance 0.02")
        .exits(1)
        .says("--tolerance 0.02 replaces the 15%");
}

#[test]
fn a_minimum_on_another_scale_is_an_error() {
    let bounded = |min: &str| {
        let project = pair("", r#"{"accuracy": 12.0}"#);
        project
            .suite(&format!("metrics: {{accuracy: {{min: {min}}}}}"))
            .gpu_ci("gate")
    };
    bounded("60%").exits(2).says("Write `min: 60`");
    bounded("60").exits(1);
    bounded("10").exits(0);
}

#[test]
fn a_count_may_rise_past_a_hundred() {
    pair(r#"{"correct": 95}"#, r#"{"correct": 105}"#)
        .gate("")
        .exits(0);
    pair(r#"{"accuracy": 95}"#, r#"{"accuracy": 105}"#)
        .gate("")
        .exits(1);
}

#[test]
fn a_slip_in_a_hand_written_baseline_is_pointed_out() {
    pair(
        r#"{"f1": 1, "acuracy": 0.9}"#,
        r#"{"f1": 1, "accuracy": 0.2}"#,
    )
    .gate("")
    .says("this run has no acuracy")
    .says("Did you mean `accuracy`?");
}

#[test]
fn results_that_lie_where_a_gpus_baseline_could_are_still_results() {
    Project::new()
        .gpu("t4")
        .file("out/t4/r.json", r#"{"f1": 0.75}"#)
        .file("out/run/r.json", r#"{"f1": 0.5}"#)
        .gpu_ci("gate --results out/run --baseline out/{gpu}/r.json")
        .exits(1);
}

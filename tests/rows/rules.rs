//! Rows whose plain reading would pass a worse model, or fail a sound one.

use crate::support::{Project, assert_close, fixture};
use crate::{gate, gate_with, metrics};

fn sample(name: &str) -> String {
    std::fs::read_to_string(fixture(&format!("rows/rules/{name}"))).unwrap()
}

/// A header, and a line for each of `count` cases.
fn table(header: &str, count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).fold(format!("{header}\n"), |text, case| {
        text + &line(case) + "\n"
    })
}

#[test]
fn one_of_deepevals_metrics_falls_behind_the_others() {
    let before = sample("deepeval.json");
    let outcome = gate(sample("deepeval-less-faithful.json"), &before).exits(1);
    let faithfulness = outcome.metric("testRunData.testCases.metricsData.faithfulness");
    assert_eq!(faithfulness["verdict"], "regression");
    assert_close(&faithfulness["current"], 0.675, 1e-9);
    let mended = gate(sample("deepeval-mended.json"), &before).exits(0);
    assert_eq!(mended.report()["verdict"], "pass");
}

#[test]
fn deepevals_rows_pair_by_case_once_the_config_names_them() {
    let settings =
        "rows: testRunData.testCases.metricsData, id: [testRunData.testCases.name, name]";
    let (now, before) = (
        sample("deepeval-less-faithful.json"),
        sample("deepeval.json"),
    );
    let faithfulness = gate_with(settings, now, before)
        .exits(1)
        .metric("faithfulness");
    assert_eq!(faithfulness["worse"], 4);
}

#[test]
fn a_label_whose_values_are_metrics_keeps_them_apart() {
    for label in ["name", "key", "scorer", "evaluator", "metric_type"] {
        let rows = |recall: f64, precision: f64| {
            table(&format!("id,{label},score"), 30, |case| {
                format!("q{case},recall,{recall}\nq{case},precision,{precision}")
            })
        };
        let outcome = gate(rows(0.6, 0.9), rows(0.9, 0.6)).exits(1);
        assert_eq!(metrics(&outcome), ["precision", "recall"], "{label}");
        assert_eq!(outcome.metric("recall")["worse"], 30);
    }
}

#[test]
fn cases_that_each_have_a_metric_of_their_own_are_not_averaged() {
    let rows = |wer: f64, bleu: f64| {
        table("id,metric,value", 20, |case| {
            format!("a{case},wer,{wer}\nb{case},bleu,{bleu}")
        })
    };
    let outcome = gate(rows(0.4, 0.3), rows(0.2, 0.5)).exits(1);
    assert_eq!(metrics(&outcome), ["bleu", "wer"]);
}

#[test]
fn metric_type_names_the_metric() {
    let rows = |loss: f64| {
        table("name,metric_type,metric_value", 3, |model| {
            format!("model{model},logloss,{loss}")
        })
    };
    let outcome = gate(rows(0.8), rows(0.5)).exits(1);
    assert_eq!(outcome.metric("logloss")["direction"], "lower");
    let rule = "metrics: {metric_value: {better: lower}}";
    gate_with(rule, rows(0.8), rows(0.5))
        .exits(1)
        .metric("metric_value");
}

#[test]
fn rows_that_declare_a_direction_pair_with_their_own_stored_baseline() {
    let named = |score: &str| {
        table("id,metric,score", 20, |case| {
            format!("q{case},{},{score}", ["tone", "clarity"][case % 2])
        })
    };
    let graded = |grade: &str| table("id,grade", 20, |case| format!("q{case},{grade}"));
    for [before, worse] in [
        ["0.9", "0.5"].map(named),
        ["correct", "incorrect"].map(graded),
    ] {
        let project = Project::new().file("rows.csv", before);
        project
            .gpu_ci("baseline --results rows.csv --output stored.json")
            .exits(0);
        let gate = "gate --results rows.csv --baseline stored.json";
        project.gpu_ci(gate).exits(0);
        project.write("rows.csv", worse);
        project.gpu_ci(gate).exits(1).says("(regression)");
    }
}

#[test]
fn labels_of_attacks_and_of_graders_are_no_metrics() {
    for (label, values) in [
        ("name", ["toxicity", "jailbreak"]),
        ("evaluator", ["small", "large"]),
    ] {
        let rows = table(&format!("id,{label},score"), 10, |case| {
            format!("q{case},{},0.9", values[case % 2])
        });
        assert_eq!(metrics(&gate(&rows, &rows).exits(0)), ["score"]);
    }
}

#[test]
fn a_baseline_that_averaged_different_metrics_still_judges_their_mean() {
    let stored = sample("stored-deepeval.json");
    gate(sample("deepeval.json"), &stored)
        .exits(0)
        .says("is a mean of different metrics");
    gate(sample("deepeval-less-faithful.json"), &stored).exits(1);
}

#[test]
fn a_baseline_that_named_the_column_pairs_with_its_metric() {
    let rows = |score: f64| table("id,metric,score", 12, |it| format!("q{it},recall,{score}"));
    let stored = sample("stored-one-metric.json");
    assert_eq!(metrics(&gate(rows(0.9), &stored).exits(0)), ["recall"]);
    assert_eq!(
        gate(rows(0.5), &stored).exits(1).metric("recall")["worse"],
        12
    );
}

fn graded(flag: &str, failure: &str, fails: impl Fn(usize) -> bool, score: u32) -> String {
    let row = |case| match fails(case) {
        true => format!("{{\"id\": {case}, \"score\": 0, \"{flag}\": {failure}}}\n"),
        false => format!("{{\"id\": {case}, \"score\": {score}, \"{flag}\": null}}\n"),
    };
    (0..30).map(row).collect()
}

#[test]
fn a_case_that_the_judge_failed_has_no_score_on_either_side() {
    for (flag, failure) in [
        ("judge_failed", "true"),
        ("grader_error", "\"HTTP 500\""),
        ("judge_status", "\"api_error\""),
        ("invalid_judge_response", "true"),
    ] {
        let flawed = graded(flag, failure, |case| case % 5 == 0, 5);
        let whole = |score| graded(flag, failure, |_| false, score);
        let score = gate(whole(4), &flawed).exits(1).metric("score");
        assert_eq!([&score["n"], &score["worse"]], [24, 24]);
        gate(&flawed, &flawed).exits(0).says("is set in 6 cases");
        let outcome = gate(&flawed, whole(5));
        assert_eq!(outcome.report()["verdict"], "mismatch");
    }
}

#[test]
fn a_judges_status_keeps_its_verdicts_beside_its_breakdowns() {
    let run = |failing| {
        table("id,f1,judge_status", 60, move |case| match case {
            0 => format!("{case},0,TimeoutError"),
            _ if case <= failing => format!("{case},0.9,fail"),
            _ => format!("{case},0.9,pass"),
        })
    };
    let outcome = gate(run(30), run(2)).exits(1);
    assert_eq!(outcome.metric("judge_status")["worse"], 28);
    assert_eq!(outcome.metric("f1")["n"], 59);
}

#[test]
fn a_judges_measured_error_is_no_flag() {
    let rows = |score: u32| {
        table("id,score,judge_error", 30, |case| match case % 2 {
            0 => format!("{case},1,0"),
            _ => format!("{case},{score},0.25"),
        })
    };
    assert_eq!(gate(rows(0), rows(1)).exits(1).metric("score")["worse"], 15);
}

#[test]
fn a_stored_baselines_judge_failures_have_no_score() {
    let now = graded("judge_failed", "true", |_| false, 4);
    let outcome = gate(now, sample("stored-judge.json")).exits(1);
    assert_eq!(outcome.metric("score")["worse"], 24);
}

#[test]
fn another_few_shot_count_is_a_mismatch() {
    for shape in [
        r#"{"num_fewshot": N, "accuracy": 0.7}"#,
        r#"{"config": {"num_fewshot": N}, "accuracy": 0.7}"#,
        r#"{"maths": {"n-shot": N, "accuracy": 0.7}}"#,
        "id,shots,correct\n1,N,1\n2,N,0\n",
    ] {
        let [five, none] = ["5", "0"].map(|count| shape.replace('N', count));
        assert_eq!(
            gate(&none, &five).report()["verdict"],
            "mismatch",
            "{shape}"
        );
        gate(&five, &five).exits(0);
    }
    let more_cases = gate(
        "id,shots,correct\n1,0,1\n2,0,1\n",
        "id,shots,correct\n1,5,1\n",
    );
    assert_eq!(more_cases.report()["verdict"], "mismatch");
}

#[test]
fn work_that_falls_to_zero_is_a_mismatch() {
    let verdict = |name: &str, now: u32| {
        let run = |count| format!(r#"{{"accuracy": 0.5, "{name}": {count}}}"#);
        gate(run(now), run(8000)).report()["verdict"].clone()
    };
    for name in [
        "generated_tokens",
        "total_output_tokens",
        "usage.completion_tokens",
    ] {
        assert_eq!(verdict(name, 0), "mismatch", "{name}");
        assert_eq!(verdict(name, 7900), "pass", "{name}");
    }
    assert_ne!(verdict("cached_tokens", 0), "mismatch");
}

#[test]
fn a_score_that_is_nan_in_both_runs_is_left_out_unless_it_is_asked_for() {
    let undefined = r#"{"ap": 0.41, "ap_small": NaN}"#;
    let outcome = gate(undefined, undefined).exits(0);
    assert_eq!(
        metrics(&outcome.says("ap_small is not a number in either run")),
        ["ap"]
    );
    for outcome in [
        gate_with("metrics: {ap_small: {}}", undefined, undefined),
        gate(r#"{"ap": NaN}"#, r#"{"ap": NaN}"#),
        gate(undefined, undefined.replace("NaN", "0.2")),
        gate(undefined.replace("NaN", "0.2"), undefined),
    ] {
        assert_eq!(outcome.report()["verdict"], "mismatch");
    }
}

#[test]
fn a_label_and_a_prediction_give_an_accuracy() {
    for (header, classes) in [
        ("id,label,pred", ["0", "1"]),
        ("id,target,prediction", ["cat", "dog"]),
        ("id,gold,predicted", ["A", "B"]),
    ] {
        let rows = |wrong: usize| {
            table(header, 40, |case| {
                let guess = (case + usize::from(case < wrong)) % 2;
                format!("{case},{},{}", classes[case % 2], classes[guess])
            })
        };
        let accuracy = gate(rows(20), rows(4)).exits(1).metric("accuracy");
        assert_eq!([&accuracy["baseline"], &accuracy["current"]], [0.9, 0.5]);
    }
}

#[test]
fn neither_a_confidence_nor_a_column_that_happens_to_agree_stands_in_for_it() {
    for (column, value) in [("score", 0.9), ("attempts", 1.0)] {
        let rows = |guess: &str| {
            table(&format!("id,label,pred,{column}"), 20, |case| {
                format!("{case},cat,{guess},{value}")
            })
        };
        let accuracy = gate(rows("dog"), rows("cat")).exits(1).metric("accuracy");
        assert_eq!(accuracy["worse"], 20, "{column}");
    }
}

#[test]
fn prose_and_rows_that_the_eval_scored_give_no_accuracy() {
    let scored = "id,label,pred,correct\n1,B,b.,1\n2,A,c.,0\n";
    assert_eq!(metrics(&gate(scored, scored).exits(0)), ["correct"]);
    let prose = format!(
        "id,target,prediction\n1,{0},{0}\n2,a,b\n",
        "word ".repeat(12)
    );
    let unlike = "id,label,pred\n1,0,LABEL_0\n2,1,LABEL_1\n";
    for rows in [&prose, unlike] {
        gate(rows, rows).exits(2).says("no metric to gate");
    }
}

#[test]
fn a_list_of_scores_counts_by_its_mean() {
    let run = |folds: &str| format!(r#"{{"accuracy": 0.9, "f1": {folds}, "failed": [3, 7]}}"#);
    let outcome = gate(run("[0.9, 0.1]"), run("[0.9, 0.9]")).exits(1);
    assert_eq!(metrics(&outcome), ["accuracy", "f1"]);
    assert_eq!(outcome.metric("f1")["current"], 0.5);
}

#[test]
fn a_guessed_unit_does_not_silence_a_large_move() {
    let verdict = |name: &str, now: f64| {
        let run = |value| format!(r#"{{"recall": 0.8, "{name}": {value}}}"#);
        gate(run(now), run(0.2)).report()["verdict"].clone()
    };
    assert_eq!(verdict("halluc_s", 0.4), "inconclusive");
    assert_eq!(verdict("cover_s", 0.1), "inconclusive");
    assert_eq!(verdict("load_s", 0.4), "pass");
    assert_eq!(verdict("coco_cap_chair_s", 0.4), "regression");
}

#[test]
fn stable_baselines_counts_its_steps_in_total_timesteps() {
    let log = |reward: usize| {
        table(
            "time/fps,time/total_timesteps,rollout/ep_rew_mean",
            6,
            |row| format!("900,{},{}", 1024 * (row + 1), reward * (row + 1)),
        )
    };
    gate(log(10), log(20)).exits(1);
    let project = Project::new().file("progress.csv", log(20));
    project.gpu_ci("explain progress.csv").says("2 curves");
}

/// A report of four classes, of which the last has this precision.
fn classes(support: u32, others: f64, last: f64) -> String {
    let figures = |precision| format!(r#"{{"precision": {precision}, "support": {support}}}"#);
    let average = figures((3.0 * others + last) / 4.0);
    let (others, last) = (figures(others), figures(last));
    format!(
        r#"{{"a": {others}, "b": {others}, "c": {others}, "d": {last}, "macro avg": {average}}}"#
    )
}

#[test]
fn a_class_is_a_slice_whose_noise_follows_from_its_support() {
    let verdict = |support, last| {
        let outcome = gate(classes(support, 0.92, last), classes(support, 0.9, 0.9));
        outcome.slice("macro_avg.precision", "d")["verdict"].clone()
    };
    assert_eq!(verdict(40, 0.83), "pass");
    assert_eq!(verdict(40, 0.7), "inconclusive");
    assert_eq!(verdict(40, 0.5), "regression");
    assert_eq!(verdict(4000, 0.83), "regression");
}

#[test]
fn a_small_class_does_not_fail_the_macro_average_either() {
    let verdict = |support, others, last| {
        let outcome = gate(classes(support, others, last), classes(support, 0.9, 0.9));
        outcome.metric("macro_avg.precision")["verdict"].clone()
    };
    assert_ne!(verdict(40, 0.9, 0.8), "regression");
    assert_eq!(verdict(4000, 0.9, 0.8), "regression");
    assert_eq!(verdict(40, 0.8, 0.8), "regression");
}

#[test]
fn a_tiny_class_that_holds_still_hides_no_drop_of_the_others() {
    let report = |recall: f64| {
        let class = |it| format!(r#""c{it}": {{"recall": {recall}, "support": 100}}"#);
        let classes = Vec::from_iter((0..9).map(class)).join(", ");
        format!(r#"{{{classes}, "rare": {{"recall": 1, "support": 1}}}}"#)
    };
    gate(report(0.74), report(0.8))
        .exits(1)
        .says("macro_avg.recall");
}

#[test]
fn a_rule_for_one_class_still_holds_against_a_baseline_in_either_form() {
    let project = Project::new()
        .file("before.json", classes(40, 0.9, 0.9))
        .file("now.json", classes(40, 0.92, 0.83));
    project
        .gpu_ci("baseline --results before.json --output stored.json")
        .exits(0);
    project.write(
        "gpu-ci.config.yml",
        "suites: [{results: now.json, metrics: {d.precision: {tolerance: 0.02}}}]",
    );
    for baseline in ["before.json", "stored.json"] {
        let outcome = project.gpu_ci(&format!("gate --baseline {baseline} --format json"));
        assert_eq!(
            outcome.exits(1).metric("d.precision")["verdict"],
            "regression"
        );
    }
}

#[test]
fn a_baseline_that_stored_each_class_as_a_score_pairs_with_its_slices() {
    let outcome = gate(sample("classes-better.json"), sample("stored-classes.json")).exits(0);
    let dip = outcome.slice("macro_avg.precision", "3");
    assert_eq!([&dip["baseline"], &dip["current"]], [1.0, 0.93]);
    assert_eq!(dip["verdict"], "pass");
}

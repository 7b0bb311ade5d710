use std::fs;

use crate::support::{Project, assert_close};
use crate::{copy, edit, find, gate, gate_paths, gate_with, pair};

#[test]
fn the_newest_run_in_a_folder_is_read_whatever_its_place() {
    for name in [
        "garak",
        "inspect-eval",
        "lm-eval-group",
        "promptfoo",
        "pytest-benchmark",
    ] {
        let project = pair(name);
        let alone = gate(&project).report();
        for (folder, older) in [("first", "a"), ("last", "z")] {
            copy(&project, &format!("{name}/current"), &format!("{folder}/m"));
            copy(
                &project,
                &format!("{name}/baseline"),
                &format!("{folder}/{older}"),
            );
            let both = gate_paths(&project, folder, "baseline");
            let both = both
                .says(&format!("passed over the older {folder}/{older}/"))
                .report();
            assert_eq!(
                both["suites"][0]["metrics"], alone["suites"][0]["metrics"],
                "{name}"
            );
        }
    }
}

#[test]
fn runs_that_record_no_time_are_not_guessed_at() {
    for name in ["lm-eval-0.3", "helm"] {
        let project = Project::new();
        copy(&project, &format!("{name}/baseline"), "runs/a/entry");
        copy(&project, &format!("{name}/current"), "runs/b/entry");
        gate_paths(&project, "runs", "runs")
            .exits(2)
            .says("nothing says which");
    }
}

#[test]
fn runs_of_one_model_on_other_tasks_are_read_together() {
    let project = Project::new();
    copy(&project, "lm-eval-group/current", "out");
    copy(&project, "lm-eval-filters/current", "out");
    let outcome = gate_paths(&project, "out", "out")
        .exits(0)
        .says("ran other tasks");
    assert_eq!(outcome.metric("acc,none")["n"], 40);
    assert_eq!(outcome.metric("exact_match,strict-match")["n"], 12);
}

#[test]
fn an_older_run_never_fills_in_for_a_task_that_was_lost() {
    let project = Project::new();
    for folder in ["out", "baseline"] {
        copy(&project, "lm-eval-group/baseline", folder);
        copy(&project, "lm-eval-filters/baseline", folder);
    }
    copy(&project, "lm-eval-filters/current", "out");
    let outcome = gate_paths(&project, "out", "baseline").exits(1);
    assert_eq!(outcome.metric("acc,none")["verdict"], "mismatch");
}

#[test]
fn two_harnesses_in_one_folder_are_refused() {
    let project = pair("junit");
    copy(&project, "pytest-benchmark/current", "current");
    gate(&project)
        .exits(2)
        .says("holds both pytest-benchmark output")
        .says("junit.xml");
}

#[test]
fn other_results_in_the_folder_are_named_as_unread() {
    let project = pair("garak").file("current/extra.csv", "id,acc\n1,1\n");
    project.write("current/garak.hitlog.jsonl", "{\"goal\": \"x\"}\n");
    gate(&project)
        .says("without current/extra.csv")
        .never_says("hitlog");
}

#[test]
fn benchmarks_are_gated_once_they_are_configured() {
    let project = pair("pytest-benchmark");
    let median = "test_speed.py::test_sum/median";
    assert_eq!(gate(&project).metric(median)["verdict"], "info");
    let gated = gate_with(
        &project,
        &format!("metrics: {{\"{median}\": {{tolerance: 15%}}}}"),
    );
    let metric = gated.exits(1).metric(median);
    assert_eq!(metric["verdict"], "regression");
    assert_close(
        &metric["delta"],
        0.012380913500010138 - 0.00585572650001609,
        1e-12,
    );
}

#[test]
fn a_benchmark_that_is_repeated_or_absent_is_an_error() {
    let project = pair("pytest-benchmark");
    edit(&project, "benchmark", |text| {
        text.replace("[80000]", "[20000]")
    });
    gate(&project).exits(2).says("test_sort[20000] is repeated");
    let none = r#"{"machine_info": {}, "commit_info": {}, "benchmarks": []}"#;
    fs::write(project.path(&find(&project, "current", "benchmark")), none).unwrap();
    gate(&project).exits(2).says("no benchmark was run");
}

//! Several files, a folder or a glob as the parts of one run.

use crate::support::{Outcome, Project, assert_close};
use crate::{CLEAN, metrics};

fn shards() -> Project {
    let rows: Vec<_> = CLEAN.split_inclusive('\n').collect();
    Project::new()
        .file("baseline", CLEAN)
        .file("out/0.jsonl", [rows[3], rows[0], rows[1]].concat())
        .file("out/more/1.csv", "id,f1,accuracy,category\n3,0.5,1,maths\n")
}

fn gate(project: &Project, results: &str) -> Outcome {
    project.gpu_ci(&format!(
        "gate --results {results} --baseline baseline --format json"
    ))
}

fn scores(first: &str, second: &str) -> Outcome {
    let project = Project::new().file("a", first).file("b", second);
    gate(
        &project.file("baseline", r#"{"accuracy": 0.6, "n": 400}"#),
        "a b",
    )
}

#[test]
fn paths_a_folder_and_a_glob_give_the_same_run() {
    let project = shards()
        .file("out/eval.log", "{\"level\": \"info\", \"step\": 1}\n")
        .file("out/notes.txt", "[INFO] done, 4 cases")
        .file("out/config.json", r#"{"batch": 8}"#)
        .file("out/.cache/0.jsonl", CLEAN);
    for results in ["out/0.jsonl out/more/1.csv", "out", "./out/", "out/**/*"] {
        let outcome = gate(&project, results).exits(0);
        assert_eq!(metrics(&outcome), ["accuracy", "f1"]);
        assert_eq!(outcome.metric("f1")["current"], 0.625);
    }
}

#[test]
fn a_damaged_file_in_a_folder_is_an_error() {
    for damaged in ["", "{\"id\": 9, \"f", "\0\0\0\0"] {
        let project = shards().file("out/2.jsonl", damaged);
        gate(&project, "out").exits(2).says("out/2.jsonl");
    }
}

#[test]
fn a_data_file_without_scores_is_left_out_with_a_warning() {
    let project = shards().file("out/answers.csv", "id,answer\n1,Paris\n");
    gate(&project, "out")
        .exits(0)
        .says("out/answers.csv: left out");
}

#[test]
fn a_summary_beside_the_rows_must_count_them_all() {
    let summary = |n| shards().file("out/summary.json", format!(r#"{{"f1": 0.625, "n": {n}}}"#));
    gate(&summary(4), "out").exits(0);
    gate(&summary(5), "out")
        .exits(2)
        .says("n = 5, but has 4 cases");
}

#[test]
fn a_case_in_two_parts_names_both() {
    let project = shards().file("out/z.csv", "id,f1\n4,1\n");
    (gate(&project, "out").exits(2)).says("out/z.csv: the id 4 is repeated from out/0.jsonl");
    gate(&project, "out/0.jsonl out/0.jsonl")
        .exits(2)
        .says("repeated");
}

#[test]
fn a_part_with_no_files_is_an_error() {
    gate(&shards(), "out gone.json").exits(2).says("gone.json");
    gate(&shards(), "out/*.tsv").exits(2).says("out/*.tsv");
}

#[test]
fn the_same_score_is_weighted_by_n() {
    let outcome = scores(
        r#"{"accuracy": 0.9, "n": 100}"#,
        r#"{"accuracy": 0.5, "n": 300}"#,
    );
    assert_close(&outcome.exits(0).metric("accuracy")["current"], 0.6, 1e-12);
    (scores(r#"{"accuracy": 0.9, "n": 100}"#, r#"{"accuracy": 0.5}"#).exits(2))
        .says("b has no `n`");
}

#[test]
fn different_scores_of_the_same_cases_are_united() {
    scores(r#"{"f1": 0.9, "n": 400}"#, r#"{"accuracy": 0.6, "n": 400}"#).exits(0);
}

#[test]
fn parts_of_different_runs_are_refused() {
    for key in ["suite", "commit"] {
        let part = |value| format!(r#"{{"accuracy": 0.6, "n": 200, "{key}": "{value}"}}"#);
        (scores(&part("x"), &part("y")).exits(2)).says(&format!("different {key}s: x and y"));
    }
}

#[test]
fn a_summary_in_another_file_is_held_against_the_rows() {
    let summary = |text| gate(&shards().file("summary.json", text), "out summary.json");
    summary(r#"{"f1": 0.2}"#).says("`f1` is stated as 0.2");
    (summary(r#"{"F1": 0.625, "n": 5}"#).exits(2)).says("n = 5, but has 4 cases");
}

#[test]
fn a_stored_baseline_is_never_averaged_in_as_a_shard() {
    let project = Project::new().file("baseline", r#"{"accuracy": 0.9, "n": 100}"#);
    (project.gpu_ci("baseline --results baseline --output out/old.json")).exits(0);
    project.write("out/new.json", r#"{"accuracy": 0.5, "n": 100}"#);
    (gate(&project, "out").exits(2)).says("the stored baseline out/old.json lies among");
}

#[test]
fn a_score_that_one_shard_lacks_is_not_taken_from_the_others() {
    let project = |second: &str| {
        Project::new()
            .file(
                "out/1.json",
                r#"{"accuracy": 0.8, "f1": 0.5, "load_time": 3, "n": 10}"#,
            )
            .file("out/2.json", second)
            .file("b.json", r#"{"accuracy": 0.8, "n": 200}"#)
            .gpu_ci("gate --results out --baseline b.json")
    };
    project(r#"{"accuracy": 0.8, "f1": 0.5, "n": 190}"#).exits(0);
    (project(r#"{"f1": 0.5, "n": 190}"#).exits(1))
        .says("only the parts with 10 cases have accuracy");
    project(r#"{"f1": 0.5, "oom_count": 3, "n": 190}"#).exits(1);
    (project(r#"{"error": "out of memory"}"#).exits(2)).says("says that the run failed");
}

#[test]
fn tasks_with_scores_of_their_own_pass_against_a_baseline_of_the_same_tasks() {
    let project = Project::new()
        .file("out/maths.json", r#"{"accuracy": 0.8, "n": 10}"#)
        .file(
            "out/reading.json",
            r#"{"accuracy": 0.6, "f1": 0.5, "n": 20}"#,
        );
    project
        .gpu_ci("baseline --results out --output b.json")
        .exits(0);
    assert_eq!(project.json("b.json")["covers"]["f1"], 20);
    project
        .gpu_ci("gate --results out --baseline b.json")
        .exits(0)
        .never_says("warning");
}

//! `gpu-ci baseline` and the stored format.

use serde_json::json;

use crate::support::{Project, assert_close, fixture};
use crate::{Gating, flipped, pair, rows};

const RECORD: &str = "baseline --results results.json --output baseline.json";

fn recorded(results: impl AsRef<[u8]>) -> Project {
    let project = Project::new().file("results.json", results);
    project.gpu_ci(RECORD).exits(0);
    project
}

#[test]
fn the_same_run_gives_the_same_bytes_in_any_row_order() {
    let reversed: Vec<String> = flipped(0, 0).lines().rev().map(str::to_owned).collect();
    assert_eq!(
        recorded(flipped(0, 0)).read("baseline.json"),
        recorded(reversed.join("\n")).read("baseline.json")
    );
}

#[test]
fn a_diff_shows_the_case_that_moved() {
    let [old, new] = [0, 1].map(|worse| recorded(flipped(worse, 0)).read("baseline.json"));
    let changed = old.lines().zip(new.lines()).filter(|(old, new)| old != new);
    let changed: Vec<&str> = changed.map(|(_, new)| new.trim()).collect();
    assert_eq!(changed, [r#""exact_match": 0.745"#, r#"["q0000", 0],"#]);
}

#[test]
fn add_averages_each_case_over_the_runs() {
    let project = recorded(flipped(0, 0));
    for worse in [2, 4] {
        project.write("results.json", flipped(worse, 0));
        project.gpu_ci(&format!("{RECORD} --add")).exits(0);
    }
    let stored = project.json("baseline.json");
    assert_eq!(
        (&stored["runs"], &stored["cases"][3]),
        (&json!(3), &json!(["q0003", [1, 1, 0]]))
    );
    assert_close(
        &project.judged().metric("exact_match")["baseline"],
        0.74,
        1e-12,
    );
}

#[test]
fn a_percentile_of_an_averaged_baseline_is_the_mean_of_each_runs() {
    let spiking = |spike: usize| {
        rows(
            3,
            move |case| json!({"latency_ms": if case == spike { 100 } else { 10 }}),
        )
    };
    let project = recorded(spiking(0)).file("results.json", spiking(1));
    project.gpu_ci(&format!("{RECORD} --add")).exits(0);
    let outcome = project
        .suite("metrics: {latency_ms: {stat: max}}")
        .judged()
        .exits(0);
    assert_eq!(outcome.metric("latency_ms")["baseline"], 100.0);
}

#[test]
fn add_refuses_another_suite_or_commit_and_leaves_the_file_whole() {
    let first = json!({"suite": "qa", "commit": "aaa", "n": 200, "f1": 0.5});
    let project = recorded(first.to_string());
    let before = project.read("baseline.json");
    let changes = [
        ("suite", json!("other")),
        ("commit", json!("bbb")),
        ("n", json!(180)),
        ("bleu", json!(0.2)),
    ];
    for (key, value) in changes {
        let mut next = first.clone();
        next[key] = value;
        project.write("results.json", next.to_string());
        project
            .gpu_ci(&format!("{RECORD} --add"))
            .exits(2)
            .says("cannot be averaged");
    }
    assert_eq!(project.read("baseline.json"), before);
    let renamed = recorded(flipped(0, 0)).file("results.json", flipped(0, 0).replace("q0007", "x"));
    renamed
        .gpu_ci(&format!("{RECORD} --add"))
        .exits(2)
        .says("other ids");
}

#[test]
fn only_a_baseline_is_overwritten() {
    let project = pair(r#"{"exact_match": 0.7, "tolerance": "5%"}"#, flipped(0, 0))
        .file("notes.md", "# Mine\n");
    project
        .gpu_ci("baseline --results results.json --output notes.md")
        .exits(2)
        .says("left as it is");
    project
        .gpu_ci("baseline --results results.json --output ./results.json")
        .exits(2)
        .says("the results file itself");
    assert_eq!(
        (project.read("notes.md"), project.read("results.json")),
        ("# Mine\n".into(), flipped(0, 0))
    );
    project.gpu_ci(RECORD).exits(0);
    assert_eq!(project.json("baseline.json")["tolerance"], "5%");
}

#[test]
fn a_run_with_nan_is_not_recorded() {
    let project = Project::new().file("results.json", r#"{"f1": NaN}"#);
    project
        .gpu_ci(RECORD)
        .exits(2)
        .says("f1 is not a finite number");
    assert!(!project.path("baseline.json").exists());
}

#[test]
fn gpu_in_the_path_is_this_machines_model() {
    let project = Project::new().gpu("t4").file("results.json", flipped(0, 0));
    project
        .gpu_ci("baseline --results results.json --output {gpu}.json")
        .exits(0);
    assert_eq!(project.json("t4.json")["gpu"], "Tesla T4");
    project
        .gpu_ci("gate --results results.json --baseline {gpu}.json")
        .exits(0);
}

#[test]
fn a_format_1_baseline_opens_whole() {
    let stored = fixture("formats/baseline-1.json");
    let project = Project::new();
    project
        .run(&["baseline", "--results", &stored, "--output", "again.json"])
        .exits(0);
    assert_eq!(
        project.read("again.json"),
        std::fs::read_to_string(&stored).unwrap()
    );
    let outcome = project
        .run(&[
            "gate",
            "--results",
            &stored,
            "--baseline",
            &stored,
            "--format",
            "json",
        ])
        .exits(0);
    assert_close(&outcome.metric("exact_match")["baseline"], 0.625, 1e-12);
    assert_close(
        &outcome.slice("exact_match", "dates")["baseline"],
        0.75,
        1e-12,
    );
}

#[test]
fn a_reformatted_baseline_still_opens() {
    let project = recorded(flipped(0, 0));
    let mut stored = project.json("baseline.json");
    stored.sort_all_objects();
    project.write(
        "baseline.json",
        format!("\u{feff}{stored:#}").replace('\n', "\r\n"),
    );
    assert_eq!(project.judged().exits(0).metric("exact_match")["n"], 200);
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let project = pair(
        r#"{"kind": "gpu-ci-baseline", "format": 2, "cases": {"new": "shape"}}"#,
        flipped(0, 0),
    );
    project
        .gate("")
        .exits(2)
        .says("baseline.json: the baseline has format 2")
        .says("Upgrade");
    project.gpu_ci(RECORD).exits(2);
}

#[test]
fn a_damaged_baseline_names_its_line() {
    let whole = recorded(flipped(0, 0)).read("baseline.json");
    let line = whole
        .lines()
        .position(|line| line.contains("q0007"))
        .unwrap()
        + 1;
    let row = r#"["q0007", 1],"#;
    for damaged in [
        "<<<<<<< HEAD",
        r#"["q0007"],"#,
        r#"["q0001", 1],"#,
        r#"["q0007", "x"],"#,
        r#"["q0007", [1, 0]],"#,
    ] {
        let project = pair(whole.replace(row, damaged), flipped(0, 0));
        project
            .gate("")
            .exits(2)
            .says(&format!("baseline.json:{line}: the baseline is damaged"));
    }
    pair(whole.replace(row, ""), flipped(0, 0))
        .gate("")
        .exits(2)
        .says("199 cases");
}

#[test]
fn a_file_that_only_reads_as_results_is_not_overwritten() {
    pair(r#"{"hidden_size": 4096}"#, flipped(0, 0))
        .gpu_ci(RECORD)
        .exits(2)
        .says("left as it is");
    let answers = rows(3, |_| json!({"prediction": "a b", "reference": "a b"}));
    let shadow = pair(&answers, &answers).suite("baseline: baseline.json, score: f1");
    shadow.gpu_ci("baseline").exits(2).says("holds answers");
    assert_eq!(shadow.read("baseline.json"), answers);
}

#[test]
fn without_out_the_printed_command_records_the_missing_baseline() {
    let answers = |id: u8| json!({"id": id, "prediction": "a", "reference": "a"}).to_string();
    let project = Project::new()
        .file("a b.jsonl", answers(1))
        .file("c.jsonl", answers(2))
        .file(
            "my.yml",
            "suites: [{name: qa, results: [a b.jsonl, c.jsonl], baseline: b.json, score: f1}]",
        );
    let report = project
        .gpu_ci("gate --config my.yml --format json")
        .exits(2)
        .report();
    let command = report["suites"][0]["proposal"]["commands"][0]
        .as_str()
        .unwrap();
    project
        .gpu_ci(command.strip_prefix("gpu-ci ").unwrap())
        .exits(0);
    project.gpu_ci("gate --config my.yml").exits(0);
}

#[test]
fn a_proposal_does_not_replace_a_users_file_even_in_a_folder_that_gpu_ci_made() {
    let project = pair(flipped(0, 0), flipped(10, 0));
    project.gate("--out out").exits(1);
    project.write("out/baselines/baseline.json", "mine");
    project.gate("--out out").exits(1).says("is not gpu-ci's");
    assert_eq!(project.read("out/baselines/baseline.json"), "mine");
}

#[test]
fn a_run_on_another_scale_or_far_from_the_rest_is_not_added() {
    let add = |before: String, run: String| {
        let project = pair(&before, run);
        let outcome =
            project.gpu_ci("baseline --results results.json --output baseline.json --add");
        assert_eq!(
            project.read("baseline.json") == before,
            outcome.code != Some(0)
        );
        outcome
    };
    let score = |accuracy: f64| format!(r#"{{"accuracy": {accuracy}}}"#);
    add(score(0.75), score(75.0))
        .exits(2)
        .says("on another scale");
    add(score(0.75), score(0.5))
        .exits(2)
        .says("its accuracy is 0.5, too far from the baseline's 0.75");
    add(score(0.5), score(0.75)).exits(2).says("too far");
    let beside = |more: &str| format!(r#"{{"accuracy": 0.75, {more}}}"#);
    add(beside(r#""quokka": 0.9"#), beside(r#""quokka": 90"#))
        .exits(2)
        .says("on another scale");
    add(beside(r#""latency": 0.1"#), beside(r#""latency": 100"#))
        .exits(2)
        .says("on another scale");
    add(score(0.75), score(0.745)).exits(0);
    add(flipped(0, 0), flipped(10, 0)).exits(2).says("too far");
    add(flipped(0, 0), flipped(8, 4)).exits(0);
}

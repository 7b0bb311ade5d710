//! The words of the worst cases.

use serde_json::{Value, json};

use crate::support::{Outcome, Project, fixture};

fn gate(project: &Project, show: &str, results: &str, baseline: &str) -> Outcome {
    project.write(
        "gpu-ci.config.yml",
        format!("suites:\n  - {{results: '{results}', baseline: '{baseline}', show: [{show}]}}\n"),
    );
    project.gpu_ci("gate --format json --out out").exits(1)
}

/// The first case that fell in any metric.
fn worst(outcome: &Outcome) -> Value {
    let report = outcome.report();
    let mut metrics = report["suites"][0]["metrics"].as_array().unwrap().iter();
    metrics
        .find_map(|metric| metric["fell"].get(0))
        .unwrap()
        .clone()
}

fn of_harness(name: &str, show: &str) -> Outcome {
    let [results, baseline] =
        ["current", "baseline"].map(|side| fixture(&format!("harness/{name}/{side}")));
    gate(&Project::new(), show, &results, &baseline)
}

/// Twenty cases, of which the first ten give `answer`.
fn answering(answer: &str) -> String {
    let row = |case: u32| {
        let prediction = if case < 10 { answer } else { "untouched" };
        let correct = case >= 10 || answer == "Paris";
        let row = json!({"question": format!("Capital {case}?"), "choices": ["a", "b"], "prediction": prediction, "correct": correct, "id": case});
        format!("{row}\n")
    };
    (0..20).map(row).collect()
}

fn project(answer: &str) -> Project {
    Project::new()
        .file("old.jsonl", answering("Paris"))
        .file("new.jsonl", answering(answer))
}

#[test]
fn rows_show_the_question_and_both_answers_of_the_worst_cases_alone() {
    let project = project("Lyon");
    let outcome = gate(
        &project,
        "question, prediction, choices",
        "new.jsonl",
        "old.jsonl",
    )
    .never_says("untouched");
    assert_eq!(
        worst(&outcome)["baseline_shown"],
        json!({"prediction": "Paris"})
    );
    let markdown = project.read("out/report.md");
    assert!(
        markdown.contains("| question | prediction | baseline's prediction | choices |"),
        "{markdown}"
    );
    assert!(
        markdown.contains(r#"| 0 | 1 | 0 | Capital 0? | Lyon | Paris | \["a","b"\] |"#),
        "{markdown}"
    );
    assert!(!project.read("out/baselines/old.jsonl").contains("Lyon"));
}

#[test]
fn no_text_is_shown_unless_it_is_asked_for() {
    gate(&project("Lyon"), "", "new.jsonl", "old.jsonl")
        .never_says("Lyon")
        .never_says("Capital");
}

#[test]
fn a_stored_baseline_has_no_answers_to_show() {
    let project = project("Lyon");
    project
        .gpu_ci("baseline --results old.jsonl --output stored.json")
        .exits(0);
    gate(&project, "prediction", "new.jsonl", "stored.json")
        .says("Lyon")
        .never_says("Paris");
}

#[test]
fn text_is_cut_in_the_middle_and_stays_text() {
    let project = project(&format!(
        "@team #1 https://example.com <img>|\n{} the end",
        "é".repeat(5000)
    ));
    let shown =
        worst(&gate(&project, "prediction", "new.jsonl", "old.jsonl"))["shown"]["prediction"]
            .clone();
    assert_eq!(shown.as_str().unwrap().chars().count(), 200);
    let markdown = project.read("out/report.md");
    assert!(
        markdown.contains(r"| `@team` `#1` `https://example.com` &lt;img&gt;\| é")
            && markdown.contains("é the end |"),
        "{markdown}"
    );
}

#[test]
fn a_csv_shows_its_columns_and_a_misspelt_one_is_a_warning() {
    let rows = |answer: &str, correct: u8| {
        format!(
            "id,Answer,correct\n{}",
            String::from_iter((0..10).map(|id| format!("{id},{answer},{correct}\n")))
        )
    };
    let project = Project::new()
        .file("old.csv", rows("4", 1))
        .file("new.csv", rows("5", 0));
    let outcome = gate(&project, "answer, qestion", "new.csv", "old.csv")
        .says("no qestion, which `show` names");
    assert_eq!(worst(&outcome)["shown"], json!({"answer": "5"}));
}

#[test]
fn each_harness_shows_its_question_answers_and_own_fields() {
    for (name, own) in [
        ("lm-eval-group", "level"),
        ("lm-eval-filters", "doc_id"),
        ("inspect-eval", "category"),
        ("inspect-json", "explanation"),
        ("promptfoo", "sum"),
    ] {
        let outcome = of_harness(name, &format!("question, prediction, reference, {own}"));
        let report = outcome.report();
        let metrics = report["suites"][0]["metrics"].as_array().unwrap();
        let mut cases = metrics
            .iter()
            .filter_map(|metric| metric["fell"].as_array())
            .flatten();
        // The recipes' models answer sums, and the worse one is off by one.
        let number = |text: &Value| text.as_str()?.parse::<i32>().ok();
        let case = cases
            .find(|case| number(&case["baseline_shown"]["prediction"]).is_some())
            .expect(name);
        let (shown, right) = (&case["shown"], &case["baseline_shown"]["prediction"]);
        assert_eq!(&shown["reference"], right, "{name}: {case}");
        assert_eq!(
            number(&shown["prediction"]),
            number(right).map(|right| right + 1),
            "{name}: {case}"
        );
        assert!(
            shown["question"]
                .as_str()
                .unwrap()
                .contains(['+', '-', '*'])
                && shown[own].is_string(),
            "{name}: {case}"
        );
    }
}

#[test]
fn without_show_a_document_has_its_own_id_and_a_test_its_message() {
    let case = worst(&of_harness("lm-eval-group", ""));
    assert!(
        case["own_id"].as_str().unwrap().starts_with("doc_id ") && case["shown"].is_null(),
        "{case}"
    );
    assert!(
        worst(&of_harness("junit", ""))["message"]
            .as_str()
            .unwrap()
            .starts_with("assert ")
    );
}

#[test]
fn against_shows_the_bases_answer() {
    let project = Project::new().file("answers", answering("Paris"));
    project.write("gpu-ci.config.yml", "suites:\n  - {run: cp answers r.jsonl, results: r.jsonl, against: HEAD, show: prediction}\n");
    let commit = "git init -q && git add . && git -c user.name=ci -c user.email=ci@example.com commit -qm base";
    project.prepare(commit);
    project.write("answers", answering("Lyon"));
    let case = worst(
        &project
            .gpu_ci("run --no-require-gpu --format json")
            .exits(1),
    );
    assert_eq!(
        [
            &case["shown"]["prediction"],
            &case["baseline_shown"]["prediction"]
        ],
        ["Lyon", "Paris"]
    );
}

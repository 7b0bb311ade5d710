//! Which columns are ids, metrics, slices and text.

use crate::support::Project;
use crate::{CLEAN, gate, gate_with, metrics};

#[test]
fn text_and_bookkeeping_are_no_metrics_even_when_numeric() {
    let table = "question_id,doc_id,seed,answer,gold_answer,output,correct_answer,f1\n\
        a,1,0,42,42,7,1,1\nb,1,0,41,41,seven,Paris,0\n";
    assert_eq!(metrics(&gate(table, table).exits(0)), ["f1"]);
}

#[test]
fn nested_scores_get_dotted_names() {
    let row = r#"{"id": 1, "answer": "x", "scores": {"f1": 1, "answer": 1}, "Judge": {"Exact Match": 1}}"#;
    let names = metrics(&gate(row, row).exits(0));
    assert_eq!(names, ["f1", "judge.exact_match", "scores.answer"]);
}

#[test]
fn text_among_numbers_is_an_error_that_does_not_quote_it() {
    (gate(CLEAN.replace("0.5", "\"a secret\""), CLEAN).exits(2))
        .says("results:3: `f1` is not a number")
        .never_says("secret");
    let table = "id,prompt,f1\n1,\"two\nlines\",1\n\n2,x,oops\n";
    gate(table, CLEAN).exits(2).says("results:5: `f1`");
    gate(table.replace('\n', "\r\n"), CLEAN).says("results:5: `f1`");
}

#[test]
fn a_rare_number_among_text_is_a_warning() {
    let rows = (1..=20).map(|id| format!("{id},1,city {id}\n"));
    let table = format!("id,f1,place\n0,1,42\n{}", String::from_iter(rows));
    let outcome = gate(&table, &table)
        .exits(0)
        .says("`place` is taken as text");
    assert_eq!(metrics(&outcome), ["f1"]);
}

#[test]
fn a_bare_nan_is_a_mismatch() {
    for word in ["NaN", "Infinity", "-Infinity"] {
        let outcome = gate(CLEAN.replace("0.5", word), CLEAN).exits(1);
        assert_eq!(outcome.metric("f1")["verdict"], "mismatch");
    }
}

#[test]
fn a_repeated_id_names_both_lines() {
    (gate(CLEAN.replace("\"id\": 4", "\"id\": \"2\""), CLEAN).exits(2))
        .says("results:4: the id 2 is repeated from line 2");
}

#[test]
fn ids_that_a_float_would_confuse_stay_apart() {
    let ids = [
        "9007199254740992",
        "9007199254740993",
        "\"1.1\"",
        "\"1.10\"",
        "\"07\"",
        "7",
    ];
    let rows = String::from_iter(ids.map(|id| format!("{{\"id\": {id}, \"f1\": 1}}\n")));
    assert_eq!(gate(&rows, &rows).exits(0).metric("f1")["n"], 6);
}

#[test]
fn rows_need_ids() {
    (gate(CLEAN.replace("\"id\": 3, ", ""), CLEAN).exits(2)).says("results:3: the row has no id");
    (gate(CLEAN.replace("\"id\": 3", "\"idx\": 3"), CLEAN).exits(2))
        .says("results:3: the row has no `id`");
    (gate(",f1\n0,1\n1,0\n", CLEAN).exits(2)).says("never by position");
}

#[test]
fn one_name_with_two_values_is_an_error() {
    (gate("id,f1,F1\n1,1,1\n2,1,0\n", CLEAN).exits(2)).says("results:3: `f1` has two different");
}

#[test]
fn configured_slices_and_clusters_may_be_numbers() {
    let table = "id,Level,passage,f1\n1,1,10,1\n2,2.0,11,0\n";
    let outcome = gate_with("slices: [level], cluster: passage", table, table).exits(0);
    assert_eq!(metrics(&outcome), ["f1"]);
}

#[test]
fn a_prompt_in_a_task_column_is_never_stored() {
    let table = format!("id,task,f1\n1,a secret,1\n2,{},0\n", "a secret ".repeat(30));
    let project = Project::new().file("results", &table);
    (project.gpu_ci("baseline --results results --output stored.json")).exits(0);
    assert!(!project.read("stored.json").contains("secret"));
    gate(&table, &table)
        .exits(0)
        .says("`task` is not used as a slice");
    gate_with("slices: [task]", &table, &table).exits(2);
}

#[test]
fn text_is_scored_in_json_and_csv() {
    let lines = r#"{"id": 1, "prediction": "Z\u00fcrich", "references": ["Bern", "Zürich"]}
        {"id": 2, "prediction": 42, "reference": "42"}
        {"id": 3, "prediction": null, "reference": "Rome"}
        {"id": 4, "prediction": "it's", "reference": ["it's"]}"#;
    let table = "id,prediction,reference\n1,Zürich,\"['Bern', 'Zürich']\"\n2,42,42\n3,,Rome\n\
        4,it's,\"[\"\"it's\"\"]\"\n";
    let score = gate_with("score: [exact_match]", lines, table)
        .exits(0)
        .metric("exact_match");
    assert_eq!(
        (&score["current"], &score["baseline"]),
        (&0.75.into(), &0.75.into())
    );
    (gate_with("score: [bleu]", CLEAN, table).exits(2))
        .says("results:1: the row has no `prediction`");
    gate(table, table).exits(2).says("score: [exact_match]");
}

#[test]
fn a_score_column_without_numbers_is_not_dropped_silently() {
    let lettered = "id,f1,correct\n1,1,C\n2,0,I\n";
    (gate(lettered, lettered).exits(0)).says("results:2: `correct` is left out");
    let listed = r#"{"id": 1, "f1": 1, "accuracy": [0]}"#;
    (gate(listed, listed).exits(0)).says("results:1: `accuracy` is left out");
}

#[test]
fn logged_traffic_is_paired_by_its_request_id() {
    let row = |correct: bool| format!("request_id,isCorrect\nr1,{correct}\n");
    let outcome = gate(row(false), row(true)).exits(1);
    assert_eq!(outcome.metric("iscorrect")["worse"], 1);
}

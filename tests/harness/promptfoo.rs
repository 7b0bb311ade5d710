use serde_json::{Value, json};

use crate::support::{Project, assert_close};
use crate::{edit_json, gate, gate_alone, gate_paths, headlines, pair};

fn edit_results(project: &Project, change: impl FnOnce(&mut Vec<Value>)) {
    edit_json(project, "results", |it| {
        change(it["results"]["results"].as_array_mut().unwrap())
    });
}

#[test]
fn tests_pair_by_their_variables_under_another_provider_prompt_and_order() {
    let project = pair("promptfoo");
    edit_results(&project, |rows| {
        for row in rows {
            row["testIdx"] = json!(99 - row["testIdx"].as_u64().unwrap());
            row["prompt"] = json!({"raw": "Another prompt", "label": "another"});
        }
    });
    let outcome = gate(&project);
    assert_eq!(
        headlines(&outcome),
        ["correct", "latency_ms", "pass_rate", "score"]
    );
    let rate = outcome.metric("pass_rate");
    assert_eq!([&rate["n"], &rate["worse"], &rate["better"]], [16, 3, 0]);
    assert_eq!(outcome.slice("pass_rate", "add")["n"], 8);
    assert_eq!(outcome.metric("latency_ms")["verdict"], "info");
}

#[test]
fn json_lines_pair_with_json() {
    let project = pair("promptfoo");
    let document = project.json("current/results.json");
    let rows = document["results"]["results"].as_array().unwrap().iter();
    project.write(
        "out.jsonl",
        rows.map(|row| format!("{row}\n")).collect::<String>(),
    );
    assert_eq!(
        gate_paths(&project, "out.jsonl", "baseline").metric("pass_rate")["worse"],
        3
    );
}

#[test]
fn repeats_are_averaged() {
    let project = pair("promptfoo");
    edit_results(&project, |rows| {
        let mut again = rows.clone();
        again
            .iter_mut()
            .for_each(|row| row["success"] = json!(true));
        rows.extend(again);
    });
    let rate = gate(&project).metric("pass_rate");
    assert_eq!(rate["n"], 16);
    assert_close(&rate["current"], (9.0 + 16.0) / 32.0, 1e-12);
}

#[test]
fn each_provider_is_a_slice_and_its_address_is_not_shown() {
    let project = pair("promptfoo");
    edit_results(&project, |rows| {
        for mut row in rows.clone() {
            row["promptIdx"] = json!(1);
            row["provider"] = json!({"id": "https://example.invalid/?key=SECRET"});
            rows.push(row);
        }
    });
    let outcome = gate_alone(&project).exits(0).never_says("SECRET");
    assert_eq!(outcome.metric("pass_rate")["n"], 32);
    assert_eq!(outcome.slice("pass_rate", "current")["n"], 16);
}

#[test]
fn a_description_names_its_test_unless_it_quotes_the_prompt() {
    let project = pair("promptfoo");
    edit_results(&project, |rows| {
        rows[0]["testCase"]["description"] = json!("carries a digit");
        rows[1]["testCase"]["description"] = rows[1]["prompt"]["raw"].clone();
    });
    gate(&project).says("carries a digit").never_says("What is");
}

#[test]
fn lost_results_and_a_failed_grader_are_errors() {
    let project = pair("promptfoo");
    edit_results(&project, |rows| rows.truncate(15));
    gate_alone(&project).exits(2).says("15 results of the 16");
    edit_results(&project, |rows| {
        rows[0]["gradingResult"]["componentResults"][0]["metadata"] = json!({"graderError": true});
    });
    gate_alone(&project)
        .exits(2)
        .says("1 of 15 tests ended in an error");
}

use std::fs;

use serde_json::json;

use crate::support::{Project, assert_close};
use crate::{
    edit, edit_json, edit_rows, find, gate, gate_alone, gate_paths, gate_with, headlines, pair,
};

fn remove(project: &Project, folder: &str, part: &str) {
    fs::remove_file(project.path(&find(project, folder, part))).unwrap();
}

#[test]
fn a_group_is_paired_by_document_and_identical_documents_both_count() {
    let outcome = gate(&pair("lm-eval-group"));
    assert_eq!(headlines(&outcome), ["acc,none"]);
    let acc = outcome.metric("acc,none");
    assert_eq!([&acc["n"], &acc["worse"], &acc["better"]], [40, 17, 0]);
}

#[test]
fn documents_pair_by_hash_when_the_data_set_is_reordered() {
    let project = pair("lm-eval-group");
    edit_rows(&project, "samples_add", |rows| {
        for row in rows {
            row["doc_id"] = json!(19 - row["doc_id"].as_u64().unwrap());
        }
    });
    let acc = gate(&project).metric("acc,none");
    assert_eq!([&acc["worse"], &acc["better"]], [17, 0]);
}

#[test]
fn each_filter_is_a_metric_and_corpus_scores_are_not_paired() {
    let outcome = gate(&pair("lm-eval-filters"));
    assert_eq!(outcome.metric("exact_match,flexible-extract")["worse"], 2);
    assert!(outcome.metric("bleu,none")["p_value"].is_null());
    assert_eq!(headlines(&outcome).len(), 5);
}

#[test]
fn perplexities_pair_by_document_so_added_ones_are_left_out() {
    let project = pair("lm-eval-filters");
    let gate_prose = || {
        project.gpu_ci("gate --format json --results current/samples_prose* --baseline stored.json")
    };
    let whole = gate(&project).metric("word_perplexity,none");
    remove(&project, "current", "results");
    project
        .gpu_ci("baseline --results current/samples_prose* --output stored.json")
        .exits(0);
    edit_rows(&project, "samples_prose", |rows| {
        let mut added = rows[0].clone();
        (added["doc_id"], added["doc_hash"]) = (99.into(), "f".repeat(64).into());
        for metric in ["word_perplexity", "bits_per_byte"] {
            added[metric] = serde_json::json!([-900.0, 100]);
        }
        rows.push(added);
    });
    let perplexity = gate_prose().exits(0).metric("word_perplexity,none");
    assert_eq!([&whole["worse"], &perplexity["worse"]], [1, 0]);
    crate::support::assert_close(
        &perplexity["current"],
        whole["current"].as_f64().unwrap(),
        1e-9,
    );
    crate::support::assert_close(&perplexity["of_new_cases"], 9_f64.exp(), 1e-6);
}

#[test]
fn rows_that_do_not_name_their_filter_take_it_from_their_order() {
    let project = pair("lm-eval-filters");
    let named = gate(&project).metric("exact_match,strict-match");
    edit_rows(&project, "samples_worded", |rows| {
        rows.iter_mut()
            .for_each(|row| drop(row.as_object_mut().unwrap().remove("filter")));
    });
    assert_eq!(gate(&project).metric("exact_match,strict-match"), named);
}

#[test]
fn the_results_file_finds_its_own_samples_and_no_others() {
    let project = pair("lm-eval-group");
    let results = find(&project, "current", "results");
    assert_eq!(
        gate_paths(&project, &results, "baseline").metric("acc,none")["worse"],
        17
    );
    project.write("current/copy.json", project.read(&results));
    let copy = gate_paths(&project, "current/copy.json", "baseline").exits(1);
    assert!(copy.metric("acc,none")["worse"].is_null());
    assert_close(&copy.slice("acc,none", "take")["current"], 0.375, 1e-12);
}

#[test]
fn a_samples_file_alone_is_its_task_alone() {
    let project = pair("lm-eval-filters");
    let [current, baseline] = ["current", "baseline"].map(|run| find(&project, run, "worded"));
    for _ in ["with its results file", "without"] {
        let outcome = gate_paths(&project, &current, &baseline);
        let names = ["exact_match,flexible-extract", "exact_match,strict-match"];
        assert_eq!(headlines(&outcome), names);
        assert_eq!(outcome.metric(names[0])["worse"], 2);
        let _ = fs::remove_file(
            project.path(
                &current
                    .replace("samples_worded", "results")
                    .replace(".jsonl", ".json"),
            ),
        );
    }
}

#[test]
fn corpus_scores_need_the_results_file() {
    let project = pair("lm-eval-filters");
    remove(&project, "current", "results");
    let outcome = gate_alone(&project).exits(2);
    outcome.says("bleu cannot be worked out from samples");
}

#[test]
fn an_unweighted_group_keeps_the_harnesss_score() {
    let project = pair("lm-eval-group");
    let unweighted = (0.4 + 0.375 + 0.5) / 3.0 + 0.01;
    edit_json(&project, "results", |it| {
        it["results"]["arithmetic"]["acc,none"] = json!(unweighted)
    });
    let outcome = gate(&project).exits(1);
    assert_close(&outcome.metric("acc,none")["current"], unweighted, 1e-12);
    assert_close(&outcome.slice("acc,none", "times")["current"], 0.5, 1e-12);
}

#[test]
fn the_declared_direction_beats_the_name() {
    let project = pair("lm-eval-group");
    for run in ["baseline", "current"] {
        let path = find(&project, run, "results");
        project.write(
            &path,
            project
                .read(&path)
                .replace("\"acc\": true", "\"acc\": false"),
        );
    }
    assert_eq!(
        gate(&project).exits(0).metric("acc,none")["verdict"],
        "improved"
    );
}

#[test]
fn perplexities_of_several_tasks_are_judged_apart() {
    let run = |easy: f64| {
        json!({"results": {"easy": {"word_perplexity": easy}, "hard": {"word_perplexity": 900.0}},
               "versions": {}, "config": {"model_args": "api_key=SECRET,pretrained=gpt2"}})
        .to_string()
    };
    let project = Project::new()
        .file("old.json", run(4.0))
        .file("new.json", run(5.0));
    let outcome = gate_paths(&project, "new.json", "old.json").exits(1);
    let outcome = outcome.says("gpt2").never_says("SECRET");
    assert_eq!(
        outcome.metric("easy/word_perplexity")["verdict"],
        "regression"
    );
}

#[test]
fn samples_that_are_not_the_whole_run_are_refused() {
    let refused = |part, change: fn(&mut Vec<serde_json::Value>), why| {
        let project = pair(if part == "worded" {
            "lm-eval-filters"
        } else {
            "lm-eval-group"
        });
        edit_rows(&project, part, change);
        gate(&project).exits(2).says(why);
    };
    refused(
        "add",
        |rows| rows.truncate(19),
        "it holds 19 of the 20 documents",
    );
    refused(
        "add",
        |rows| rows.push(rows[3].clone()),
        ":21: document 3 is repeated",
    );
    refused(
        "add",
        |rows| rows[0]["acc"] = json!(0.5),
        "but 0.4 in the results file",
    );
    refused(
        "worded",
        |rows| rows.truncate(23),
        "document 11 lacks a filter",
    );
    let project = pair("lm-eval-group");
    remove(&project, "current", "take");
    gate(&project)
        .exits(2)
        .says("the samples file of take is missing");
}

#[test]
fn a_score_that_is_no_number_is_a_mismatch() {
    for written in ["NaN", "null", "\"N/A\""] {
        let project = pair("lm-eval-0.3");
        edit(&project, "results", |text| {
            text.replacen("0.525", written, 1)
        });
        assert_eq!(gate(&project).exits(1).metric("acc")["verdict"], "mismatch");
    }
}

#[test]
fn scores_of_other_tasks_are_a_mismatch() {
    let project = pair("lm-eval-0.3");
    edit_json(&project, "results", |it| {
        it["results"] = json!({"add": {"acc": 1.0, "acc_norm": 1.0}})
    });
    assert_eq!(gate(&project).exits(1).report()["verdict"], "mismatch");
}

#[test]
fn fields_of_the_document_are_slices_and_clusters() {
    let project = pair("lm-eval-group");
    let outcome = gate_with(&project, "slices: [level], cluster: sum").never_says("20 + 2");
    let sizes = ["small", "large"].map(|it| outcome.slice("acc,none", it)["n"].as_u64().unwrap());
    assert_eq!(sizes.iter().sum::<u64>(), 40);
    gate_with(&project, "slices: [levle]")
        .exits(2)
        .says("no case has the field levle");
}

#[test]
fn a_field_that_holds_each_cases_own_text_is_no_slice() {
    let project = pair("lm-eval-filters");
    edit(&project, "worded", |text| {
        text.replace("\"sum\":", "\"subject\":")
    });
    let worded = find(&project, "current", "worded");
    project
        .run(&["baseline", "--results", &worded, "--output", "b.json"])
        .exits(0);
    assert!(!project.read("b.json").contains("20 * 2"));
}

#[test]
fn samples_of_long_documents_are_recognised() {
    let project = pair("lm-eval-group");
    edit_rows(&project, "samples_add", |rows| {
        rows[0]["doc"]["context"] = json!("word ".repeat(20_000))
    });
    assert_eq!(gate(&project).metric("acc,none")["worse"], 17);
}

#[test]
fn a_results_file_alone_is_a_baseline_for_a_run_with_samples() {
    let project = pair("lm-eval-filters");
    project.write(
        "scores.json",
        project.read(&find(&project, "current", "results")),
    );
    gate_paths(&project, "current", "scores.json").exits(0);
}

#[test]
fn shards_by_task_are_one_run_and_a_new_task_is_left_out() {
    let project = pair("lm-eval-group");
    let [add, take, times] = ["add", "take", "times"].map(|task| find(&project, "current", task));
    let shards = format!("--results {add} --results {take} --results {times}");
    let whole = project.gpu_ci(&format!("gate --format json {shards} --baseline baseline"));
    assert_eq!(whole.metric("acc,none")["worse"], 17);
    let grown = gate_paths(&project, "current", &add).exits(0);
    assert_eq!(grown.report()["suites"][0]["new_cases"]["count"], 20);
}

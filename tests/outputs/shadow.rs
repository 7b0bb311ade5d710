use gpu_ci::config::TextScore;
use gpu_ci::readers::text_scores;
use serde_json::json;

use crate::support::assert_close;
use crate::{gate, sample_rows, suite};

#[test]
fn every_score_equals_its_python_original() {
    use TextScore::*;
    let rows = sample_rows("texts.jsonl");
    assert!(rows.len() > 200);
    for row in rows {
        let references = row["reference"].as_array().unwrap().iter();
        let references: Vec<&str> = references.map(|text| text.as_str().unwrap()).collect();
        for metric in [ExactMatch, F1, RougeL, Bleu] {
            let ours = text_scores::score(metric, row["prediction"].as_str().unwrap(), &references);
            let theirs = row["expected"][text_scores::name(metric)].as_f64().unwrap();
            assert!((ours - theirs).abs() < 1e-6, "{metric:?} {ours} for {row}");
        }
    }
}

/// Forty answers, of which the first `wrong` name another city.
fn traffic(wrong: usize, latency_ms: f64) -> Vec<u8> {
    let row = |id: usize| {
        let city = if id < wrong { "Lyon" } else { "Paris" };
        let row = json!({
            "id": id,
            "prediction": format!("It is in {city}."),
            "reference": ["It is in Paris.", "Paris"],
            "latency_ms": latency_ms,
        });
        format!("{row}\n")
    };
    (0..40).map(row).collect::<String>().into()
}

#[test]
fn a_candidates_answers_are_gated_against_productions_with_latency_beside_them() {
    let keys = "score: [exact_match, f1, rouge_l, bleu]";
    let production = traffic(0, 40.0);
    gate(&suite(keys, &production, &production)).exits(0);

    let outcome = gate(&suite(keys, &production, &traffic(10, 55.0)));
    let outcome = outcome.exits(1).never_says("Lyon");
    assert_close(&outcome.metric("exact_match")["current"], 0.75, 1e-12);
    assert_close(&outcome.metric("f1")["current"], 0.9375, 1e-12);
    for name in ["exact_match", "f1", "rouge_l", "bleu"] {
        assert_eq!(outcome.metric(name)["verdict"], "regression");
    }
    assert_eq!(outcome.metric("latency_ms")["verdict"], "info");
    assert_close(&outcome.metric("latency_ms")["current"], 55.0, 1e-12);
}

#[test]
fn answers_that_are_not_scored_yet_are_never_replaced() {
    let production = traffic(0, 40.0);
    let project = crate::support::Project::new()
        .file("production.jsonl", &production)
        .file("answers.jsonl", traffic(10, 55.0));
    let outcome = project.gpu_ci("gate --results answers.jsonl --baseline production.jsonl");
    outcome
        .exits(2)
        .says("set `score: ")
        .never_says("gpu-ci baseline");
    let outcome = project.gpu_ci("baseline --results answers.jsonl --output production.jsonl");
    outcome.exits(2).says("holds answers");
    assert_eq!(project.read("production.jsonl").as_bytes(), production);
}

#[test]
fn texts_that_are_too_long_to_align_are_a_mismatch_that_names_the_limit() {
    let row = |words: usize| {
        let text = "a ".repeat(words);
        format!(r#"{{"id": 1, "prediction": "{text}", "reference": "{text}"}}"#) + "\n"
    };
    for score in ["rouge_l", "wer", "cer"] {
        let config = format!(
            "suites: [{{name: long, results: r.jsonl, baseline: b.jsonl, score: [{score}]}}]"
        );
        let project = crate::support::Project::new()
            .file("gpu-ci.config.yml", config)
            .file("b.jsonl", row(500));
        project.write("r.jsonl", row(500));
        project.gpu_ci("gate").exits(0);
        project.write("r.jsonl", row(100_001));
        project
            .gpu_ci("gate")
            .exits(1)
            .says("limit of 10 billion")
            .says("(mismatch)");
    }
}

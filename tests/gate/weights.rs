//! Corpus figures: a stated score that is not its cases' plain mean, and `weight`.

use serde_json::{Value, json};

use crate::support::assert_close;
use crate::{Gating, pair, rows};

/// 60 utterances, of 2 and 50 words in turn, with these numbers of wrong words.
fn utterances(short: u32, long: u32) -> String {
    let case = |id: u32| {
        let (wrong, words) = if id.is_multiple_of(2) {
            (short, 2)
        } else {
            (long, 50)
        };
        json!({"id": id, "wer": f64::from(wrong) / f64::from(words), "words": words})
    };
    let corpus = f64::from(short + long) / 52.0;
    json!({"wer": corpus, "cases": Vec::from_iter((0..60).map(case))}).to_string()
}

#[test]
fn a_stated_score_and_its_cases_are_both_gated() {
    let corpus_worse = pair(utterances(1, 1), utterances(0, 8)).judged().exits(1);
    assert_eq!(corpus_worse.metric("wer")["verdict"], "improved");
    assert_eq!(corpus_worse.metric("wer (stated)")["verdict"], "regression");
    let cases_worse = pair(utterances(0, 8), utterances(1, 1)).judged().exits(1);
    assert_eq!(cases_worse.metric("wer")["verdict"], "regression");
}

#[test]
fn a_stored_baseline_keeps_the_stated_score() {
    // With no error at all, the stated score is by chance the mean of its cases.
    for (short, long) in [(1, 1), (0, 0)] {
        let project = pair("", utterances(short, long));
        project
            .gpu_ci("baseline --results results.json --output baseline.json")
            .exits(0);
        project.write("results.json", utterances(0, 8));
        let stated = project.judged().exits(1).metric("wer (stated)");
        assert_close(&stated["baseline"], f64::from(short + long) / 52.0, 1e-12);
    }
}

#[test]
fn a_baseline_of_one_score_is_set_against_the_stated_one() {
    pair(json!({"wer": 2.0 / 52.0}).to_string(), utterances(1, 1))
        .gate("")
        .exits(0)
        .says("unchanged");
}

#[test]
fn weight_gives_the_corpus_figure_a_paired_test() {
    let outcome = pair(utterances(1, 1), utterances(0, 8))
        .suite("weight: words")
        .judged()
        .exits(1);
    let wer = outcome.metric("wer");
    assert_close(&wer["baseline"], 2.0 / 52.0, 1e-12);
    assert_close(&wer["current"], 8.0 / 52.0, 1e-12);
    assert_eq!(
        (&wer["reason"], &wer["worse"]),
        (&json!("confirmed"), &json!(30))
    );
    // The ratio estimator's: residuals of ±(1 + 2 · 6/52) words, over 1,560 words, times t(59).
    let reach = 2.000_995_378 * (64.0 / 52.0) * 60.0 / 59_f64.sqrt() / 1560.0;
    assert_close(&wer["interval"][1], 6.0 / 52.0 + reach, 1e-9);
    assert_eq!(
        outcome.report()["suites"][0]["metrics"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn one_heavy_case_is_one_piece_of_evidence() {
    let run = |first: f64| {
        rows(
            50,
            |case| json!({"wer": if case == 0 { first } else { 0.1 }, "words": if case == 0 { 100 } else { 10 }}),
        )
    };
    let wer = pair(run(0.1), run(0.4))
        .suite("weight: words")
        .judged()
        .exits(0)
        .metric("wer");
    assert_eq!(
        (&wer["verdict"], &wer["p_value"]),
        (&json!("inconclusive"), &json!(0.5))
    );
}

#[test]
fn weights_that_cannot_be_used_are_refused() {
    let run = |words: Value| {
        rows(
            3,
            |case| json!({"wer": 0.1, "words": if case == 1 { words.clone() } else { json!(4) }}),
        )
    };
    let gate = |before: String, words, column| {
        pair(before, run(words))
            .suite(&format!("weight: {column}"))
            .gate("")
    };
    gate(run(json!(4)), json!(4), "word")
        .exits(2)
        .says("Did you mean `words`?");
    gate(run(json!(4)), json!(0), "words")
        .exits(1)
        .says("q0001 has another weight");
    gate(run(json!(4)), json!(-1), "words")
        .exits(2)
        .says("is -1 in the case q0001");
    gate(run(json!(4)), Value::Null, "words")
        .exits(2)
        .says("is missing in the case q0001");
    gate(rows(3, |_| json!({"wer": 0.1})), json!(4), "words")
        .exits(1)
        .says("baseline.json: there is no column");
}

#[test]
fn new_cases_get_a_score_of_their_own() {
    let run = |count| rows(count, |case| json!({"accuracy": case < 21}));
    let project = pair(run(20), run(24));
    project
        .gate("")
        .exits(0)
        .says("4 new cases not in the baseline; there, accuracy is 25.0%");
    assert_eq!(project.judged().metric("accuracy")["of_new_cases"], 0.25);
}

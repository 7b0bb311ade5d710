//! Metrics computed from a row's `prediction` and `reference`. Each gives the values of the
//! Python code that the field uses, quirks included, so that published figures carry over.

mod bleu;
mod python;
mod rouge;
mod squad;

use std::hash::Hash;

use foldhash::HashMap;

use crate::config::TextScore;

/// The metric's name in reports and in the config.
pub fn name(metric: TextScore) -> &'static str {
    match metric {
        TextScore::ExactMatch => "exact_match",
        TextScore::F1 => "f1",
        TextScore::RougeL => "rouge_l",
        TextScore::Bleu => "bleu",
    }
}

/// From 0 to 1, against one or more references. With none it is NaN, which never passes the gate.
pub fn score(metric: TextScore, prediction: &str, references: &[&str]) -> f64 {
    if references.is_empty() {
        return f64::NAN;
    }
    let best = |against: fn(&str, &str) -> f64| {
        let scores = references.iter().map(|text| against(prediction, text));
        scores.fold(0.0, f64::max)
    };
    match metric {
        TextScore::ExactMatch => best(squad::exact_match),
        TextScore::F1 => best(squad::f1),
        TextScore::RougeL => best(rouge::rouge_l),
        TextScore::Bleu => bleu::sentence_bleu(prediction, references),
    }
}

/// The harmonic mean of precision and recall.
fn f_measure(shared: usize, predicted: usize, expected: usize) -> f64 {
    match shared {
        0 => 0.0,
        _ => 2.0 * shared as f64 / (predicted + expected) as f64,
    }
}

fn counts<T: Hash + Eq>(items: impl IntoIterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::default();
    for item in items {
        *counts.entry(item).or_default() += 1;
    }
    counts
}

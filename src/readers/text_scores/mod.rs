//! Metrics computed from a row's `prediction` and `reference`. Each gives the values of the
//! Python code that the field uses, quirks included, so that published figures carry over.

mod bleu;
mod overlap;
mod python;
mod rouge;
mod squad;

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

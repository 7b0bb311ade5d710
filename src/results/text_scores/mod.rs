//! Metrics computed from a row's `prediction` and `reference`.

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

/// From 0 to 1, against one or more references.
pub fn score(_metric: TextScore, _prediction: &str, _references: &[&str]) -> f64 {
    f64::NAN
}

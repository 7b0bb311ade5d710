//! Metrics computed from a row's `prediction` and `reference`. Each gives the values of the
//! Python code that the field uses, quirks included, so that published figures carry over.

mod bleu;
mod errors;
mod limit;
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
        TextScore::Wer => "wer",
        TextScore::Cer => "cer",
    }
}

/// From 0 to 1, against one or more references. With none it is NaN, which never passes the gate.
pub fn score(metric: TextScore, prediction: &str, references: &[&str]) -> f64 {
    if references.is_empty() {
        return f64::NAN;
    }
    let best = |against: fn(&str, &str) -> f64| {
        let scores = references.iter().map(|text| against(prediction, text));
        // A NaN, for texts that are too long to score, comes out on top.
        scores.max_by(f64::total_cmp).unwrap_or(f64::NAN)
    };
    match metric {
        TextScore::ExactMatch => best(squad::exact_match),
        TextScore::F1 => best(squad::f1),
        TextScore::RougeL => best(rouge::rouge_l),
        TextScore::Bleu => bleu::sentence_bleu(prediction, references),
        TextScore::Wer | TextScore::Cer => {
            error_rate(metric, prediction, references).map_or(f64::NAN, |it| it.rate)
        }
    }
}

/// The column that weighs an error rate's cases, so that their mean is the rate of the corpus.
pub fn weight_name(metric: TextScore) -> Option<&'static str> {
    match metric {
        TextScore::Wer => Some("wer_words"),
        TextScore::Cer => Some("cer_characters"),
        _ => None,
    }
}

/// Against the closest reference. `None` for a score that is no error rate.
pub fn error_rate(
    metric: TextScore,
    prediction: &str,
    references: &[&str],
) -> Option<errors::Rate> {
    let against = match metric {
        TextScore::Wer => errors::of_words,
        TextScore::Cer => errors::of_characters,
        _ => return None,
    };
    let rates = references
        .iter()
        .map(|reference| against(prediction, reference));
    rates.min_by(|a, b| a.rate.total_cmp(&b.rate))
}

//! A document of lm-eval's samples, in words.

use serde_json::Value;

use crate::config::Reading;
use crate::model::Quote;
use crate::readers::harness::quoting::{self, Usual};
use crate::readers::harness::value::{number, private_id, text, whole};

/// Where data sets keep an id of their own.
const IDS: [&str; 8] = [
    "id",
    "task_id",
    "question_id",
    "unique_id",
    "qid",
    "idx",
    "ind",
    "key",
];

pub fn quote(row: &Value, reading: &Reading) -> Quote {
    let (doc, answers) = (&row["doc"], &row["filtered_resps"]);
    // For multiple choice there is a request for each choice, and its answer is a log-likelihood.
    let likelihoods = answers
        .as_array()
        .into_iter()
        .flatten()
        .map_while(|answer| number(&answer[0]));
    let likeliest = likelihoods
        .enumerate()
        .max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)));
    let gold = text(&row["target"])
        .and_then(|place| place.parse().ok())
        .filter(|_| likeliest.is_some());
    let choice = |place: Option<usize>| Some(argument(row, place?, 1)).filter(|it| it.is_string());
    let usual = Usual {
        question: argument(row, 0, 0),
        prediction: choice(likeliest.map(|(place, _)| place)).unwrap_or(answers),
        reference: choice(gold).unwrap_or(&row["target"]),
    };
    let own = IDS.iter().find_map(|key| text(&doc[key])).map(private_id);
    Quote {
        own_id: own.or_else(|| Some(format!("doc_id {}", whole(&row["doc_id"])?))),
        ..quoting::quote(&[doc, row], &usual, reading)
    }
}

/// Early 0.4 versions write lists where later ones write objects.
fn argument(row: &Value, request: usize, place: usize) -> &Value {
    match &row["arguments"] {
        Value::Array(_) => &row["arguments"][request][place],
        named => &named[format!("gen_args_{request}")][format!("arg_{place}")],
    }
}

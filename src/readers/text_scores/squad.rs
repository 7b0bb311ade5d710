//! Exact match and token F1, as the SQuAD 2.0 evaluation script defines them.

use super::overlap::{counts, f_measure};
use super::python;

pub fn exact_match(prediction: &str, reference: &str) -> f64 {
    let (prediction, reference) = (normalise(prediction), normalise(reference));
    f64::from(python::split(&prediction).eq(python::split(&reference)))
}

pub fn f1(prediction: &str, reference: &str) -> f64 {
    let (prediction, reference) = (normalise(prediction), normalise(reference));
    let predicted = counts(python::split(&prediction));
    let expected = counts(python::split(&reference));
    if predicted.is_empty() && expected.is_empty() {
        return 1.0;
    }
    let shared = (predicted.iter())
        .filter_map(|(word, count)| Some(count.min(expected.get(word)?)))
        .sum();
    f_measure(shared, predicted.values().sum(), expected.values().sum())
}

/// Lower case, with no ASCII punctuation and no English articles.
fn normalise(text: &str) -> String {
    let mut bare = text.to_lowercase();
    bare.retain(|c| !c.is_ascii_punctuation());
    let mut kept = String::with_capacity(bare.len());
    for piece in bare.split_inclusive(|c| !python::is_word(c)) {
        let word = piece.trim_end_matches(|c| !python::is_word(c));
        let is_article = matches!(word, "a" | "an" | "the");
        kept.push_str(if is_article { " " } else { word });
        kept.push_str(&piece[word.len()..]);
    }
    kept
}

//! ROUGE-L's F-measure, as the `rouge-score` package computes it with no stemmer.

use foldhash::HashMap;

use super::overlap::f_measure;

pub fn rouge_l(prediction: &str, reference: &str) -> f64 {
    let (prediction, reference) = (prediction.to_lowercase(), reference.to_lowercase());
    let (predicted, expected) = (tokens(&prediction), tokens(&reference));
    let shared = longest_common_subsequence(&predicted, &expected);
    f_measure(shared, predicted.len(), expected.len())
}

/// `rouge-score` keeps ASCII letters and digits, and nothing else.
fn tokens(text: &str) -> Vec<&str> {
    (text.split(|c: char| !c.is_ascii_alphanumeric()))
        .filter(|token| !token.is_empty())
        .collect()
}

/// Hunt and Szymanski's method, which visits only the pairs of tokens that match.
fn longest_common_subsequence(first: &[&str], second: &[&str]) -> usize {
    let mut places: HashMap<&str, Vec<usize>> = HashMap::default();
    for (place, token) in second.iter().enumerate().rev() {
        places.entry(token).or_default().push(place);
    }
    // For each length, the earliest place in `second` at which such a subsequence ends.
    let mut ends: Vec<usize> = Vec::new();
    for &place in first.iter().filter_map(|token| places.get(token)).flatten() {
        let length = ends.partition_point(|&end| end < place);
        match ends.get_mut(length) {
            Some(end) => *end = place,
            None => ends.push(place),
        }
    }
    ends.len()
}

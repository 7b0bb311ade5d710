//! Cutting a metric's name into words, with `_` around each.

use std::collections::HashSet;

/// Longer than any few known words together.
const SQUASHED_BYTES: usize = 40;

/// `_top_1_accuracy_` of `top1Accuracy`. `f1` stays one word.
pub fn words(name: &str) -> String {
    let mut words = String::from("_");
    let mut last = '_';
    for letter in name.chars() {
        let digits_start = letter.is_numeric() && last.is_alphabetic() && !words.ends_with("_f");
        let capital_starts = letter.is_uppercase() && !last.is_uppercase();
        let breaks = !letter.is_alphanumeric() || digits_start || capital_starts;
        if breaks && !words.ends_with('_') {
            words.push('_');
        }
        if letter.is_alphanumeric() {
            words.extend(letter.to_lowercase());
        }
        last = letter;
    }
    // mAP is the one common name whose capital starts no word.
    words.replace("_m_ap", "_map").replace("_n_dcg", "_ndcg") + "_"
}

/// `_exact_match_` of `exactmatch`: a word is cut only where all its pieces are known.
pub fn separated(name: &str, known: &HashSet<&str>) -> String {
    let cut = |word: &str| pieces(word, known).unwrap_or(word.to_owned());
    let words = words(&name.to_lowercase());
    words.split('_').map(cut).collect::<Vec<_>>().join("_")
}

fn pieces(word: &str, known: &HashSet<&str>) -> Option<String> {
    if known.contains(word) || word.len() > SQUASHED_BYTES {
        return Some(word.to_owned());
    }
    (2..word.len()).rev().find_map(|end| {
        let (first, rest) = word.split_at_checked(end)?;
        let rest = (known.contains(first) && rest.len() > 1).then(|| pieces(rest, known))??;
        Some(format!("{first}_{rest}"))
    })
}

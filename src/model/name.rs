//! Comparing names as people write them.

/// Whether `word` is one of the space-separated `words`.
pub fn among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// A name without padding, and with `_` between its words.
pub fn plain_name(name: &str) -> String {
    let blank = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
    let words: Vec<_> = name.split(blank).filter(|word| !word.is_empty()).collect();
    words.join("_")
}

/// `Exact Match` is `exact_match`.
pub fn same_name(a: &str, b: &str) -> bool {
    plain_name(a).to_lowercase() == plain_name(b).to_lowercase()
}

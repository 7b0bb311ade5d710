//! sacreBLEU's sentence score: the `13a` tokeniser, exponential smoothing and effective order.

use super::overlap::counts;
use super::python;

const MAX_ORDER: usize = 4;

pub fn sentence_bleu(prediction: &str, references: &[&str]) -> f64 {
    let prediction = spaced(prediction);
    let references: Vec<String> = references.iter().map(|text| spaced(text)).collect();
    let predicted: Vec<&str> = python::split(&prediction).collect();
    let expected: Vec<Vec<&str>> = (references.iter())
        .map(|text| python::split(text).collect())
        .collect();

    let orders = MAX_ORDER.min(predicted.len());
    let matches: Vec<usize> = (1..=orders)
        .map(|order| clipped_matches(&predicted, &expected, order))
        .collect();
    if matches.iter().all(|&count| count == 0) {
        return 0.0;
    }
    let mut smoothed = 1.0;
    let mut log_precision = 0.0;
    for (shorter_by, &count) in matches.iter().enumerate() {
        if count == 0 {
            smoothed /= 2.0;
        }
        let credit = if count == 0 { smoothed } else { count as f64 };
        log_precision += (credit / (predicted.len() - shorter_by) as f64).ln();
    }
    brevity_penalty(predicted.len(), &expected) * (log_precision / orders as f64).exp()
}

/// An n-gram counts at most as often as any one reference holds it.
fn clipped_matches(predicted: &[&str], expected: &[Vec<&str>], order: usize) -> usize {
    let allowed: Vec<_> = (expected.iter())
        .map(|tokens| counts(tokens.windows(order)))
        .collect();
    let clip = |(gram, count): (&[&str], usize)| {
        let most = allowed.iter().filter_map(|grams| grams.get(gram)).max();
        most.map_or(0, |&most| count.min(most))
    };
    counts(predicted.windows(order)).into_iter().map(clip).sum()
}

/// Against the reference nearest in length; of two as near, the shorter.
fn brevity_penalty(length: usize, expected: &[Vec<&str>]) -> f64 {
    let lengths = expected.iter().map(Vec::len);
    match lengths.min_by_key(|&other| (other.abs_diff(length), other)) {
        Some(nearest) if nearest > length => (1.0 - nearest as f64 / length as f64).exp(),
        _ => 1.0,
    }
}

/// The text with white space wherever `13a` ends a token.
fn spaced(text: &str) -> String {
    const REPLACEMENTS: [(&str, &str); 6] = [
        ("<skipped>", ""),
        ("-\n", ""),
        ("&quot;", "\""),
        ("&amp;", "&"),
        ("&lt;", "<"),
        ("&gt;", ">"),
    ];
    let mut plain = format!(" {} ", text.trim_end_matches(python::is_space));
    for (from, to) in REPLACEMENTS {
        if plain.contains(from) {
            plain = plain.replace(from, to);
        }
    }
    let mut text = String::with_capacity(2 * plain.len());
    for c in plain.chars() {
        if c.is_ascii_punctuation() && !matches!(c, '\'' | ',' | '-' | '.') {
            text.extend([' ', c, ' ']);
        } else {
            text.push(c);
        }
    }
    let stop = |c: char| c == '.' || c == ',';
    let digit = |c: char| c.is_ascii_digit();
    let text = rewrite_pairs(&text, |a, b| {
        (!digit(a) && stop(b)).then_some([a, ' ', b, ' '])
    });
    let text = rewrite_pairs(&text, |a, b| {
        (stop(a) && !digit(b)).then_some([' ', a, ' ', b])
    });
    rewrite_pairs(&text, |a, b| {
        (digit(a) && b == '-').then_some([a, ' ', b, ' '])
    })
}

/// `re.sub` for a pattern of two characters: matches never overlap.
fn rewrite_pairs(text: &str, rewrite: impl Fn(char, char) -> Option<[char; 4]>) -> String {
    let mut rewritten = String::with_capacity(text.len() + 16);
    let mut rest = text.chars().peekable();
    while let Some(first) = rest.next() {
        match rest.peek().and_then(|&second| rewrite(first, second)) {
            Some(replacement) => {
                rewritten.extend(replacement);
                rest.next();
            }
            None => rewritten.push(first),
        }
    }
    rewritten
}

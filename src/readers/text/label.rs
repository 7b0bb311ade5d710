//! Headings and labels, which tell repeated names apart. They become part of a metric's name, so
//! only a few plain words are taken for one.

use crate::metric::printed_words::{is_of_headings, opens_a_passage, tells_progress};

const LONGEST: usize = 48;
const MOST_WORDS: usize = 5;

/// The words of a label, without their decoration: `eval metrics` of `*** eval metrics ***`.
pub fn words(text: &str) -> Option<&str> {
    if text.len() > 4 * LONGEST {
        return None;
    }
    let text = text.trim_matches(|it: char| !it.is_alphanumeric());
    let is_plain = |it: char| it.is_alphanumeric() || " _-./*@+=()".contains(it);
    let is_a_label = (1..=LONGEST).contains(&text.len())
        && text.chars().all(is_plain)
        && text.split_ascii_whitespace().count() <= MOST_WORDS;
    is_a_label.then_some(text)
}

/// A line that is a label: it is decorated, or is one name after any words such as `Results for`.
/// Other words may be a model's answer, or a log's message that the next run lacks.
pub fn heading(line: &str) -> Option<&str> {
    let line = line.trim();
    if line.ends_with(['.', '!', '?', ',', '…', '(']) {
        return None;
    }
    let text = words(line)?;
    let (before, last) = text.rsplit_once(' ').unwrap_or(("", text));
    let marks = ['=', '-', '*', '#', '~', '─', '━', '[', ']'];
    let is_decorated = line.starts_with("##") || (line.starts_with(marks) && line.ends_with(marks));
    let is_one_name =
        || is_usual(before) && last.is_ascii() && !last.contains('@') && !tells_progress(last);
    if !is_decorated && !is_one_name() {
        return None;
    }
    let is_a_name = |word: &str| {
        let is_a_measure =
            word.starts_with(|it: char| it.is_ascii_digit()) && word.contains(['.', '/']);
        !is_a_measure && !word.starts_with(['/', '('])
    };
    (text.contains(char::is_alphabetic) && text.split(' ').all(is_a_name)).then_some(text)
}

/// Whether it has only the words that headings are made of, and so gives nothing away.
pub fn is_usual(text: &str) -> bool {
    let mut words = text.split([' ', '*']).filter(|it| !it.is_empty());
    words.all(is_of_headings)
}

/// Whether a case's own text follows, as it does after `Prompt:`.
pub fn starts_a_passage(line: &str) -> bool {
    let line = line.trim_ascii_start();
    let Some(colon) = memchr::memchr(b':', &line.as_bytes()[..line.len().min(24)]) else {
        return false;
    };
    line[..colon].split(' ').take(2).any(opens_a_passage)
}

/// Adds a label to those before it, as it is written in a name.
pub fn push(labels: &mut String, label: &str) {
    if labels.len() > 3 * LONGEST {
        return;
    }
    for (place, word) in label
        .split([' ', '*'])
        .filter(|it| !it.is_empty())
        .enumerate()
    {
        match place {
            0 if labels.is_empty() => {}
            0 => labels.push('/'),
            _ => labels.push('_'),
        }
        labels.push_str(word);
    }
}

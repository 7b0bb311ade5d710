//! Word and character error rates, as jiwer computes them by default.

use std::hash::Hash;

use foldhash::HashMap;

use super::limit::too_long;
use super::python::is_space;

/// A case's error rate, and its weight in the rate of the corpus.
#[derive(Clone, Copy)]
pub struct Rate {
    pub rate: f64,
    pub weight: f64,
}

pub fn of_words(prediction: &str, reference: &str) -> Rate {
    rate(&words(prediction), &words(reference))
}

pub fn of_characters(prediction: &str, reference: &str) -> Rate {
    let characters = |text: &str| Vec::from_iter(text.trim_matches(is_space).chars());
    rate(&characters(prediction), &characters(reference))
}

/// jiwer splits at a space, or at a run of any white space. A lone tab joins two words.
fn words(text: &str) -> Vec<&str> {
    let mut rest = text.trim_matches(is_space);
    let (mut words, mut from) = (Vec::new(), 0);
    while let Some(start) = rest[from..].find(is_space).map(|at| from + at) {
        let after = rest[start..].trim_start_matches(is_space);
        let gap = &rest[start..rest.len() - after.len()];
        if gap == " " || gap.chars().nth(1).is_some() {
            words.push(&rest[..start]);
            (rest, from) = (after, 0);
        } else {
            from = start + gap.len();
        }
    }
    words.extend((!rest.is_empty()).then_some(rest));
    words
}

/// Against an empty reference every word is an error. It weighs one, so that those errors count.
fn rate<T: Hash + Eq>(prediction: &[T], reference: &[T]) -> Rate {
    let edits = if too_long(prediction.len(), reference.len()) {
        f64::NAN
    } else {
        distance(prediction, reference) as f64
    };
    let weight = (reference.len() as f64).max(edits.min(1.0));
    Rate {
        rate: edits / weight.max(1.0),
        weight,
    }
}

/// The Levenshtein distance by Myers' bit vectors, which take 64 rows of the table at a time.
fn distance<T: Hash + Eq>(rows: &[T], columns: &[T]) -> usize {
    // For each column, how its cell in the last row so far differs from the one to its left.
    let mut steps = vec![1_i8; columns.len()];
    for block in rows.chunks(64) {
        let mut places = HashMap::<&T, u64>::default();
        for (bit, item) in block.iter().enumerate() {
            *places.entry(item).or_default() |= 1 << bit;
        }
        let (last, mut up, mut down) = (1 << (block.len() - 1), u64::MAX, 0);
        for (item, step) in columns.iter().zip(&mut steps) {
            let same = places.get(item).copied().unwrap_or(0);
            let (rose, fell) = (u64::from(*step > 0), u64::from(*step < 0));
            let across = (((same | fell) & up).wrapping_add(up) ^ up) | same | fell;
            let (rises, falls) = (down | !(across | up), up & across);
            *step = i8::from(rises & last != 0) - i8::from(falls & last != 0);
            let (rises, falls) = (rises << 1 | rose, falls << 1 | fell);
            (up, down) = (falls | !(same | down | rises), rises & (same | down));
        }
    }
    rows.len()
        .saturating_add_signed(steps.iter().map(|&step| isize::from(step)).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_distance_is_that_of_the_plain_table() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut text =
                || String::from_iter((0..random.usize(0..200)).map(|_| random.char('a'..='c')));
            let (a, b) = (text(), text());
            assert_eq!(
                distance(a.as_bytes(), b.as_bytes()),
                strsim::levenshtein(&a, &b)
            );
        }
    }
}

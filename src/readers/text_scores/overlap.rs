//! How much two lists of tokens share.

use std::hash::Hash;

use foldhash::HashMap;

/// The harmonic mean of precision and recall.
pub fn f_measure(shared: usize, predicted: usize, expected: usize) -> f64 {
    match shared {
        0 => 0.0,
        _ => 2.0 * shared as f64 / (predicted + expected) as f64,
    }
}

pub fn counts<T: Hash + Eq>(items: impl IntoIterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::default();
    for item in items {
        *counts.entry(item).or_default() += 1;
    }
    counts
}

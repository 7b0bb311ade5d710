//! Aligning two texts takes work that grows with the product of their lengths.

use crate::log;
use crate::notice::{Notice, counted};

/// As with 100,000 tokens on each side.
const MOST_PAIRS: usize = 10_000_000_000;

/// Says so, if it is. The case must then score NaN, which never passes the gate.
pub fn too_long(predicted: usize, expected: usize) -> bool {
    let is_over = predicted.saturating_mul(expected) > MOST_PAIRS;
    if is_over {
        let (answer, reference) = (counted(predicted, "token"), counted(expected, "token"));
        let message = format!(
            "an answer of {answer} against a reference of {reference} is too long to score"
        );
        let notice = Notice::new(message)
            .cause("The two lengths multiplied are over the limit of 10 billion, so the case scores NaN.")
            .fix("Cut the texts short in the eval, or leave rouge_l, wer and cer out of `score`.");
        log::warning(&notice);
    }
    is_over
}

//! A row's `y_true` and `y_pred`, held until the row is scored.

use super::cell::Cell;
use super::number::{Spelt, spelt};

/// The scores that they give. A file keeps the one that suits its values.
pub const ACCURACY: &str = "accuracy";
pub const ERROR: &str = "mae";

#[derive(Default)]
pub struct Classes {
    truth: String,
    guess: String,
    /// The row has a `y_pred`, though it may be null.
    guessed: bool,
}

pub struct Scored {
    pub correct: bool,
    /// Where both are numbers.
    pub error: Option<f64>,
    /// One of them is no whole number, so they are amounts and not classes.
    pub is_amount: bool,
}

fn number(class: &str) -> Option<f64> {
    match spelt(class) {
        Spelt::Number(value, _) => Some(value),
        _ => None,
    }
}

impl Classes {
    pub fn set_truth(&mut self, cell: Cell) {
        self.truth.clear();
        self.truth.extend(cell.name());
    }

    pub fn set_guess(&mut self, cell: Cell) {
        self.guessed = !matches!(cell, Cell::Other);
        self.guess.clear();
        self.guess.extend(cell.name());
    }

    /// Scores the row, and forgets it. A null guess is a wrong one.
    #[inline]
    pub fn take(&mut self) -> Option<Scored> {
        let guessed = std::mem::take(&mut self.guessed);
        if self.truth.is_empty() {
            return None;
        }
        let numbers = number(&self.truth).zip(number(&self.guess));
        let is_fraction = |value: f64| value.fract().abs() > 0.0;
        let scored = Scored {
            correct: numbers.map_or(self.truth == self.guess, |(truth, guess)| truth == guess),
            error: numbers.map(|(truth, guess)| (truth - guess).abs()),
            is_amount: numbers
                .is_some_and(|(truth, guess)| is_fraction(truth) || is_fraction(guess)),
        };
        self.truth.clear();
        guessed.then_some(scored)
    }
}

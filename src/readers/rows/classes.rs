//! A row's true class and its prediction, held until the row is scored.

use super::cell::Cell;
use super::number::{Spelt, spelt};
use crate::metric::columns::{GUESSES, SURE, TRUTHS};
use crate::model::{ABSENT, is_absent};

/// The scores that they give. A file keeps the one that suits its values.
pub const ACCURACY: &str = "accuracy";
pub const ERROR: &str = "mae";

/// Longer text is an answer in prose, which an exact match would not score fairly.
const LONGEST_CLASS: usize = 40;

/// A column of true classes, or of predicted ones.
#[derive(Clone, Copy)]
pub struct ClassColumn {
    is_predicted: bool,
    rank: usize,
}

impl ClassColumn {
    pub fn of(name: &str) -> Option<Self> {
        [(false, TRUTHS), (true, GUESSES)]
            .into_iter()
            .find_map(|(is_predicted, names)| {
                let rank = names.split(' ').position(|known| known == name)?;
                Some(Self { is_predicted, rank })
            })
    }

    /// Whether its name can mean nothing else.
    pub fn is_sure(self) -> bool {
        self.rank < SURE[usize::from(self.is_predicted)]
    }

    pub fn is_predicted(self) -> bool {
        self.is_predicted
    }
}

#[derive(Default)]
struct Class {
    /// `None` until the row gives one.
    column: Option<ClassColumn>,
    text: String,
    /// It is a list, or prose.
    is_other: bool,
}

/// The row's true class, and its predicted one.
#[derive(Default)]
pub struct Classes([Class; 2]);

/// What the rows' classes give.
#[derive(Default)]
pub struct Scored {
    /// Whether they agree, and by how much they differ.
    correct: Vec<f64>,
    errors: Vec<f64>,
    /// One is no whole number, so they are amounts and not classes.
    has_amounts: bool,
    /// A column's name may mean something else.
    is_unsure: bool,
    has_prose: bool,
    /// In some row both are numbers, or both are words.
    are_alike: bool,
    /// Of the true values that are numbers: their count, their sum and that of their squares.
    moments: [f64; 3],
}

fn number(class: &str) -> Option<f64> {
    match spelt(class) {
        Spelt::Number(value, _) => Some(value),
        _ => None,
    }
}

impl Classes {
    pub fn set(&mut self, column: ClassColumn, cell: Cell) {
        let class = &mut self.0[usize::from(column.is_predicted)];
        if class.column.is_some_and(|best| best.rank < column.rank) {
            return;
        }
        class.column = Some(column);
        class.is_other = match cell {
            Cell::Text(text) => text.len() > LONGEST_CLASS && !column.is_sure(),
            other => matches!(other, Cell::Other),
        };
        class.text.clear();
        if !class.is_other {
            class.text.extend(cell.name());
        }
    }

    /// Scores the row, and forgets it. A null prediction is a wrong one.
    #[inline]
    pub fn score(&mut self, row: usize, scored: &mut Scored) {
        let [truth, guess] = &mut self.0;
        let Some(columns) = truth.column.take().zip(guess.column.take()) else {
            return;
        };
        let is_sure = columns.0.is_sure() && columns.1.is_sure();
        scored.is_unsure |= !is_sure;
        scored.has_prose |= !is_sure && (truth.is_other || guess.is_other);
        if truth.text.is_empty() || guess.is_other || scored.has_prose {
            return;
        }
        let (true_number, guessed_number) = (number(&truth.text), number(&guess.text));
        let numbers = true_number.zip(guessed_number);
        let is_fraction = |value: f64| value.fract().abs() > 0.0;
        scored.are_alike |= true_number.is_some() == guessed_number.is_some();
        scored.has_amounts |= numbers.is_some_and(|(a, b)| is_fraction(a) || is_fraction(b));
        if let Some((value, _)) = numbers {
            scored.add_moments([1.0, value, value * value]);
        }
        let correct = numbers.map_or(truth.text == guess.text, |(a, b)| a == b);
        scored.correct.resize(row, ABSENT);
        scored.correct.push(correct.into());
        scored.errors.resize(row, ABSENT);
        (scored.errors).push(numbers.map_or(f64::NAN, |(a, b)| (a - b).abs()));
    }
}

impl Scored {
    fn add_moments(&mut self, more: [f64; 3]) {
        (self.moments.iter_mut().zip(more)).for_each(|(own, more)| *own += more);
    }

    /// Whole numbers are amounts too where the predictions are seldom right and mostly near. A
    /// wrong class is no nearer than any other.
    fn are_estimates(&self) -> bool {
        let [count, sum, squares] = self.moments;
        let spread = (squares / count - (sum / count).powi(2)).sqrt();
        let misses = || self.errors.iter().filter(|it| **it > 0.0);
        let missed = misses().count() as f64;
        !self.is_unsure
            && count >= 20.0
            && missed > 0.75 * count
            && misses().sum::<f64>() / missed < 0.7 * spread
    }

    /// Adds those of rows that begin at row `first`.
    pub fn append(&mut self, first: usize, more: Self) {
        self.add_moments(more.moments);
        self.has_amounts |= more.has_amounts;
        self.is_unsure |= more.is_unsure;
        self.has_prose |= more.has_prose;
        self.are_alike |= more.are_alike;
        for (all, more) in [
            (&mut self.correct, more.correct),
            (&mut self.errors, more.errors),
        ] {
            if !more.is_empty() {
                all.resize(first, ABSENT);
                all.extend(more);
            }
        }
    }

    /// The metric and its values. Columns with looser names give none where the eval has scored
    /// the rows itself, since it may know that `B` and `b.` are one answer.
    pub fn metric(self, is_scored: impl Fn(&str) -> bool) -> Option<(&'static str, Vec<f64>)> {
        let (name, values) = match self.has_amounts || self.are_estimates() {
            true => (ERROR, self.errors),
            false => (ACCURACY, self.correct),
        };
        let is_doubtful = self.is_unsure && (self.has_prose || !self.are_alike || is_scored(name));
        (!is_doubtful && !values.iter().all(|it| is_absent(*it))).then_some((name, values))
    }
}

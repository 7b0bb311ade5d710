//! One column of a table, and what has been seen in it.

use super::cell::Cell;
use super::names::Role;
use super::number::{Mark, Marks, Spelt, spelt};
use crate::io::limits;
use crate::model::{ABSENT, LabelsBuilder};
use crate::readers::digest::digest;

pub struct Field {
    pub role: Role,
    /// The earliest place that it has in any row, which orders metrics whatever the rows' order.
    pub position: usize,
    /// These two end at the last row that has a value.
    pub values: Vec<f64>,
    pub labels: LabelsBuilder,
    pub seen: Seen,
}

/// The evidence on which a column is taken as a metric, as text, or as damaged.
#[derive(Default)]
pub struct Seen {
    /// Numbers and booleans that the format itself marks as such.
    pub typed: usize,
    /// Numbers and booleans written as text.
    pub spelt: usize,
    pub texts: usize,
    /// Those of the texts that are a number with a unit.
    pub measures: usize,
    pub marks: Marks,
    /// The first row of each kind.
    pub text: Option<usize>,
    pub long_label: Option<usize>,
    pub doubtful_point: Option<usize>,
    /// Every row with a number like `1,234`.
    pub doubtful_commas: Vec<usize>,
}

/// A row gives one column two different values.
pub struct Conflict;

impl Field {
    pub fn new(role: Role) -> Self {
        Self {
            role,
            position: usize::MAX,
            values: Vec::new(),
            labels: LabelsBuilder::default(),
            seen: Seen::default(),
        }
    }

    #[inline]
    pub fn score(&mut self, row: usize, cell: Cell) -> Result<(), Conflict> {
        let value = match cell {
            Cell::Null => return Ok(()),
            Cell::Number(value, _) => self.seen.typed(value),
            Cell::Bool(value) => self.seen.typed(value.into()),
            Cell::Text(text) => match self.seen.written(row, spelt(text)) {
                Some(value) => value,
                None => return Ok(()),
            },
            Cell::Other => {
                self.seen.written(row, Spelt::Text);
                return Ok(());
            }
        };
        if self.values.len() != row {
            if (self.values.get(row)).is_some_and(|known| known.to_bits() != value.to_bits()) {
                return Err(Conflict);
            }
            self.values.resize(row, ABSENT);
        }
        self.values.push(value);
        Ok(())
    }

    pub fn label(&mut self, row: usize, cell: Cell) {
        let Some(mut label) = cell.name() else { return };
        if label.len() > limits::LABEL_BYTES {
            self.seen.long_label.get_or_insert(row);
            if self.role.cluster.is_none() {
                return;
            }
            // The passage that clusters cases is not kept.
            label = format!("#{}", digest(&label)).into();
        }
        self.labels.set(row, &label);
    }

    /// Adds the same column of rows that begin at row `first`.
    pub fn append(&mut self, first: usize, more: Self) {
        self.position = self.position.min(more.position);
        if !more.values.is_empty() {
            self.values.resize(first, ABSENT);
            self.values.extend(more.values);
        }
        self.labels.append(first, more.labels);
        self.seen.append(first, more.seen);
    }
}

impl Seen {
    #[inline]
    fn typed(&mut self, value: f64) -> f64 {
        // pandas fills the gaps of a text column with NaN too.
        self.typed += usize::from(!value.is_nan());
        value
    }

    fn written(&mut self, row: usize, spelt: Spelt) -> Option<f64> {
        match spelt {
            Spelt::Blank => None,
            Spelt::Word(value) => Some(value),
            Spelt::Measure | Spelt::Text => {
                self.measures += usize::from(spelt == Spelt::Measure);
                self.texts += 1;
                self.text.get_or_insert(row);
                None
            }
            Spelt::Number(value, mark) => {
                self.spelt += 1;
                match mark {
                    Mark::None => {}
                    Mark::Point => self.marks.point = true,
                    Mark::Comma => self.marks.comma = true,
                    Mark::DoubtfulPoint => _ = self.doubtful_point.get_or_insert(row),
                    Mark::DoubtfulComma if self.doubtful_commas.last() == Some(&row) => {}
                    Mark::DoubtfulComma => self.doubtful_commas.push(row),
                }
                Some(value)
            }
        }
    }

    fn append(&mut self, first: usize, more: Self) {
        let moved = |row: usize| first + row;
        self.typed += more.typed;
        self.spelt += more.spelt;
        self.texts += more.texts;
        self.measures += more.measures;
        self.marks = self.marks.with(more.marks);
        self.text = self.text.or(more.text.map(moved));
        self.long_label = self.long_label.or(more.long_label.map(moved));
        self.doubtful_point = self.doubtful_point.or(more.doubtful_point.map(moved));
        (self.doubtful_commas).extend(more.doubtful_commas.into_iter().map(moved));
    }
}

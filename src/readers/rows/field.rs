//! One column of a table, and what has been seen in it.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::cell::Cell;
use super::number::{Mark, Marks, Spelt, is_a_verdict, spelt};
use super::role::Role;
use crate::io::limits;
use crate::metric::is_a_breakdown;
use crate::model::{ABSENT, LabelsBuilder};
use crate::readers::digest::digest;
use crate::readers::failed_judges::BROKEN;

const MOST_CURVE_NAMES: usize = 64;

pub struct Field {
    pub role: Role,
    /// The earliest place that it has in any row, which orders metrics whatever the rows' order.
    pub position: usize,
    /// These four end at the last row that has a value.
    pub values: Vec<f64>,
    pub labels: LabelsBuilder,
    /// Written beside the values.
    pub units: LabelsBuilder,
    /// In a survey, a hash of each row's value, or 0 for none.
    pub hashes: Vec<u64>,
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
    /// Numbers with a unit.
    pub measures: usize,
    /// Words such as `correct`, and the first row that has one.
    pub grades: usize,
    pub grade: Option<usize>,
    /// A word says which way is better.
    pub verdicts: bool,
    /// A list holds numbers.
    pub lists: bool,
    /// A survey met a number that is not whole.
    pub fractions: bool,
    /// A label with spaces around it, and whether another has none.
    pub padded: Option<usize>,
    pub unpadded: bool,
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
            units: LabelsBuilder::default(),
            hashes: Vec::new(),
            seen: Seen::default(),
        }
    }

    #[inline]
    pub fn score(&mut self, row: usize, cell: Cell) -> Result<(), Conflict> {
        let value = match cell {
            Cell::Null => return Ok(()),
            Cell::Text(text) if self.role.is_a_status && is_a_breakdown(text) => {
                self.seen.typed(BROKEN)
            }
            Cell::Text(text) if self.role.is_a_status && matches!(spelt(text), Spelt::Text) => {
                return Ok(());
            }
            Cell::Other if self.role.is_a_flag => self.seen.typed(1.0),
            Cell::Text(text) if self.role.is_a_flag => self.seen.typed(match spelt(text) {
                Spelt::Number(value, _) | Spelt::Word(value) if value.is_finite() => value,
                Spelt::Blank | Spelt::Word(_) => 0.0,
                _ => 1.0,
            }),
            Cell::Number(value, _) => self.seen.typed(value),
            Cell::Bool(value) => self.seen.typed(value.into()),
            Cell::Text(text) => match self.written(row, text) {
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

    fn written(&mut self, row: usize, text: &str) -> Option<f64> {
        let spelt = spelt(text);
        match spelt {
            Spelt::Measure(.., unit) => self.units.set(row, unit),
            Spelt::Word(_) | Spelt::Grade(_) => self.seen.verdicts |= is_a_verdict(text),
            Spelt::Text => self.seen.lists |= is_a_printed_list(text),
            _ => {}
        }
        self.seen.written(row, spelt)
    }

    /// Notes whether a column that is not kept holds a number.
    #[inline]
    pub fn pass_over(&mut self, cell: Cell) {
        self.seen.typed += usize::from(match cell {
            Cell::Number(value, _) => !value.is_nan(),
            Cell::Bool(_) => true,
            Cell::Text(text) => {
                self.seen.typed == 0 && fast_float2::parse(text).is_ok_and(f64::is_finite)
            }
            Cell::Null | Cell::Other => false,
        });
    }

    pub fn survey(&mut self, row: usize, cell: Cell) {
        if self.seen.fractions {
            return;
        }
        let Some(name) = cell.name() else { return };
        if matches!(spelt(&name), Spelt::Number(value, _) if value.fract() != 0.0) {
            self.seen.fractions = true;
        }
        self.hashes.resize(row, 0);
        self.hashes.push(FixedState::default().hash_one(&*name) | 1);
    }

    /// Whether it has held only text so far, of few enough values to tell curves apart.
    pub fn may_name_curves(&self) -> bool {
        let is_text = self.values.is_empty() && self.seen.texts > 0;
        (is_text || self.role.tags_curves)
            && !self.role.describes
            && self.labels.distinct() <= MOST_CURVE_NAMES
    }

    /// The cells that it takes memory for.
    pub fn cells(&self) -> usize {
        self.values.len().max(self.hashes.len())
    }

    pub fn label(&mut self, row: usize, cell: Cell) {
        let Some(mut label) = cell.name() else { return };
        match cell {
            Cell::Text(text) if text.len() != label.len() && text != text.trim() => {
                _ = self.seen.padded.get_or_insert(row)
            }
            _ => self.seen.unpadded = true,
        }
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
        if !more.hashes.is_empty() {
            self.hashes.resize(first, 0);
            self.hashes.extend(more.hashes);
        }
        self.labels.append(first, more.labels);
        self.units.append(first, more.units);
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
            Spelt::Grade(value) => {
                self.grades += 1;
                self.grade.get_or_insert(row);
                Some(value)
            }
            Spelt::Text => {
                self.texts += 1;
                self.text.get_or_insert(row);
                None
            }
            Spelt::Number(value, mark) | Spelt::Measure(value, mark, _) => {
                match spelt {
                    Spelt::Number(..) => self.spelt += 1,
                    _ => self.measures += 1,
                }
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
        self.grades += more.grades;
        self.verdicts |= more.verdicts;
        self.lists |= more.lists;
        self.fractions |= more.fractions;
        self.unpadded |= more.unpadded;
        self.grade = self.grade.or(more.grade.map(moved));
        self.padded = self.padded.or(more.padded.map(moved));
        self.marks = self.marks.with(more.marks);
        self.text = self.text.or(more.text.map(moved));
        self.long_label = self.long_label.or(more.long_label.map(moved));
        self.doubtful_point = self.doubtful_point.or(more.doubtful_point.map(moved));
        (self.doubtful_commas).extend(more.doubtful_commas.into_iter().map(moved));
    }
}

/// As pandas writes a list of numbers into a cell.
fn is_a_printed_list(text: &str) -> bool {
    let items = text.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
    let first = items.and_then(|it| {
        it.trim_start_matches(['[', ' '])
            .split([',', ' ', ']'])
            .next()
    });
    first.is_some_and(|first| first.parse::<f64>().is_ok())
}

//! Every value that was printed for each metric, with what may tell it from the others.

use std::rc::Rc;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::names::{Name, Names};
use super::step::Step;
use super::value::Value;
use crate::io::limits;
use crate::metric::{Kind, is_a_width};
use crate::model::Unit;
use crate::readers::rows::Mark;

/// Beyond so many headings and labels, further ones are taken as none.
const MOST_LABELS: usize = u16::MAX as usize;

#[derive(Clone, Copy)]
pub struct Mention {
    pub value: f64,
    /// NaN where it has none.
    pub step: f64,
    /// Places in [`Mentions::labels`].
    pub heading: u16,
    pub label: u16,
    pub rank: u16,
}

#[derive(Default)]
pub struct Metric {
    pub mentions: Vec<Mention>,
    pub unit: Option<String>,
    /// As its [`Name`] was, at least once.
    pub is_marked: bool,
    /// How much of its name is a table's row's.
    pub row_length: usize,
    pub axis: Option<&'static str>,
    /// How often every second value was dropped.
    pub halvings: u32,
    seen: u64,
    /// The last mention is kept only until another comes.
    ends_in_a_spare: bool,
}

#[derive(Default)]
pub struct Mentions {
    pub metrics: IndexMap<Rc<str>, Metric, RandomState>,
    /// The first is empty.
    pub labels: IndexSet<String, RandomState>,
    /// What holds for the line that is being read.
    pub heading: String,
    pub step: Option<Step>,
    pub rank: u16,
    /// How many numbers had no metric's name.
    pub others: usize,
    /// Metrics with a value like `1,234` and like `1.234`.
    doubtful_comma: Option<Rc<str>>,
    doubtful_point: Option<Rc<str>>,
    /// Whether any value has a decimal point, or a decimal comma.
    has_points: bool,
    has_commas: bool,
    kept: usize,
}

impl Mentions {
    /// A metric whose value may have been printed with either decimal mark.
    pub fn ambiguous(&self) -> Option<&str> {
        let (comma, point) = (
            self.doubtful_comma.as_deref(),
            self.doubtful_point.as_deref(),
        );
        match self.has_commas {
            true => comma.or(point),
            false => comma.filter(|_| !self.has_points && point.is_none()),
        }
    }

    /// Says whether the value was one that the metric can have.
    pub fn add(&mut self, name: &Name, label: &str, value: Value, names: &mut Names) -> bool {
        let value = if name.is_of_the_machine {
            value.in_thousands()
        } else {
            value
        };
        let may_have_a_unit = value.is_joined || name.is_of_the_machine;
        let unit = Some(value.suffix).filter(|it| may_have_a_unit && names.is_a_unit(it));
        // `25.1M`, or `16bit`.
        let is_spoilt = value.is_joined && !value.suffix.is_empty() && unit.is_none();
        // `perplexity: 0.6 seconds per pass`.
        let is_a_duration = value.is_a_time()
            && matches!(name.kind, Kind::Share | Kind::ErrorRate | Kind::Perplexity);
        let Some((mut amount, mark)) = value.amount().filter(|_| !is_spoilt && !is_a_duration)
        else {
            self.others += 1;
            return false;
        };
        if amount.fract() == 0.0 && mark == Mark::None && is_a_width(&name.text, amount) {
            return false;
        }
        match mark {
            Mark::Point => self.has_points = true,
            Mark::DoubtfulPoint => self.doubtful_point = Some(name.text.clone()),
            Mark::Comma => self.has_commas = true,
            Mark::DoubtfulComma => self.doubtful_comma = Some(name.text.clone()),
            Mark::None => {}
        }
        let (heading, label) = (
            place(&mut self.labels, &self.heading),
            place(&mut self.labels, label),
        );
        let metric = self.metrics.entry(name.text.clone()).or_default();
        match (unit, &metric.unit) {
            (Some(unit), Some(first)) if unit != first => {
                amount *= Unit::factor(unit, first).unwrap_or(f64::NAN)
            }
            (Some(unit), None) => metric.unit = Some(unit.to_owned()),
            _ => {}
        }
        metric.row_length = name.row_length;
        metric.is_marked |= name.is_marked;
        metric.axis = metric.axis.or(self.step.map(Step::axis));
        self.kept += metric.push(Mention {
            value: amount,
            step: self.step.map_or(f64::NAN, |it| it.count),
            heading,
            label,
            rank: self.rank,
        });
        if self.kept > limits::PRINTED_VALUES
            && let Some(longest) = self.metrics.values_mut().max_by_key(|it| it.mentions.len())
        {
            self.kept -= longest.halve();
        }
        true
    }
}

fn place(labels: &mut IndexSet<String, RandomState>, label: &str) -> u16 {
    if labels.is_empty() {
        labels.insert(String::new());
    }
    match labels.get_index_of(label) {
        Some(place) => place as u16,
        None if labels.len() == MOST_LABELS => 0,
        None => labels.insert_full(label.to_owned()).0 as u16,
    }
}

impl Metric {
    /// Gives how many more are now kept.
    fn push(&mut self, mention: Mention) -> usize {
        let replaced = self.ends_in_a_spare && self.mentions.pop().is_some();
        self.ends_in_a_spare = self.seen.trailing_zeros() < self.halvings;
        self.seen += 1;
        self.mentions.push(mention);
        usize::from(!replaced)
    }

    /// Drops every second value but the last, and gives how many that was.
    fn halve(&mut self) -> usize {
        let (count, mut place) = (self.mentions.len(), 0);
        self.mentions.retain(|_| {
            place += 1;
            place % 2 == 1 || place == count
        });
        self.mentions.shrink_to_fit();
        self.halvings += 1;
        self.ends_in_a_spare = (self.seen - 1).trailing_zeros() < self.halvings;
        count - self.mentions.len()
    }
}

//! Per-case values, stored column-wise.

use anyhow::{Result, bail};
use indexmap::{IndexMap, IndexSet};

use crate::notice::Notice;

/// A metric that a case does not have: left out, null or blank. Any other NaN is a NaN that the
/// eval wrote. Test for it with [`is_absent`].
pub const ABSENT: f64 = f64::from_bits(0x7ff8_0000_ab5e_0000);

pub fn is_absent(value: f64) -> bool {
    value.to_bits() == ABSENT.to_bits()
}

/// The code of a case that has no value in a label column.
pub const UNLABELLED: u32 = u32::MAX;

/// Cases in byte order of their ids, each id once. Every column has one entry a case.
#[derive(Debug, Clone, Default)]
pub struct Cases {
    pub ids: Ids,
    pub metrics: IndexMap<String, Column>,
    pub slices: IndexMap<String, Labels>,
    /// The column that groups dependent cases, and its name.
    pub cluster: Option<(String, Labels)>,
}

#[derive(Debug, Clone, Default)]
pub struct Column {
    /// Each case's value; its mean where several runs were averaged.
    pub values: Vec<f64>,
    /// The values of each run, where there were several. Readers leave it empty.
    pub runs: Vec<Vec<f64>>,
}

/// A text column: each case holds an index into `names`, or [`UNLABELLED`].
#[derive(Debug, Clone, Default)]
pub struct Labels {
    pub names: IndexSet<String>,
    pub codes: Vec<u32>,
}

impl Labels {
    pub fn of(&self, case: usize) -> Option<&str> {
        self.names
            .get_index(self.codes[case] as usize)
            .map(String::as_str)
    }
}

/// Ids end to end in one buffer.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Ids {
    text: String,
    ends: Vec<usize>,
}

impl Ids {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn get(&self, case: usize) -> &str {
        let start = case.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[case]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|case| self.get(case))
    }

    pub fn push(&mut self, id: &str) {
        self.text.push_str(id);
        self.ends.push(self.text.len());
    }
}

/// Collects cases in any order: `case`, then its `metric`, `slice` and `cluster` values.
#[derive(Default)]
pub struct CasesBuilder {
    cases: Cases,
}

impl CasesBuilder {
    pub fn case(&mut self, id: &str) {
        self.cases.ids.push(id);
    }

    pub fn metric(&mut self, name: &str, value: f64) {
        let column = self.cases.metrics.entry(name.to_owned()).or_default();
        column.values.resize(self.cases.ids.len() - 1, ABSENT);
        column.values.push(value);
    }

    pub fn slice(&mut self, column: &str, label: &str) {
        let labels = self.cases.slices.entry(column.to_owned()).or_default();
        set_last(labels, self.cases.ids.len(), label);
    }

    pub fn cluster(&mut self, column: &str, label: &str) {
        let named = || (column.to_owned(), Labels::default());
        let (_, labels) = self.cases.cluster.get_or_insert_with(named);
        set_last(labels, self.cases.ids.len(), label);
    }

    /// Puts the cases in id order. A repeated id is an error that names `origin`.
    pub fn finish(self, origin: &str) -> Result<Cases> {
        let mut cases = self.cases;
        let mut order: Vec<usize> = (0..cases.ids.len()).collect();
        order.sort_by_key(|&case| cases.ids.get(case));
        let mut ids = Ids::default();
        for (place, &case) in order.iter().enumerate() {
            let id = cases.ids.get(case);
            if place > 0 && ids.get(place - 1) == id {
                bail!(
                    Notice::new(format!("{origin}: the id {id} is repeated"))
                        .fix("Give each case an id of its own.")
                );
            }
            ids.push(id);
        }
        cases.ids = ids;
        for column in cases.metrics.values_mut() {
            column.values.resize(order.len(), ABSENT);
            column.values = order.iter().map(|&case| column.values[case]).collect();
        }
        let cluster = cases.cluster.iter_mut().map(|(_, labels)| labels);
        for labels in cases.slices.values_mut().chain(cluster) {
            labels.codes.resize(order.len(), UNLABELLED);
            labels.codes = order.iter().map(|&case| labels.codes[case]).collect();
        }
        Ok(cases)
    }
}

fn set_last(labels: &mut Labels, cases: usize, label: &str) {
    labels.codes.resize(cases - 1, UNLABELLED);
    let (code, _) = labels.names.insert_full(label.to_owned());
    labels.codes.push(code as u32);
}

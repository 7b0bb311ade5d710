//! The `cases` of a stored baseline, streamed into columns.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, SeqAccess, Visitor};

use super::Columns;
use super::number::Cell;
use crate::model::{Cases, Column, Labels, UNLABELLED, mean_of_runs};

/// The cases as they are read.
pub struct Table {
    pub cases: Cases,
    runs: usize,
}

impl Table {
    pub fn new(columns: &Columns, runs: u32) -> Self {
        let runs = runs as usize;
        let column = Column {
            values: Vec::new(),
            runs: vec![Vec::new(); if runs > 1 { runs } else { 0 }],
        };
        let labels = |name: &String| (name.clone(), Labels::default());
        let cases = Cases {
            slices: columns.slices.iter().map(labels).collect(),
            cluster: columns.cluster.as_ref().map(labels),
            metrics: (columns
                .metrics
                .iter()
                .map(|name| (name.clone(), column.clone())))
            .collect(),
            ..Cases::default()
        };
        Self { cases, runs }
    }
}

impl<'de> DeserializeSeed<'de> for Table {
    type Value = Cases;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Cases, D::Error> {
        source.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Table {
    type Value = Cases;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list of cases")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut rows: A) -> Result<Cases, A::Error> {
        while rows.next_element_seed(Row(&mut self))?.is_some() {}
        Ok(self.cases)
    }
}

/// Appends one case to the table.
pub struct Row<'a>(pub &'a mut Table);

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> DeserializeSeed<'de> for Row<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        source.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Row<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a case")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut cells: A) -> Result<(), A::Error> {
        let Table { cases, runs } = self.0;
        let short = || de::Error::custom("a case has fewer values than there are columns");
        let Text(id) = cells.next_element()?.ok_or_else(short)?;
        if (cases.ids.len().checked_sub(1)).is_some_and(|last| cases.ids.get(last) >= &*id) {
            return Err(de::Error::custom(format!(
                "the id {id} is repeated or out of order"
            )));
        }
        cases.ids.push(&id);
        let cluster = cases.cluster.iter_mut().map(|(_, labels)| labels);
        for labels in cases.slices.values_mut().chain(cluster) {
            let label: Option<Text> = cells.next_element()?.ok_or_else(short)?;
            let code = label.map_or(UNLABELLED, |Text(label)| {
                let known = labels.names.get_index_of(&*label);
                known.unwrap_or_else(|| labels.names.insert_full(label.into_owned()).0) as u32
            });
            labels.codes.push(code);
        }
        for column in cases.metrics.values_mut() {
            match cells.next_element()?.ok_or_else(short)? {
                Cell::Same(value) => {
                    column.values.push(value);
                    column.runs.iter_mut().for_each(|run| run.push(value));
                }
                Cell::ByRun(values) if values.len() == *runs => {
                    column.values.push(mean_of_runs(values.iter().copied()));
                    (column.runs.iter_mut().zip(values)).for_each(|(run, value)| run.push(value));
                }
                Cell::ByRun(_) => {
                    return Err(de::Error::custom("a case lacks a value for each run"));
                }
            }
        }
        Ok(())
    }
}

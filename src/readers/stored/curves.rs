//! The `curves` of a stored baseline: `{"loss": {"axis": "step", "points": [[1, 5.9], …]}}`.

use std::fmt;

use anyhow::{Result, bail};
use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

use super::number::Cell;
use crate::model::{Column, Curve, is_absent, mean_of_runs};

#[derive(Default, Deserialize)]
pub struct Curves(IndexMap<String, Stored>);

#[derive(Deserialize)]
struct Stored {
    axis: String,
    points: Points,
}

#[derive(Default)]
struct Points {
    steps: Vec<f64>,
    column: Column,
}

impl Curves {
    pub fn of_runs(self, runs: usize) -> Result<IndexMap<String, Curve>> {
        let curve = |(name, Stored { axis, points }): (String, Stored)| {
            let Points { steps, mut column } = points;
            if column.runs.is_empty() && runs > 1 {
                column.runs = vec![column.values.clone(); runs];
            }
            if steps.is_empty() || column.runs.len().max(1) != runs {
                bail!("the curve {name} lacks a value for each run");
            }
            Ok((
                name,
                Curve {
                    axis,
                    steps,
                    column,
                },
            ))
        };
        self.0.into_iter().map(curve).collect()
    }
}

impl<'de> Deserialize<'de> for Points {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Points {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list of points")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut points: A) -> Result<Self, A::Error> {
        let Column { values, runs } = &mut self.column;
        while let Some((step, cell)) = points.next_element::<(f64, Cell)>()? {
            if self.steps.last() >= Some(&step) {
                return Err(de::Error::custom(format!(
                    "the step {step} is repeated or out of order"
                )));
            }
            self.steps.push(step);
            let value = match cell {
                Cell::Same(value) => {
                    runs.iter_mut().for_each(|run| run.push(value));
                    value
                }
                Cell::ByRun(each) => {
                    if runs.is_empty() && each.len() <= super::header::MAX_RUNS as usize {
                        runs.resize(each.len(), values.clone());
                    }
                    if each.is_empty() || each.len() != runs.len() {
                        return Err(de::Error::custom("a step lacks a value for each run"));
                    }
                    (runs.iter_mut().zip(&each)).for_each(|(run, value)| run.push(*value));
                    mean_of_runs(each.into_iter())
                }
            };
            if is_absent(value) {
                return Err(de::Error::custom(format!("the step {step} has no value")));
            }
            values.push(value);
        }
        Ok(self)
    }
}

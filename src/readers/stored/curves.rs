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
pub struct Points {
    steps: Vec<f64>,
    column: Column,
}

impl Curves {
    /// Gives the curves, in the file's order, the points that were read apart.
    pub fn fill(&mut self, points: Vec<Points>) -> Result<()> {
        if !points.is_empty() && points.len() != self.0.len() {
            bail!("its curves are not laid out alike");
        }
        (self.0.values_mut().zip(points)).for_each(|(curve, points)| curve.points = points);
        Ok(())
    }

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
        while let Some((step, cell)) = points.next_element()? {
            self.push(step, cell).map_err(de::Error::custom)?;
        }
        Ok(self)
    }
}

impl Points {
    pub fn push(&mut self, step: f64, cell: Cell) -> Result<(), String> {
        let Column { values, runs } = &mut self.column;
        if self.steps.last() >= Some(&step) {
            return Err(format!("the step {step} is repeated or out of order"));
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
                    return Err("a step lacks a value for each run".to_owned());
                }
                (runs.iter_mut().zip(&each)).for_each(|(run, value)| run.push(*value));
                mean_of_runs(each.into_iter())
            }
        };
        if is_absent(value) {
            return Err(format!("the step {step} has no value"));
        }
        values.push(value);
        Ok(())
    }
}

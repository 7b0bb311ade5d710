//! Numbers as a baseline spells them: null when absent, and a word when not finite.

use std::fmt;

use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use crate::model::{ABSENT, is_absent};

#[derive(Debug, Clone, Copy)]
pub struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            value if is_absent(value) => out.serialize_none(),
            value if !value.is_finite() => out.collect_str(&value),
            value if value.fract() == 0.0 && value.abs() < 1e15 => out.serialize_i64(value as i64),
            value => out.serialize_f64(value),
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        match Cell::deserialize(source)? {
            Cell::Same(value) => Ok(Self(value)),
            Cell::ByRun(_) => Err(de::Error::custom("expected a number, not a list")),
        }
    }
}

/// One case's metric: a number, or one for each run where the runs disagree.
pub enum Cell {
    Same(f64),
    ByRun(Vec<f64>),
}

impl<'de> Deserialize<'de> for Cell {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(CellVisitor)
    }
}

struct CellVisitor;

impl<'de> Visitor<'de> for CellVisitor {
    type Value = Cell;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a number")
    }

    fn visit_f64<E>(self, value: f64) -> Result<Cell, E> {
        Ok(Cell::Same(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Cell, E> {
        Ok(Cell::Same(value as f64))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Cell, E> {
        Ok(Cell::Same(value as f64))
    }

    fn visit_unit<E>(self) -> Result<Cell, E> {
        Ok(Cell::Same(ABSENT))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Cell, E> {
        (text.trim().parse().map(Cell::Same)).map_err(|_| E::custom("expected a number, not text"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut runs: A) -> Result<Cell, A::Error> {
        let mut values = Vec::new();
        while let Some(Number(value)) = runs.next_element()? {
            values.push(value);
        }
        Ok(Cell::ByRun(values))
    }
}

//! Numbers as the page writes them.

use crate::digits::{magnitude, significant, with_decimals};
use crate::gate::Metric;

/// A change smaller than this is left over from arithmetic.
pub const ROUNDING: f64 = 1e-12;

/// A rate is written in per cent, and its changes in points.
#[derive(Clone, Copy, Default)]
pub struct Unit {
    to_percent: Option<f64>,
    /// Follows a plain value.
    sign: &'static str,
}

impl Unit {
    pub const RATIO: Self = Self {
        to_percent: None,
        sign: "×",
    };

    pub fn of(metric: &Metric) -> Self {
        let range = metric.range.filter(|range| *range > 0.0);
        Self {
            to_percent: range.map(|range| 100.0 / range),
            sign: "",
        }
    }

    pub fn value(self, value: f64) -> String {
        match self.to_percent {
            Some(factor) => format!("{}%", significant(value * factor, 3)),
            None => significant(value, 4) + self.sign,
        }
    }

    /// A value on an axis whose marks are `step` apart.
    pub fn tick(self, value: f64, step: f64) -> String {
        let factor = self.to_percent.unwrap_or(1.0);
        let text = with_decimals(value * factor, -magnitude(step * factor));
        text + self.to_percent.map_or(self.sign, |_| "%")
    }

    /// The size of a change, without its sign.
    pub fn size(self, change: f64) -> String {
        match self.to_percent {
            Some(factor) => {
                let points = change.abs() * factor;
                let digits = if points < 9.95 { 2 } else { 3 };
                format!("{} points", significant(points, digits))
            }
            None => significant(change.abs(), 3),
        }
    }

    pub fn change(self, change: f64) -> String {
        match change {
            _ if change.abs() < ROUNDING => "no change".to_owned(),
            ..0.0 => format!("−{}", self.size(change)),
            _ => format!("+{}", self.size(change)),
        }
    }
}

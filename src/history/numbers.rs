//! Numbers as the page compares and writes them.

use crate::gate::Metric;

/// A change smaller than this is left over from arithmetic.
pub const ROUNDING: f64 = 1e-12;

/// As in the gate, a drop of exactly the tolerance is within it, even in the rounding of an f32.
pub fn exceeds(drop: f64, tolerance: f64) -> bool {
    drop > tolerance * (1.0 + 1e-4)
}

/// A rate is written in per cent, and its changes in points.
#[derive(Clone, Copy, Default)]
pub struct Unit {
    to_percent: Option<f64>,
}

impl Unit {
    pub fn of(metric: &Metric) -> Self {
        let range = metric.range.filter(|range| *range > 0.0);
        Self {
            to_percent: range.map(|range| 100.0 / range),
        }
    }

    pub fn value(self, value: f64) -> String {
        match self.to_percent {
            Some(factor) => format!("{}%", significant(value * factor, 3)),
            None => significant(value, 4),
        }
    }

    /// A value on an axis whose marks are `step` apart.
    pub fn tick(self, value: f64, step: f64) -> String {
        let factor = self.to_percent.unwrap_or(1.0);
        let text = with_decimals(value * factor, -magnitude(step * factor));
        text + self.to_percent.map_or("", |_| "%")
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

pub fn significant(value: f64, digits: i32) -> String {
    with_decimals(value, digits - 1 - magnitude(value))
}

/// The power of ten of the first digit, with room for a value that is a hair under a power.
fn magnitude(value: f64) -> i32 {
    (value.abs().log10() + 1e-9).floor().clamp(-400.0, 400.0) as i32
}

fn with_decimals(value: f64, decimals: i32) -> String {
    let magnitude = magnitude(value);
    if value == 0.0 {
        "0".to_owned()
    } else if (-4..7).contains(&magnitude) {
        format!("{value:.*}", decimals.clamp(0, 12) as usize)
    } else {
        format!("{value:.*e}", (decimals + magnitude).clamp(0, 12) as usize)
    }
}

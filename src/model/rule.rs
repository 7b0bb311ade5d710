//! The terms in which a metric is judged.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Better {
    Higher,
    Lower,
}

impl Better {
    /// What a change is multiplied by to give how much worse it is.
    pub fn sign_of_drop(self) -> f64 {
        match self {
            Self::Higher => -1.0,
            Self::Lower => 1.0,
        }
    }
}

impl fmt::Display for Better {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

/// How far a metric may fall before it counts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tolerance {
    Absolute(f64),
    /// A percentage of the baseline's size.
    Percent(f64),
}

impl Tolerance {
    /// The absolute band around `baseline`.
    pub fn band(self, baseline: f64) -> f64 {
        match self {
            Self::Absolute(band) => band,
            Self::Percent(percent) => percent / 100.0 * baseline.abs(),
        }
    }
}

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let size = |digits: &str| {
            let size = digits.trim().parse::<f64>().ok();
            size.filter(|size| size.is_finite() && *size >= 0.0)
        };
        match text.trim().strip_suffix('%') {
            Some(digits) => size(digits).map(Self::Percent),
            None => size(text).map(Self::Absolute),
        }
        .ok_or_else(|| format!("`{text}` is not a tolerance; write one like 0.01 or 5%"))
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absolute(band) => write!(out, "{band}"),
            Self::Percent(percent) => write!(out, "{percent}%"),
        }
    }
}

/// What is computed over a metric's cases.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Stat {
    #[default]
    Mean,
    /// From 0 to 100; the median is 50.
    Percentile(f64),
    Max,
}

impl FromStr for Stat {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "mean" => Some(Self::Mean),
            "median" => Some(Self::Percentile(50.0)),
            "max" | "p100" => Some(Self::Max),
            other => (other.strip_prefix('p'))
                .and_then(|digits| digits.parse().ok())
                .filter(|percent| (0.0..100.0).contains(percent))
                .map(Self::Percentile),
        }
        .ok_or_else(|| {
            format!("`{text}` is not a stat; write mean, median, max or a percentile like p95")
        })
    }
}

impl fmt::Display for Stat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mean => out.write_str("mean"),
            Self::Percentile(50.0) => out.write_str("median"),
            Self::Percentile(percent) => write!(out, "p{percent}"),
            Self::Max => out.write_str("max"),
        }
    }
}

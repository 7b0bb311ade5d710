//! Timings of two commits, measured in rounds. One process is one piece of evidence, however many
//! iterations or requests it timed.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::decide::SLICE_SUSPICION;
use super::stats::{self, Robust};
use super::{Comparison, Metric, Reason};
use crate::metric::Kind;
use crate::model::series::percentile;
use crate::verdict::MetricVerdict;

/// The chance of calling an unchanged commit slower, over every look and every timing.
const LEVEL: f64 = 0.01;
/// Fewer rounds say too little of the noise.
const FIRST_LOOK: u32 = 4;
/// To pass, a slowdown of this many tolerances must be ruled out: surely while rounds are left,
/// and fairly surely after the last.
const RULED_OUT: f64 = 2.0;
const EARLY_PASS_LEVEL: f64 = 0.025;
const LAST_PASS_LEVEL: f64 = 0.05;

/// One timing of the head as a multiple of the base's. These are fields of `report.json`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ratio {
    pub name: String,
    pub slice: Option<String>,
    pub ratio: f64,
    /// The 95% interval of `ratio`; null after one round.
    pub interval: Option<[f64; 2]>,
    /// How much one run typically differs from the next, as a share of its value.
    pub noise: Option<f64>,
}

/// Whether a metric depends on the machine, and was compared with the other side.
pub fn is_gated_timing(metric: &Metric) -> bool {
    let compared = metric.tolerance.is_some() && metric.delta.is_some();
    metric.kind == Kind::Machine && compared && metric.verdict != MetricVerdict::Mismatch
}

pub fn crosses_a_bound(metric: &Metric) -> bool {
    matches!(metric.reason, Reason::BelowMin | Reason::AboveMax)
}

/// Each gated timing of the first round, as every round's comparison has it.
pub struct Rounds {
    timings: Vec<Vec<Metric>>,
    pub played: u32,
    most: u32,
}

impl Rounds {
    pub fn begin(first: &Comparison, most: u32) -> Self {
        let timings = first
            .metrics
            .iter()
            .filter(|metric| is_gated_timing(metric));
        let timings = timings.map(|metric| vec![metric.clone()]).collect();
        let played = 1;
        Self {
            timings,
            played,
            most,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.timings.is_empty()
    }

    /// Fails with the name of a timing that the round lacks.
    pub fn add(&mut self, round: &Comparison) -> Result<(), String> {
        let timings = round
            .metrics
            .iter()
            .filter(|metric| is_gated_timing(metric));
        let by_name: HashMap<_, _> = timings.map(|metric| (metric.key(), metric)).collect();
        for rounds in &mut self.timings {
            let found = by_name.get(&rounds[0].key()).ok_or(&rounds[0].name)?;
            rounds.push((*found).clone());
        }
        self.played += 1;
        Ok(())
    }

    /// After an even number of rounds each side has gone first equally often.
    fn is_a_look(&self, played: u32) -> bool {
        played == self.most || (played >= FIRST_LOOK && played.is_multiple_of(2))
    }

    /// Puts each timing's verdict so far in `comparison`. True when more rounds would change nothing.
    pub fn judge(&self, comparison: &mut Comparison) -> (Vec<Ratio>, bool) {
        let looks = (1..=self.most).filter(|played| self.is_a_look(*played));
        let level = LEVEL / looks.count() as f64;
        let is_last = self.played >= self.most;
        let pass_level = if is_last {
            LAST_PASS_LEVEL
        } else {
            EARLY_PASS_LEVEL
        };
        let estimates = Vec::from_iter(self.timings.iter().map(|rounds| Estimate::of(rounds)));
        let adjusted = |sign: f64| {
            let p_values = estimates.iter().map(|it| it.drop.p_beyond(0.0, sign));
            stats::step_up(&Vec::from_iter(p_values))
        };
        let (p_worse, p_better) = (adjusted(1.0), adjusted(-1.0));

        let mut judged = HashMap::new();
        for (place, (estimate, rounds)) in estimates.iter().zip(&self.timings).enumerate() {
            let (drop, tolerance) = (estimate.drop, estimate.tolerance);
            let beyond = |change: f64| change > tolerance * (1.0 + 1e-9) + 1e-12;
            let ruled_out = drop.p_beyond(RULED_OUT * tolerance, -1.0) <= pass_level;
            let mut metric = estimate.described(&rounds[0]);
            let is_slice = metric.slice.is_some();
            let (verdict, reason) = match () {
                () if !self.is_a_look(self.played) => {
                    (MetricVerdict::Inconclusive, Reason::TooNoisy)
                }
                () if beyond(drop.mean) && p_worse[place] <= level => {
                    (MetricVerdict::Regression, Reason::Confirmed)
                }
                () if beyond(-drop.mean) && p_better[place] <= level => {
                    (MetricVerdict::Improved, Reason::Confirmed)
                }
                // Under heavy noise a slower head can look fast enough by luck.
                () if !beyond(drop.mean)
                    && !beyond(drop.error)
                    && (ruled_out || drop.error == 0.0) =>
                {
                    (MetricVerdict::Pass, estimate.within())
                }
                () if is_slice && is_last && p_worse[place] > SLICE_SUSPICION => {
                    (MetricVerdict::Pass, Reason::WithinNoise)
                }
                () => (MetricVerdict::Inconclusive, Reason::TooNoisy),
            };
            metric.conclude(verdict, reason);
            // A hard bound is judged by the typical round, as a stall must not cross it.
            let crossings = Vec::from_iter(rounds.iter().filter(|round| crosses_a_bound(round)));
            if 2 * crossings.len() > rounds.len() {
                metric.limit = crossings[0].limit;
                metric.conclude(MetricVerdict::Regression, crossings[0].reason);
            }
            judged.insert((metric.name.clone(), metric.slice.clone()), metric);
        }
        let has = |verdict| judged.values().any(|metric| metric.verdict == verdict);
        let is_clear = has(MetricVerdict::Regression) || !has(MetricVerdict::Inconclusive);
        for metric in &mut comparison.metrics {
            let name = (metric.name.clone(), metric.slice.clone());
            if let Some(found) = judged.get(&name).cloned() {
                *metric = found;
            }
        }
        let ratios = estimates.iter().zip(&self.timings);
        let ratios = ratios.filter_map(|(estimate, rounds)| estimate.ratio(&rounds[0]));
        (
            ratios.collect(),
            is_last || (is_clear && self.is_a_look(self.played)),
        )
    }
}

/// One timing over the rounds: as logarithms, unless a value is zero or less.
struct Estimate {
    is_logarithmic: bool,
    /// Multiplies a change into a drop.
    sign: f64,
    base: f64,
    drop: Robust,
    tolerance: f64,
}

impl Estimate {
    fn of(rounds: &[Metric]) -> Self {
        let sides = |round: &Metric| [round.baseline, round.current].map(Option::unwrap_or_default);
        let is_logarithmic = rounds.iter().flat_map(sides).all(|value| value > 0.0);
        let scaled = |value: f64| {
            if is_logarithmic {
                value.max(0.0).ln()
            } else {
                value
            }
        };
        let sign = rounds[0]
            .direction
            .map_or(1.0, |better| better.sign_of_drop());
        let (mut bases, mut drops, mut tolerances) = (Vec::new(), Vec::new(), Vec::new());
        for round in rounds {
            let [base, head] = sides(round);
            let edge = base + sign * round.tolerance.unwrap_or_default();
            bases.push(base);
            drops.push(sign * (scaled(head) - scaled(base)));
            tolerances.push((sign * (scaled(edge) - scaled(base))).min(f64::MAX / 4.0));
        }
        Self {
            is_logarithmic,
            sign,
            base: Robust::of(&bases).mean,
            drop: Robust::of(&drops),
            tolerance: percentile(&mut tolerances, 50.0),
        }
    }

    /// The head's value if it were worse than the base by `drop`.
    fn head(&self, drop: f64) -> f64 {
        if self.is_logarithmic {
            self.base * (self.sign * drop).exp()
        } else {
            self.base + self.sign * drop
        }
    }

    fn head_interval(&self) -> Option<[f64; 2]> {
        let [one, other] = self.drop.interval()?.map(|drop| self.head(drop));
        (one.is_finite() && other.is_finite()).then(|| [one.min(other), one.max(other)])
    }

    fn within(&self) -> Reason {
        if -self.drop.mean > self.tolerance {
            Reason::WithinNoise
        } else {
            Reason::WithinTolerance
        }
    }

    /// The first round's metric, with the figures of all of them.
    fn described(&self, first: &Metric) -> Metric {
        let mut metric = Metric {
            interval: self
                .head_interval()
                .map(|ends| ends.map(|end| end - self.base)),
            tolerance: Some((self.head(self.tolerance) - self.base).abs())
                .filter(|it| it.is_finite()),
            p_value: Some(self.drop.p_beyond(0.0, 1.0)),
            worse: None,
            better: None,
            limit: None,
            detectable: None,
            fell: Vec::new(),
            rose: Vec::new(),
            ..first.clone()
        };
        metric.set_values(self.base, self.head(self.drop.mean));
        metric
    }

    fn ratio(&self, first: &Metric) -> Option<Ratio> {
        self.is_logarithmic.then(|| Ratio {
            name: first.name.clone(),
            slice: first.slice.clone(),
            ratio: self.head(self.drop.mean) / self.base,
            interval: self
                .head_interval()
                .map(|ends| ends.map(|end| end / self.base)),
            // A ratio holds the noise of two runs.
            noise: self
                .drop
                .deviation()
                .map(|deviation| deviation / 2f64.sqrt()),
        })
    }
}

//! From a measured drop to a verdict: the band, the test, and the adjustment of each family of tests.

use std::borrow::Cow;

use super::measure::{Evidence, Paired};
use super::pairing::Pair;
use super::{Metric, Reason, stats};
use crate::model::Stat;
use crate::verdict::MetricVerdict;

pub const HEADLINE_LEVEL: f64 = 0.025;
pub const SLICE_LEVEL: f64 = 0.005;

/// In a noisy suite some slice always dips beyond the band. It is worth a warning, and more GPU
/// time, only when chance would give so clear a dip in any slice less often than this.
pub const SLICE_SUSPICION: f64 = 0.1;

/// Where a comparison stands among the runs that may be spent on it.
#[derive(Debug, Clone, Copy)]
pub struct Look {
    /// Looking again adds chances of a false alarm, so this look has the level divided by so many.
    shares: u32,
    /// No further run will follow.
    pub last: bool,
}

impl Look {
    pub const ONLY: Self = Self {
        shares: 1,
        last: true,
    };

    /// A look before the end of a recheck. It takes so little that the last can have the whole level.
    pub const EARLY: Self = Self {
        shares: 20,
        last: false,
    };

    /// One of the looks that share the level equally.
    pub fn among(extra_runs: u32, last: bool) -> Self {
        let shares = match extra_runs {
            0 => 1,
            extra_runs => extra_runs.max(2),
        };
        Self { shares, last }
    }

    pub fn level(self, usual: f64, sigma: Option<f64>) -> f64 {
        sigma.map_or(usual, stats::normal_tail) / f64::from(self.shares)
    }
}

/// Tests that are adjusted together.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Headlines,
    Slices,
    /// The slices of a metric that has its own `sigma`.
    SlicesOf(String),
}

/// How a drop over some pairs is to be tested.
pub struct Test<'a> {
    pub paired: Paired<'a>,
    pub pairs: Cow<'a, [Pair]>,
    pub family: Family,
    pub level: f64,
    /// The drop that needs no proof, if there is one.
    pub max_drop: Option<f64>,
    /// A slice lost so much that it is suspect, however few its cases.
    pub collapsed: bool,
}

/// A metric, and the test that may still have to decide it.
pub struct Candidate<'a> {
    pub metric: Metric,
    pub test: Option<Test<'a>>,
}

/// Whether `drop` is beyond `band` by more than rounding, among values as large as `scale`.
pub fn exceeds(drop: f64, band: f64, scale: f64) -> bool {
    // 0.75 - 0.74 is a hair over 0.01, and more than a hair where the scores were once f32.
    let rounding = (scale * 2e-7).min(band * 1e-3) + scale * 1e-12;
    drop > band + rounding
}

fn beyond(metric: &Metric, change: f64, band: f64) -> bool {
    exceeds(change, band, metric.baseline.unwrap_or_default().abs())
}

/// With nothing to test, the band alone decides.
pub fn by_band(metric: &mut Metric, tolerance: f64) {
    metric.tolerance = Some(tolerance);
    if beyond(metric, metric.worse_by(), tolerance) {
        metric.conclude(MetricVerdict::Regression, Reason::BeyondTolerance);
    } else if beyond(metric, -metric.worse_by(), tolerance) {
        metric.conclude(MetricVerdict::Improved, Reason::BeyondTolerance);
    } else {
        metric.conclude(MetricVerdict::Pass, Reason::WithinTolerance);
    }
}

/// The default band of one point can be most of a rare rate. One that doubles or halves for the
/// worse inside it may be noise, and is no clean pass.
pub fn doubt_a_small_rate(metric: &mut Metric) {
    let (Some(before), Some(now)) = (metric.baseline, metric.current) else {
        return;
    };
    let twofold = before.min(now) >= 0.0 && before.max(now) >= before.min(now) * 1.999;
    if metric.verdict == MetricVerdict::Pass && metric.worse_by() > 0.0 && twofold {
        metric.conclude(MetricVerdict::Inconclusive, Reason::SmallRate);
    }
}

/// Tests a change that is beyond the band. A drop stays inconclusive until [`settle`].
pub fn by_test<'a>(
    mut metric: Metric,
    evidence: Evidence,
    tolerance: f64,
    test: Test<'a>,
) -> Candidate<'a> {
    by_band(&mut metric, tolerance);
    if test.paired.stat == Stat::Max {
        return Candidate { metric, test: None };
    }
    metric.p_value = Some(1.0);
    match metric.verdict {
        MetricVerdict::Regression => {
            metric.p_value = Some(evidence.p_worse());
            metric.conclude(MetricVerdict::Inconclusive, Reason::Unconfirmed);
        }
        MetricVerdict::Improved if evidence.p_better() <= test.level => {
            metric.reason = Reason::Confirmed
        }
        MetricVerdict::Improved => metric.conclude(MetricVerdict::Pass, Reason::WithinNoise),
        _ => {}
    }
    let test = Some(test);
    Candidate { metric, test }
}

/// Decides the drops that waited for their family's other tests.
pub fn settle(candidates: &mut [Candidate], look: Look) {
    // Where no case got better there is no noise to blame for a slice's dip.
    let metrics = candidates.iter().map(|candidate| &candidate.metric);
    let steady = metrics.filter(|metric| metric.slice.is_none() && metric.better == Some(0));
    let steady: Vec<String> = steady.map(|metric| metric.name.clone()).collect();
    let mut families = std::collections::BTreeMap::<_, Vec<_>>::new();
    for Candidate { metric, test } in candidates {
        if let Some(test) = test {
            families
                .entry(&test.family)
                .or_default()
                .push((metric, &*test));
        }
    }
    for members in families.into_values() {
        let p_values: Vec<f64> = (members.iter())
            .map(|(metric, _)| metric.p_value.unwrap_or(1.0))
            .collect();
        for ((metric, test), adjusted) in members.into_iter().zip(stats::step_up(&p_values)) {
            if metric.reason != Reason::Unconfirmed {
                continue;
            }
            let too_large = test
                .max_drop
                .filter(|limit| beyond(metric, metric.worse_by(), *limit));
            let clear_alone = metric.p_value.is_some_and(|p| p <= HEADLINE_LEVEL);
            let suspect = test.collapsed
                || adjusted <= SLICE_SUSPICION
                || (clear_alone && steady.contains(&metric.name));
            if adjusted <= test.level {
                metric.conclude(MetricVerdict::Regression, Reason::Confirmed);
            } else if too_large.is_some() && look.last {
                metric.limit = too_large;
                metric.conclude(MetricVerdict::Regression, Reason::LargeDrop);
            } else if too_large.is_none() && metric.slice.is_some() && !suspect {
                metric.conclude(MetricVerdict::Pass, Reason::WithinNoise);
            } else {
                let level = test.level / p_values.len() as f64;
                let detectable = test.paired.detectable(&test.pairs, level);
                metric.detectable =
                    detectable.map(|drop| drop.max(metric.tolerance.unwrap_or_default()));
            }
        }
    }
}

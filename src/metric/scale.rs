//! The values that a metric can take.

use anyhow::{Result, bail};

use super::kind::Kind;
use super::name::Meaning;
use crate::config::MetricRule;
use crate::digits::short;
use crate::model::series::Series;
use crate::model::{Better, Stat};
use crate::notice::Notice;

/// A timing that is this many times better is in another unit, or measured nothing.
const ANOTHER_UNIT: f64 = 100.0;

#[derive(Debug, Clone, Copy)]
pub struct Scale {
    /// 1 or 100, where the metric is a rate on that scale.
    pub rate: Option<f64>,
    /// The width of its usual range, of which the default bands are shares.
    pub span: Option<f64>,
    pub least: f64,
    pub greatest: f64,
    /// The config gave it, so nothing is guessed from the values.
    given: bool,
}

/// The largest value that shows whether a rate is written up to 1 or up to 100. One bad
/// utterance can have a word error rate of 1.5, so there it is the mean.
fn top(kind: Kind, series: Series) -> f64 {
    match kind {
        Kind::ErrorRate => series.value(Stat::Mean),
        _ => series.extent().1,
    }
}

impl Scale {
    /// `reference` is the baseline, or this run where there is none.
    pub fn of(
        meaning: &Meaning,
        rule: &MetricRule,
        reference: Series,
        now: Option<Series>,
    ) -> Self {
        if let Some([least, greatest]) = rule.range {
            let is_a_rate = least == 0.0 && (greatest == 1.0 || greatest == 100.0);
            let span = Some(greatest - least).filter(|span| span.is_finite());
            return Self {
                rate: is_a_rate.then_some(greatest),
                span,
                least,
                greatest,
                given: true,
            };
        }
        let (kind, (low, high)) = (meaning.kind, reference.extent());
        let top = top(kind, reference);
        let whole = if top.max(-low) <= 1.0 + 1e-6 {
            1.0
        } else {
            100.0
        };
        let is_judged = meaning.better.is_some() || rule.has_bounds();
        let is_a_rate = match kind {
            _ if top.is_nan() || low < 0.0 || low > high || top > 100.0 => false,
            Kind::Share | Kind::ErrorRate | Kind::Error => true,
            Kind::Signed => whole == 1.0,
            Kind::Unknown => {
                is_judged && whole == 1.0 && now.is_none_or(|now| now.extent().1 <= 1.0 + 1e-6)
            }
            _ => false,
        };
        let anything = (f64::NEG_INFINITY, f64::INFINITY);
        let limits = match kind {
            Kind::Share if is_a_rate => (0.0, whole),
            Kind::Signed => (-whole, whole),
            Kind::Perplexity => (1.0, f64::INFINITY),
            // A policy's or a critic's loss crosses zero. A scorer that failed writes -1 or -100.
            Kind::Loss if now.is_none_or(|now| now.extent().0.fract() != 0.0) => anything,
            Kind::Real | Kind::Unknown | Kind::Work | Kind::Bookkeeping => anything,
            _ => (0.0, f64::INFINITY),
        };
        let rate = is_a_rate.then_some(whole);
        let usual = Self {
            rate,
            span: rate,
            least: limits.0,
            greatest: limits.1,
            given: false,
        };
        // A baseline outside the usual limits shows that this metric has others.
        match usual.outlier(reference) {
            None => usual,
            Some(_) => Self {
                least: anything.0,
                greatest: anything.1,
                ..usual
            },
        }
    }

    pub fn allows(&self, value: f64) -> bool {
        self.outlier(Series::Score(value)).is_none()
    }

    /// A value that the metric cannot take.
    fn outlier(&self, series: Series) -> Option<f64> {
        let (low, high) = series.extent();
        let slack = |limit: f64| 1e-6 * limit.abs().max(1e-3);
        if low > high {
            None
        } else if low < self.least - slack(self.least) {
            Some(low)
        } else {
            (high > self.greatest + slack(self.greatest)).then_some(high)
        }
    }

    /// Why these values cannot be the same measure: a failed scorer's -1, or 75 against 0.75.
    pub fn fault(
        &self,
        name: &str,
        meaning: &Meaning,
        before: Option<Series>,
        now: Series,
    ) -> Option<Notice> {
        if let Some(before) =
            before.filter(|&before| !self.given && is_rescaled(meaning, before, now))
        {
            let [before, now] = [before, now].map(|side| short(side.value(Stat::Mean)));
            return Some(
                Notice::new(format!(
                    "{name} is on another scale: {now} against the baseline's {before}"
                ))
                .cause("One is a share and the other a percentage, or their units differ.")
                .fix("Write both on one scale, or record a new baseline."),
            );
        }
        let value = self.outlier(now).or_else(|| self.outlier(before?))?;
        let limits = match (self.least, self.greatest) {
            (least, f64::INFINITY) => format!("at least {least}"),
            (least, greatest) => format!("between {least} and {greatest}"),
        };
        Some(
            Notice::new(format!(
                "{name} has the value {}, and can only be {limits}",
                value as f32
            ))
            .cause("A scorer failed, or the metric is on another scale.")
            .fix(
                "Mend the eval. If the value is right, give the metric its `range` in the config.",
            ),
        )
    }

    /// `min: 0.6` on a rate from 0 to 100 could never fail, nor could `max: 5` on one from 0 to 1.
    pub fn check_bounds(
        &self,
        name: &str,
        kind: Kind,
        rule: &MetricRule,
        reference: Series,
    ) -> Result<()> {
        // Zero is on both scales.
        if self.given
            || !matches!(kind, Kind::Share | Kind::ErrorRate)
            || top(kind, reference) == 0.0
        {
            return Ok(());
        }
        let most = if kind == Kind::ErrorRate { 2.0 } else { 1.0 };
        for (key, bound) in [("min", rule.min), ("max", rule.max)] {
            let (whole, other, bound, meant) = match (self.rate, bound) {
                (Some(100.0), Some(bound)) if bound > 0.0 && bound < 1.0 => {
                    (100, 1, bound, bound * 100.0)
                }
                (Some(1.0), Some(bound)) if bound > most => (1, 100, bound, bound / 100.0),
                _ => continue,
            };
            bail!(
                Notice::new(format!("{name} is written from 0 to {whole}, and its `{key}` of {bound} from 0 to {other}"))
                    .fix(format!("Write `{key}: {}`. If {bound} is meant, give the metric its `range`.", short(meant)))
            );
        }
        Ok(())
    }
}

fn is_rescaled(meaning: &Meaning, before: Series, now: Series) -> bool {
    let kind = meaning.kind;
    let likely = match kind {
        Kind::Share | Kind::ErrorRate | Kind::Error => 10.0..f64::INFINITY,
        Kind::Unknown | Kind::Signed => 30.0..300.0,
        Kind::Machine => {
            let [before, now] = [before, now].map(|side| side.value(Stat::Mean));
            let gain = if meaning.better == Some(Better::Higher) {
                now / before
            } else {
                before / now
            };
            return before > 0.0 && gain >= ANOTHER_UNIT;
        }
        _ => return false,
    };
    let as_percent = |share: Series, percent: Series| {
        top(kind, share) <= 1.0
            && (1.0 + 1e-6..=100.0).contains(&top(kind, percent))
            && likely.contains(&(percent.value(Stat::Mean) / share.value(Stat::Mean)))
    };
    as_percent(before, now) || as_percent(now, before)
}

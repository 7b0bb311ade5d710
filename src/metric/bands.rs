//! How far a metric may fall.

use anyhow::{Result, bail};

use super::kind::Kind;
use super::resolved::Resolved;
use crate::model::{Better, Tolerance};
use crate::notice::Notice;

/// What a numeric error may grow to where the baseline has none: a few roundings of an f32.
const FRESH_ROUNDING: f64 = 1e-6;

/// The absolute sizes of drop that matter for a metric.
#[derive(Debug, Clone, Copy)]
pub struct Bands {
    pub tolerance: f64,
    /// The drop that needs no proof.
    pub max_drop: f64,
}

impl Resolved<'_> {
    pub fn bands(&self, baseline: f64) -> Bands {
        let tolerance = match self.tolerance {
            Some(given) => given.band(baseline),
            None => self.default_tolerance(baseline.abs()),
        };
        let max_drop = match (self.rule.max_drop, self.scale.span) {
            (Some(given @ Tolerance::Absolute(_)), _) => given.band(baseline),
            (Some(given), _) if baseline != 0.0 => given.band(baseline),
            (_, Some(span)) => span / 10.0,
            (_, None) => baseline.abs() / 4.0,
        };
        Bands {
            tolerance,
            max_drop: max_drop.max(tolerance),
        }
    }

    fn default_tolerance(&self, size: f64) -> f64 {
        let has_cases = self.now.is_some_and(|now| now.sample().is_some());
        let point = match (self.rule.range, self.scale.span) {
            (Some(_), Some(span)) | (None, Some(span @ 1.0)) => Some(span / 100.0),
            _ => None,
        };
        match point {
            // Jailbreaks that go from none to 0.9% must not pass.
            Some(point) if has_cases && self.better == Some(Better::Lower) => {
                point.min(size / 10.0)
            }
            Some(point) => point,
            None if self.kind != Kind::NumericError => size / 100.0,
            None if size == 0.0 => FRESH_ROUNDING,
            // Another order of addition can double a rounding error.
            None => size.min(0.01).max(size / 100.0),
        }
    }

    pub(super) fn check_tolerance(&self) -> Result<()> {
        let is_bounded =
            matches!(self.kind, Kind::Share | Kind::ErrorRate) || self.rule.range.is_some();
        if let (Some(Tolerance::Absolute(band)), Some(span)) = (self.tolerance, self.scale.span)
            && is_bounded
            && band > span
        {
            let (name, least) = (&self.name, self.scale.least);
            bail!(
                Notice::new(format!(
                    "{name} lies between {least} and {}, so a tolerance of {band} could never fail",
                    least + span
                ))
                .fix(format!(
                    "Write {} for {band} points, or {band}% for that share of the baseline.",
                    band * span / 100.0
                ))
            );
        }
        Ok(())
    }

    /// A band that is valid, and probably not what was meant.
    pub fn doubt(&self, baseline: f64) -> Option<Notice> {
        let name = &self.name;
        let stops_at_zero = self.scale.rate.is_some()
            && self.better == Some(Better::Higher)
            && self.scale.least == 0.0;
        if stops_at_zero && baseline == 0.0 {
            let message = format!("{name} is 0 in the baseline, so it cannot get worse");
            let fix = "Check that the eval scores it, and record the baseline again.";
            return Some(Notice::new(message).fix(fix));
        }
        match (self.rule.tolerance, self.tolerance?) {
            (_, given) if stops_at_zero && given.band(baseline) >= baseline => {
                let message = format!("{name} can fall to 0 and still be within its tolerance");
                Some(Notice::new(message).fix("On a scale from 0 to 1, one point is 0.01."))
            }
            (Some(own @ Tolerance::Percent(_)), flag @ Tolerance::Absolute(_))
                if self.scale.rate.is_none() =>
            {
                let message =
                    format!("--tolerance {flag} replaces the {own} that the config gives {name}");
                Some(
                    Notice::new(message)
                        .fix("Leave it out, and set each metric's own in the config."),
                )
            }
            _ => None,
        }
    }
}

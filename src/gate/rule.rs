//! The rule for one metric, from the flag, the config, the harness and its name.

use anyhow::{Result, bail};

use super::{Comparison, Metric, Reason};
use crate::config::{MetricRule, Policy};
use crate::digits::short;
use crate::metric::names::{self, Kind};
use crate::model::series::Series;
use crate::model::{Better, Results, Stat, Tolerance, same_name};
use crate::notice::{Notice, nearest};
use crate::verdict::MetricVerdict;

pub struct Rule {
    pub configured: Option<MetricRule>,
    pub better: Option<Better>,
    pub kind: Kind,
    pub stat: Stat,
    tolerance: Option<Tolerance>,
}

/// The absolute sizes of drop that matter for a metric.
#[derive(Debug, Clone, Copy)]
pub struct Bands {
    pub tolerance: f64,
    pub max_drop: f64,
}

impl Rule {
    pub fn new(name: &str, policy: &Policy, baseline: Option<&Results>, current: &Results) -> Self {
        let configured = configured(policy, name).cloned();
        let own = configured.clone().unwrap_or_default();
        let mut sides = [current].into_iter().chain(baseline);
        let declared = sides
            .clone()
            .find_map(|side| side.declared.get(name)?.better);
        let meaning = names::meaning(name);
        let measures_the_machine = sides.any(|side| {
            side.declared
                .get(name)
                .is_some_and(|own| own.role == Some(crate::model::Role::Environment))
        });
        Self {
            configured,
            better: own.better.or(declared).or(meaning.better),
            kind: if measures_the_machine {
                Kind::Environment
            } else {
                meaning.kind
            },
            stat: own.stat.unwrap_or_default(),
            tolerance: (policy.tolerance.or(own.tolerance))
                .or(baseline.and_then(|baseline| baseline.tolerance)),
        }
    }

    pub fn sigma(&self) -> Option<f64> {
        self.configured.as_ref()?.sigma
    }

    pub fn has_bounds(&self) -> bool {
        (self.configured.as_ref()).is_some_and(|rule| rule.min.or(rule.max).is_some())
    }

    /// Whether the config says how far the metric may move.
    pub fn limits_change(&self) -> bool {
        let limits =
            |rule: &MetricRule| rule.tolerance.or(rule.max_drop).is_some() || rule.sigma.is_some();
        self.configured.as_ref().is_some_and(limits)
    }

    /// Whether the config asks for a comparison with the baseline, and not for bounds alone.
    pub fn asks_for_comparison(&self) -> bool {
        self.limits_change() || (self.configured.is_some() && !self.has_bounds())
    }

    /// 1 or 100, where the metric is a rate on that scale.
    pub fn range(&self, series: Series) -> Option<f64> {
        match (self.kind, series.extent()) {
            (_, (low, high)) if low < 0.0 || low > high => None,
            (Kind::Rate | Kind::Unknown, (_, high)) if high <= 1.0 + 1e-6 => Some(1.0),
            (Kind::Rate, (_, high)) if high <= 100.0 => Some(100.0),
            _ => None,
        }
    }

    pub fn bands(&self, metric: &Metric, baseline: f64, has_cases: bool) -> Result<Bands> {
        let max_drop = self.configured.as_ref().and_then(|rule| rule.max_drop);
        for (key, given) in [("tolerance", self.tolerance), ("max-drop", max_drop)] {
            if let Some(share @ Tolerance::Percent(percent)) = given
                && baseline == 0.0
                && percent > 0.0
            {
                let name = &metric.name;
                bail!(
                    Notice::new(format!(
                        "{name}: a {key} of {share} of a baseline of zero is no band"
                    ))
                    .fix(format!("Give it an absolute `{key}`, such as 0.001."))
                );
            }
        }
        if let (Some(Tolerance::Absolute(band)), Some(range), Kind::Rate) =
            (self.tolerance, metric.range, self.kind)
            && band > range
        {
            let name = &metric.name;
            bail!(
                Notice::new(format!(
                    "{name} lies between 0 and {range}, so a tolerance of {band} could never fail"
                ))
                .fix(format!(
                    "Write {} for {band} points, or {band}% for that share of the baseline.",
                    band * range / 100.0
                ))
            );
        }
        let default = match metric.range {
            // Jailbreaks that go from none to 0.9% must not pass.
            Some(1.0) if has_cases && self.better == Some(Better::Lower) => {
                (baseline / 10.0).min(0.01)
            }
            Some(1.0) => 0.01,
            _ => baseline.abs() / 100.0,
        };
        let tolerance = self.tolerance.map_or(default, |given| given.band(baseline));
        let default = metric
            .range
            .map_or(baseline.abs() / 4.0, |range| range / 10.0);
        let max_drop = max_drop.map_or(default, |given| given.band(baseline));
        Ok(Bands {
            tolerance,
            max_drop: max_drop.max(tolerance),
        })
    }

    /// A band that is valid, and probably not what was meant.
    pub fn doubt(&self, metric: &Metric, baseline: f64, bands: Bands) -> Option<Notice> {
        let name = &metric.name;
        let own = self.configured.as_ref().and_then(|rule| rule.tolerance);
        let stops_at_zero = metric.range.is_some() && self.better == Some(Better::Higher);
        if stops_at_zero && baseline == 0.0 {
            let message = format!("{name} is 0 in the baseline, so it cannot get worse");
            let fix = "Check that the eval scores it, and record the baseline again.";
            Some(Notice::new(message).fix(fix))
        } else if stops_at_zero && bands.tolerance >= baseline {
            let message = format!("{name} can fall to 0 and still be within its tolerance");
            Some(Notice::new(message).fix("On a scale from 0 to 1, one point is 0.01."))
        } else if let (
            Some(own @ Tolerance::Percent(_)),
            Some(flag @ Tolerance::Absolute(_)),
            None,
        ) = (own, self.tolerance, metric.range)
        {
            let message =
                format!("--tolerance {flag} replaces the {own} that the config gives {name}");
            Some(Notice::new(message).fix("Leave it out, and set each metric's own in the config."))
        } else {
            None
        }
    }

    /// `min: 0.6` on a rate that is written from 0 to 100 could never fail.
    pub fn check_bounds(&self, metric: &Metric) -> Result<()> {
        let min = self.configured.as_ref().and_then(|rule| rule.min);
        let share = min.filter(|min| *min > 0.0 && *min < 1.0);
        if let (Some(share), Some(100.0)) = (share, metric.range) {
            let (name, percent) = (&metric.name, short(share * 100.0));
            bail!(
                Notice::new(format!(
                    "{name} is written from 0 to 100, and its `min` as a share, {share}"
                ))
                .fix(format!("Write `min: {percent}`."))
            );
        }
        Ok(())
    }
}

/// Whether `drop` is beyond `band` by more than rounding, among values as large as `scale`.
pub fn exceeds(drop: f64, band: f64, scale: f64) -> bool {
    // 0.75 - 0.74 is a hair over 0.01, and more than a hair where the scores were once f32.
    let rounding = (scale * 2e-7).min(band * 1e-3) + scale * 1e-12;
    drop > band + rounding
}

/// Hard bounds have the last word on a metric that could be measured.
pub fn apply_bounds(rule: &MetricRule, metric: &mut Metric, whole_run: Option<f64>) {
    let measured = metric.verdict != MetricVerdict::Mismatch;
    let Some(value) = whole_run.filter(|_| measured) else {
        return;
    };
    let beyond = |by: f64| by > value.abs() * 1e-7;
    let below = rule
        .min
        .filter(|min| beyond(min - value))
        .map(|min| (min, Reason::BelowMin));
    let above = rule
        .max
        .filter(|max| beyond(value - max))
        .map(|max| (max, Reason::AboveMax));
    if let Some((limit, reason)) = below.or(above) {
        if metric.current != whole_run {
            metric.set_values(metric.baseline.unwrap_or(f64::NAN), value);
            metric.interval = None;
        }
        metric.limit = Some(limit);
        metric.conclude(MetricVerdict::Regression, reason);
    } else if metric.verdict == MetricVerdict::Info && rule.min.or(rule.max).is_some() {
        metric.conclude(MetricVerdict::Pass, Reason::WithinBounds);
    }
}

/// The closest of the config's entries: the full name, else the name without its filter, else
/// the bare name.
pub fn configured<'a>(policy: &'a Policy, name: &str) -> Option<&'a MetricRule> {
    let entries = policy.metrics.iter();
    let matching = entries.filter_map(|(key, rule)| Some((closeness(key, name)?, rule)));
    matching
        .min_by_key(|(closeness, _)| *closeness)
        .map(|(_, rule)| rule)
}

fn closeness(key: &str, name: &str) -> Option<usize> {
    let spellings = [name, names::without_filter(name), names::bare(name)];
    spellings
        .iter()
        .position(|spelling| same_name(key, spelling))
}

/// A metric that the config names and the results lack is a mismatch.
pub fn report_unmatched(policy: &Policy, comparison: &mut Comparison) {
    let names: Vec<String> = comparison
        .headlines()
        .map(|metric| metric.name.clone())
        .collect();
    for key in policy.metrics.keys() {
        if names.iter().any(|name| closeness(key, name).is_some()) {
            continue;
        }
        let fix = match nearest(key, names.iter().map(String::as_str)) {
            Some(guess) => format!("Did you mean `{guess}`? Correct it under `metrics`."),
            None => "Have the eval write it, or remove it from `metrics`.".to_owned(),
        };
        let message = format!("the config names {key}, which the results lack");
        comparison.mismatches.push(Notice::new(message).fix(fix));
        comparison.metrics.push(Metric {
            name: key.clone(),
            verdict: MetricVerdict::Mismatch,
            reason: Reason::NotComparable,
            ..Metric::default()
        });
    }
}

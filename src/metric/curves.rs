//! Curves that are judged as one number: timings, whose every step is noisy, and those that the
//! config gives a `stat`.

use super::kind::Kind;
use super::sides::Sides;
use crate::config::MetricRule;
use crate::model::series::{Sample, Series};
use crate::model::{Curve, Stat};
use crate::notice::Notice;

/// Puts a score in the place of each curve, and says which stat it is.
pub fn summarise(sides: &mut Sides, kind: Kind, rule: &mut MetricRule) -> Option<Stat> {
    let (before, now) = (
        sides.before.and_then(Series::curve),
        sides.now.and_then(Series::curve),
    );
    let end = *before.or(now)?.steps.last()?;
    let median = (kind == Kind::Machine).then_some(Stat::Percentile(50.0));
    let stat = rule.stat.take().or(median)?;
    if let Some((before, now)) = before.zip(now) {
        let places = before.steps.iter().zip(before.places_in(now));
        let mut lacking = places.filter(|(_, place)| place.is_none());
        // A timing may be logged by the clock, at other steps in each run.
        let what = match lacking.next() {
            _ if now.steps.last() < Some(&end) => Some(format!(
                "ends before {} {end}, where the baseline's does",
                now.axis
            )),
            Some((step, _)) if kind != Kind::Machine => {
                Some(format!("lacks {} {step} of the baseline", now.axis))
            }
            _ => None,
        };
        if let Some(what) = what {
            let notice = Notice::new(format!("{} {what}", sides.name));
            sides.fault =
                Some(notice.fix("Run and log as the baseline did, or adopt a new baseline."));
        }
    }
    let score = |curve: &Curve| {
        let sample = Sample {
            column: &curve.column,
            weights: None,
            logarithms: false,
        };
        // A run that logs once, at a later end, has no earlier step to offer.
        let count = curve.steps.partition_point(|step| *step <= end).max(1);
        Series::Score(sample.aggregate(0..count, stat))
    };
    sides.before = before.map(score).or(sides.before);
    sides.now = now.map(score).or(sides.now);
    Some(stat)
}

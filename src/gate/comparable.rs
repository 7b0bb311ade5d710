//! What keeps a metric of two runs from being compared.

use std::borrow::Cow;

use anyhow::{Result, bail};

use super::headline::{Judged, Runs};
use super::measure::Paired;
use super::missing_values::{SCORE_EVERY_CASE, in_cases};
use super::pairing::Pair;
use super::subjects::Subject;
use super::{CaseList, Metric};
use crate::metric::names::{Kind, may_count};
use crate::model::series::Series;
use crate::model::{Better, Results, Stat, is_absent};
use crate::notice::Notice;

pub fn require_cases(subject: &Subject, paired: bool, runs: &Runs) -> Result<()> {
    let only_scores = |series| matches!(series, Some(Series::Score(_)));
    let lacking = match runs.baseline {
        Some(baseline) if !only_scores(subject.now) => baseline,
        _ => runs.current,
    };
    let key = if subject.rule.stat != Stat::Mean && only_scores(subject.now) {
        "stat"
    } else if subject.rule.sigma().is_some()
        && !paired
        && [subject.before, subject.now].into_iter().any(only_scores)
    {
        "sigma"
    } else {
        return Ok(());
    };
    let (origin, name) = (&lacking.origin, subject.name);
    bail!(
        Notice::new(format!(
            "{origin}: `{key}` needs cases, and {name} is only a score here"
        ))
        .fix(format!(
            "Have the eval write a row for each case, or remove `{key}`."
        ))
    )
}

/// The pairs with a finite value on both sides. The others are a mismatch or a warning.
pub fn usable_pairs<'a>(
    name: &str,
    paired: Paired<'a>,
    runs: &Runs,
    judged: &mut Judged,
) -> Cow<'a, [Pair]> {
    let all = &paired.pairing.pairs;
    let values = |pair: &Pair| {
        (
            paired.baseline.values[pair.before()],
            paired.current.values[pair.now()],
        )
    };
    let usable = |pair: &Pair| values(pair).0.is_finite() && values(pair).1.is_finite();
    if all.iter().all(usable) {
        return Cow::Borrowed(all);
    }
    let [mut lost, mut spoilt, mut unscored] = [(); 3].map(|()| CaseList::default());
    for pair in all.iter().filter(|pair| !usable(pair)) {
        let (before, now) = values(pair);
        let list = match (is_absent(before), is_absent(now)) {
            // A harness that gives the whole-run score has left out the cases of other tasks.
            (true, true) if runs.current.scores.contains_key(name) => continue,
            (true, true) => &mut unscored,
            _ if !now.is_finite() => &mut lost,
            (true, false) => &mut unscored,
            (false, _) => &mut spoilt,
        };
        list.add(paired.pairing.current.ids.get(pair.now()));
    }
    let baseline = runs.baseline.map_or("", |baseline| &baseline.origin);
    let lost = in_cases(
        &runs.current.origin,
        name,
        "is missing or not finite",
        &lost,
    );
    let spoilt = in_cases(baseline, name, "is not finite", &spoilt);
    judged.mismatch = (lost.map(|notice| notice.fix(SCORE_EVERY_CASE)))
        .or(spoilt.map(|notice| notice.fix("Record the baseline again.")));
    judged.warning = in_cases(baseline, name, "has no value", &unscored)
        .map(|notice| notice.cause("They are left out of it."));
    Cow::Owned(all.iter().copied().filter(usable).collect())
}

/// Why the two values cannot be set against each other.
pub fn incomparable(
    subject: &Subject,
    metric: &Metric,
    whole: Option<f64>,
    runs: &Runs,
) -> Option<Notice> {
    let name = subject.name;
    let unusable = |results: &Results, series: Option<Series>| {
        let fault = if series.is_some() {
            "is not a finite number"
        } else {
            "is absent"
        };
        Notice::new(format!("{}: {name} {fault}", results.origin))
    };
    let Some(now) = whole.and(metric.current) else {
        let fix = "Have the eval write it. If it is gone for good, record a new baseline.";
        return Some(unusable(runs.current, subject.now).fix(fix));
    };
    let baseline = runs.baseline.filter(|_| subject.exempt.is_none())?;
    let Some(before) = metric.baseline else {
        return Some(unusable(baseline, subject.before).fix("Record a new baseline."));
    };
    let highest = |series: Option<Series>| series.map_or(0.0, |series| series.extent().1);
    let as_percent = |share: f64, share_series, percent: f64, percent_series| {
        let likely = match subject.rule.kind {
            Kind::Rate => 10.0..f64::INFINITY,
            Kind::Unknown => 30.0..300.0,
            Kind::Unbounded | Kind::Environment => return false,
        };
        highest(share_series) <= 1.0
            && (1.0 + 1e-6..=100.0).contains(&highest(percent_series))
            && likely.contains(&(percent / share))
    };
    let rescaled = as_percent(before, subject.before, now, subject.now)
        || as_percent(now, subject.now, before, subject.before);
    // A failed scorer's -1, or five percent written as 5, is no gain.
    let (low, high) = subject.now?.extent();
    let beyond_best = |range: f64| match metric.direction {
        Some(Better::Lower) => low < 0.0,
        _ => high > range * (1.0 + 1e-6),
    };
    let is_whole = |value: f64| value > 1.0 && value.fract() == 0.0;
    let counted = may_count(name) && is_whole(before) && is_whole(now);
    let impossible =
        !counted && subject.rule.kind == Kind::Rate && metric.range.is_some_and(beyond_best);
    (rescaled || impossible).then(|| {
        Notice::new(format!(
            "{name} is on another scale: {now:.4} against the baseline's {before:.4}"
        ))
        .cause(
            "One is a share and the other a percentage, or a value lies outside the rate's range.",
        )
        .fix("Write both on one scale, or record a new baseline.")
    })
}

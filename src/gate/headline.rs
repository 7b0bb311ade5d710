//! One metric over the whole suite: whether it is gated, whether it can be compared, and how.

use std::borrow::Cow;

use anyhow::{Result, bail};

use super::decide::{self, Candidate, Family, HEADLINE_LEVEL, Look, Test};
use super::measure::Paired;
use super::names::Kind;
use super::pairing::{Pair, Pairing};
use super::series::{self, Series};
use super::subjects::Subject;
use super::{CaseList, Metric, Reason, slices};
use crate::config::Stat;
use crate::notice::{Notice, counted};
use crate::results::{Results, is_absent};
use crate::verdict::MetricVerdict;

/// What all of a suite's metrics share.
pub struct Runs<'a> {
    pub baseline: Option<&'a Results>,
    pub current: &'a Results,
    pub pairing: Option<&'a Pairing<'a>>,
    pub clustered: bool,
    pub look: Look,
}

#[derive(Default)]
pub struct Judged<'a> {
    /// The headline, then its slices.
    pub candidates: Vec<Candidate<'a>>,
    pub mismatch: Option<Notice>,
    pub warning: Option<Notice>,
}

pub fn judge<'a>(subject: &Subject<'a>, runs: &Runs<'a>) -> Result<Judged<'a>> {
    let Subject { name, rule, .. } = subject;
    let mut metric = Metric {
        name: (*name).to_owned(),
        stat: (rule.stat != Stat::Mean).then(|| rule.stat.to_string()),
        direction: rule.better,
        range: subject
            .before
            .or(subject.now)
            .and_then(|series| rule.range(series)),
        reason: subject.exempt.unwrap_or_default(),
        ..Metric::default()
    };
    let mut judged = Judged::default();
    let paired = paired(subject, runs);
    require_cases(subject, paired.is_some(), runs)?;

    let pairs = paired.map(|paired| usable_pairs(name, paired, runs, &mut judged));
    let pairs = pairs.filter(|pairs| !pairs.is_empty());
    let measured = paired.zip(pairs).map(|(paired, pairs)| {
        let evidence = paired.measure(&pairs, &mut metric);
        (paired, pairs, evidence)
    });
    if measured.is_none() {
        let value =
            |series: Option<Series>| series.map_or(f64::NAN, |series| series.value(rule.stat));
        metric.set_values(value(subject.before), value(subject.now));
        metric.n = series::case_count(runs.current);
    }

    let compared = subject.exempt.is_none();
    if compared || rule.configured.is_some() {
        judged.mismatch = judged
            .mismatch
            .or_else(|| incomparable(subject, &metric, runs));
        if judged.mismatch.is_some() || (compared && paired.is_some() && measured.is_none()) {
            metric.conclude(MetricVerdict::Mismatch, Reason::NotComparable);
        }
    } else {
        judged = Judged::default();
    }
    let comparable = compared && metric.verdict != MetricVerdict::Mismatch;
    let Some(baseline) = metric.baseline.filter(|_| comparable) else {
        judged.candidates.push(Candidate { metric, test: None });
        return Ok(judged);
    };

    let bands = rule.bands(&metric, baseline, measured.is_some())?;
    let Some((paired, pairs, evidence)) = measured else {
        decide::by_band(&mut metric, bands.tolerance);
        let slices = slices::of_scores(&metric, runs, &mut judged.mismatch);
        judged.candidates.push(Candidate { metric, test: None });
        judged.candidates.extend(slices);
        return Ok(judged);
    };
    let slices = slices::of_cases(
        &metric,
        paired,
        &pairs,
        bands.tolerance,
        rule.sigma(),
        runs.look,
    );
    paired.list_changes(&pairs, &mut metric);
    let test = Test {
        paired,
        pairs,
        family: Family::Headlines,
        level: runs.look.level(HEADLINE_LEVEL, rule.sigma()),
        max_drop: Some(bands.max_drop),
    };
    judged
        .candidates
        .push(decide::by_test(metric, evidence, bands.tolerance, test));
    judged.candidates.extend(slices);
    Ok(judged)
}

fn paired<'a>(subject: &Subject<'a>, runs: &Runs<'a>) -> Option<Paired<'a>> {
    let (Series::Cases(baseline), Series::Cases(current)) = subject.before.zip(subject.now)? else {
        return None;
    };
    let pairing = runs.pairing?;
    Some(Paired {
        pairing,
        baseline,
        current,
        stat: subject.rule.stat,
        better: subject.rule.better,
        clusters: pairing.clusters().filter(|_| runs.clustered),
    })
}

fn require_cases(subject: &Subject, paired: bool, runs: &Runs) -> Result<()> {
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
fn usable_pairs<'a>(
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
    let describe = |origin: &str, list: &CaseList, fault: &str| {
        let (first, cases) = (list.ids.first()?, counted(list.count, "case"));
        Some(Notice::new(format!(
            "{origin}: {name} {fault} in {cases}, such as {first}"
        )))
    };
    let lost = describe(&runs.current.origin, &lost, "is missing or not finite");
    let spoilt = describe(baseline, &spoilt, "is not finite");
    judged.mismatch = (lost.map(|notice| {
        notice.fix("Have the eval write a number for every case; a failed case is usually 0.")
    }))
    .or(spoilt.map(|notice| notice.fix("Record the baseline again.")));
    judged.warning = describe(baseline, &unscored, "has no value")
        .map(|notice| notice.cause("They are left out of it."));
    Cow::Owned(all.iter().copied().filter(usable).collect())
}

/// Why the two values cannot be set against each other.
fn incomparable(subject: &Subject, metric: &Metric, runs: &Runs) -> Option<Notice> {
    let name = subject.name;
    let unusable = |results: &Results, series: Option<Series>| {
        let fault = if series.is_some() {
            "is not a finite number"
        } else {
            "is absent"
        };
        Notice::new(format!("{}: {name} {fault}", results.origin))
    };
    let Some(now) = metric.current else {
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
    rescaled.then(|| {
        Notice::new(format!(
            "{name} is on another scale: {now:.4} against the baseline's {before:.4}"
        ))
        .cause("One is a share from 0 to 1, and the other a percentage.")
        .fix("Write both on one scale, or record a new baseline.")
    })
}

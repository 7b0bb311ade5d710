//! One metric over the whole suite: whether it is gated, whether it can be compared, and how.

use anyhow::Result;

use super::comparable::{incomparable, require_cases, usable_pairs};
use super::decide::{self, Candidate, Family, HEADLINE_LEVEL, Look, Test};
use super::measure::Paired;
use super::missing_values::{check_coverage, check_unpaired};
use super::pairing::Pairing;
use super::subjects::Subject;
use super::{Metric, Reason, slices};
use crate::model::series::{self, Series};
use crate::model::{Results, Stat};
use crate::notice::Notice;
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
    /// This run's value over all its cases, new ones included, which hard bounds judge.
    pub whole: Option<f64>,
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
    rule.check_bounds(&metric)?;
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
    if paired.is_none() {
        check_unpaired(name, runs.current, &mut judged);
        check_coverage(name, runs, &mut judged);
    }

    let covers_all = metric.n == series::case_count(runs.current);
    let whole = match subject.now {
        Some(now) if !covers_all => Some(now.value(rule.stat)).filter(|value| value.is_finite()),
        _ => metric.current,
    };
    judged.whole = whole;

    let compared = subject.exempt.is_none();
    if compared || rule.configured.is_some() {
        judged.mismatch = judged
            .mismatch
            .or_else(|| incomparable(subject, &metric, whole, runs));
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

    let bands = rule.bands(
        &metric,
        baseline,
        matches!(subject.now, Some(Series::Cases(_))),
    )?;
    judged.warning = rule.doubt(&metric, baseline, bands).or(judged.warning);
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

//! A metric over each slice of the suite. Slices inherit the headline's absolute band.

use std::borrow::Cow;

use super::decide::{self, Candidate, Family, Look, SLICE_LEVEL, Test};
use super::headline::Runs;
use super::measure::Paired;
use super::pairing::Pair;
use super::{Metric, Reason, parallel};
use crate::notice::Notice;
use crate::verdict::MetricVerdict;

/// In a slice of at least this many cases, a rate that loses half its range needs no proof.
const COLLAPSE_CASES: usize = 10;

fn slice_of(headline: &Metric, slice: String) -> Metric {
    Metric {
        name: headline.name.clone(),
        slice: Some(slice),
        stat: headline.stat.clone(),
        direction: headline.direction,
        range: headline.range,
        ..Metric::default()
    }
}

pub fn of_cases<'a>(
    headline: &Metric,
    paired: Paired<'a>,
    pairs: &[Pair],
    tolerance: f64,
    sigma: Option<f64>,
    look: Look,
) -> Vec<Candidate<'a>> {
    let judge = |(slice, pairs): (String, Vec<Pair>)| {
        let mut metric = slice_of(headline, slice);
        let evidence = paired.measure(&pairs, &mut metric);
        let collapse = headline.range.filter(|_| pairs.len() >= COLLAPSE_CASES);
        let test = Test {
            paired,
            pairs: Cow::Owned(pairs),
            family: sigma.map_or(Family::Slices, |_| Family::SlicesOf(headline.name.clone())),
            level: look.level(SLICE_LEVEL, sigma),
            max_drop: collapse.map(|range| range / 2.0),
        };
        decide::by_test(metric, evidence, tolerance, test)
    };
    parallel::map(split(paired, pairs), pairs.len(), judge)
}

/// The pairs of each slice, by name. A slice of every case is the headline, and is left out.
fn split(paired: Paired, pairs: &[Pair]) -> Vec<(String, Vec<Pair>)> {
    let mut columns = Vec::new();
    for (column, grouping) in paired.pairing.slice_columns() {
        let names = &grouping.labels().names;
        let mut groups = vec![Vec::new(); names.len()];
        for &pair in pairs {
            if let Some(group) = grouping.group(pair) {
                groups[group].push(pair);
            }
        }
        let proper = |(_, group): &(_, Vec<Pair>)| (1..pairs.len()).contains(&group.len());
        let mut groups: Vec<_> = names.iter().zip(groups).filter(proper).collect();
        groups.sort_by_key(|(label, _)| *label);
        if !groups.is_empty() {
            columns.push((column, groups));
        }
    }
    let several = columns.len() > 1;
    let named = columns.into_iter().flat_map(|(column, groups)| {
        let name = move |label: &String| {
            if several {
                format!("{column}={label}")
            } else {
                label.clone()
            }
        };
        groups
            .into_iter()
            .map(move |(label, pairs)| (name(label), pairs))
    });
    named.collect()
}

/// Slices that a harness scored without logging their cases.
pub fn of_scores<'a>(
    headline: &Metric,
    runs: &Runs,
    mismatch: &mut Option<Notice>,
) -> Vec<Candidate<'a>> {
    let name = &headline.name;
    let before = runs
        .baseline
        .and_then(|baseline| baseline.slice_scores.get(name));
    let Some((before, now)) = before.zip(runs.current.slice_scores.get(name)) else {
        return Vec::new();
    };
    if before.len() == 1 && before.keys().eq(now.keys()) {
        return Vec::new();
    }
    let judge = |(slice, score): (&String, &f64)| {
        let mut metric = slice_of(headline, slice.clone());
        metric.set_values(*score, now.get(slice).copied().unwrap_or(f64::NAN));
        if metric.delta.is_some() {
            decide::by_band(&mut metric, headline.tolerance.unwrap_or_default());
        } else {
            metric.conclude(MetricVerdict::Mismatch, Reason::NotComparable);
            mismatch.get_or_insert(
                Notice::new(format!("{name} of {slice} is absent or not finite"))
                    .fix("Run the baseline's tasks, or record a new baseline."),
            );
        }
        Candidate { metric, test: None }
    };
    before.iter().map(judge).collect()
}

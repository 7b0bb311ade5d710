//! A metric over each slice of the suite. Slices inherit the headline's absolute band.

use std::borrow::Cow;

use super::decide::{self, Candidate, Family, Look, SLICE_LEVEL, SLICE_SUSPICION, Test};
use super::measure::Paired;
use super::pairing::Pair;
use super::runs::Runs;
use super::{Metric, Reason, parallel};
use crate::metric::Resolved;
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
        kind: headline.kind,
        ..Metric::default()
    }
}

pub fn of_cases<'a>(
    headline: &Metric,
    resolved: &Resolved,
    paired: Paired<'a>,
    pairs: &[Pair],
    tolerance: f64,
    look: Look,
) -> Vec<Candidate<'a>> {
    let (slices, sigma) = (split(paired, pairs), resolved.rule.sigma);
    // Noise moves cases both ways alike, so those that got better show how much there is.
    let noise = (headline.better.unwrap_or_default() + 1) as f64 / pairs.len() as f64;
    let count = slices.len();
    let judge = |(slice, pairs): (String, Vec<Pair>)| {
        let mut metric = slice_of(headline, slice);
        let evidence = paired.measure(&pairs, &mut metric);
        let half_the_range = resolved.scale.span.map(|span| span / 2.0);
        let test = Test {
            paired,
            family: sigma.map_or(Family::Slices, |_| Family::SlicesOf(headline.name.clone())),
            level: look.level(SLICE_LEVEL, sigma),
            max_drop: if pairs.len() >= COLLAPSE_CASES {
                half_the_range
            } else {
                None
            },
            collapsed: is_wiped_out(&metric, resolved, noise * pairs.len() as f64, count),
            pairs: Cow::Owned(pairs),
        };
        decide::by_test(metric, evidence, tolerance, test)
    };
    parallel::map(slices, pairs.len(), judge)
}

/// Whether a slice lost over half its range or all that it had, in more cases than `by_noise` in
/// each of `slices` slices would explain.
fn is_wiped_out(slice: &Metric, resolved: &Resolved, by_noise: f64, slices: usize) -> bool {
    let Some((span, worse)) = resolved.scale.span.zip(slice.worse) else {
        return false;
    };
    let lost_half = slice.worse_by() > span / 2.0;
    let lost_all = slice.current == Some(resolved.scale.least);
    let chance = by_noise.powf(worse as f64) * slices as f64;
    let is_beyond_noise = worse >= 2 && chance <= SLICE_SUSPICION;
    (lost_half && worse >= 3) || ((lost_half || lost_all) && is_beyond_noise)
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
    resolved: &Resolved,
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
        if metric.delta.is_some() && metric.current.is_some_and(|now| resolved.scale.allows(now)) {
            decide::by_band(&mut metric, headline.tolerance.unwrap_or_default());
        } else {
            metric.conclude(MetricVerdict::Mismatch, Reason::NotComparable);
            mismatch.get_or_insert(
                Notice::new(format!(
                    "{name} of {slice} is absent, not finite or out of range"
                ))
                .fix("Run the baseline's tasks, or record a new baseline."),
            );
        }
        Candidate { metric, test: None }
    };
    before.iter().map(judge).collect()
}

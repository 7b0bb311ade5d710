//! A metric over each slice of the suite. Slices inherit the headline's absolute band.

use super::cases::Paired;
use super::evidence::{Evidence, Finding, RunSpread, RunTest, Score, Test};
use super::pairing::Pair;
use super::recheck::Fresh;
use super::sides::Sides;
use super::{parallel, runs};
use crate::gate::levels::{SLICE_SUSPICION, level};
use crate::gate::{Metric, Reason, stats};
use crate::metric::Resolved;
use crate::notice::Notice;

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
        tolerance: headline.tolerance,
        ..Metric::default()
    }
}

fn tested(metric: Metric, test: Test, resolved: &Resolved) -> Evidence {
    let score = Score {
        test,
        sigma: resolved.rule.sigma,
        has_the_default_band: false,
    };
    Evidence::new(metric, Finding::Score(score))
}

pub fn of_cases(
    headline: &Metric,
    resolved: &Resolved,
    paired: Paired,
    pairs: &[Pair],
    fresh: Option<&Fresh>,
    sides: &Sides,
) -> Vec<Evidence> {
    let (slices, sigma) = (split(paired, pairs), resolved.rule.sigma);
    // Noise moves cases both ways alike, so those that got better show how much there is.
    let noise = (headline.better.unwrap_or_default() + 1) as f64 / pairs.len() as f64;
    let count = slices.len();
    let level = level(true, sigma) / (count * sigma.map_or(sides.case_tests, |_| 1)) as f64;
    let measure = |(slice, pairs): (String, Vec<Pair>)| {
        let mut metric = slice_of(headline, slice);
        let drops = paired.measure(&pairs, &mut metric);
        let span = resolved
            .scale
            .span
            .filter(|_| pairs.len() >= COLLAPSE_CASES);
        metric.max_drop = span.map(|span| span / 2.0);
        let mut test = paired.test(&pairs, &drops, &metric, level);
        if let Test::Cases(test) = &mut test {
            test.is_wiped_out = is_wiped_out(&metric, resolved, noise * pairs.len() as f64, count);
            let fresh = fresh.filter(|_| metric.worse > Some(0));
            test.recheck = fresh.and_then(|it| it.measure(&pairs, level));
        }
        tested(metric, test, resolved)
    };
    parallel::map(slices, pairs.len(), measure)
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

/// The noise of a rate over `size` cases, as Agresti and Caffo estimate it for two proportions.
/// None for a slice that lost half its range in three cases or more, which needs no proof.
fn sampling_spread(slice: &Metric, resolved: &Resolved, size: f64) -> Option<RunSpread> {
    let whole = resolved.scale.rate?;
    let lost = slice.worse_by() / whole;
    if lost > 0.5 && lost * size >= 3.0 {
        return None;
    }
    let [before, now] =
        [slice.baseline?, slice.current?].map(|it| (it / whole * size + 1.0) / (size + 2.0));
    let error = ((before * (1.0 - before) + now * (1.0 - now)) / (size + 2.0)).sqrt();
    error.is_normal().then(|| RunSpread {
        error: error * whole,
        degrees: (2.0 * size + 2.0) as usize,
        p: stats::normal_tail((now - before).abs() / error),
        paired_p: None,
    })
}

/// How many cases a class has.
fn size_of(slice: &Metric, sides: &Sides) -> Option<f64> {
    let key = (slice.name.clone(), slice.slice.clone()?);
    sides.current.slice_sizes.get(&key).copied()
}

pub fn add_sampling_noise(
    test: &mut Test,
    metric: &Metric,
    resolved: &Resolved,
    size: Option<f64>,
) {
    if let Test::Runs(RunTest { spread, .. }) = test
        && let Some(own) = size.and_then(|size| sampling_spread(metric, resolved, size))
        && spread.is_none_or(|of_runs| of_runs.error < own.error)
    {
        *spread = Some(own);
    }
}

/// How many cases a macro average's move rests on: a class of 40 moves it as much as one of 4,000.
/// A class that held still adds no noise, however small it is.
pub fn size_of_an_average(slices: &[Evidence], sides: &Sides) -> Option<f64> {
    let moved = slices
        .iter()
        .map(|it| &it.metric)
        .filter(|it| it.delta != Some(0.0));
    let noise: f64 = moved
        .filter_map(|it| size_of(it, sides))
        .map(|it| it.max(1.0).recip())
        .sum();
    (noise > 0.0).then(|| (slices.len() as f64).powi(2) / noise)
}

/// Slices that a harness scored without logging their cases.
pub fn of_scores(
    headline: &Metric,
    resolved: &Resolved,
    sides: &Sides,
    mismatch: &mut Option<Notice>,
) -> Vec<Evidence> {
    let name = &headline.name;
    let before = sides
        .baseline
        .and_then(|baseline| baseline.slice_scores.get(name));
    let Some((before, now)) = before.zip(sides.current.slice_scores.get(name)) else {
        return Vec::new();
    };
    if before.len() == 1 && before.keys().eq(now.keys()) {
        return Vec::new();
    }
    let is_wanted = |(slice, _): &(&String, &f64)| {
        now.contains_key(*slice) || !sides.policy.accepted.suite_change
    };
    let measure = |(slice, score): (&String, &f64)| {
        let mut metric = slice_of(headline, slice.clone());
        metric.set_values(*score, now.get(slice).copied().unwrap_or(f64::NAN));
        if metric.delta.is_some() && metric.current.is_some_and(|now| resolved.scale.allows(now)) {
            metric.max_drop = Some(resolved.bands(*score).max_drop);
            let mut test = runs::test(&mut metric, sides);
            add_sampling_noise(&mut test, &metric, resolved, size_of(&metric, sides));
            return tested(metric, test, resolved);
        }
        mismatch.get_or_insert(
            Notice::new(format!(
                "{name} of {slice} is absent, not finite or out of range"
            ))
            .fix("Run the baseline's tasks, or record a new baseline."),
        );
        metric.tolerance = None;
        Evidence::new(metric, Finding::Incomparable(Reason::NotComparable))
    };
    before.iter().filter(is_wanted).map(measure).collect()
}

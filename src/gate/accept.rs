//! The `Gpu-Ci-Accept` trailers that would let a red comparison pass.

use indexmap::IndexMap;

use super::blame::{Blame, Judgement, Reference};
use super::{Comparison, Metric, Reason};
use crate::config::{Accepted, OnInconclusive, Suite};
use crate::digits::rounded_up;
use crate::metric::{self, Kind, STATED};
use crate::model::Tolerance;
use crate::trial::runs::Runs;
use crate::trial::trailers::SUITE_CHANGE;
use crate::verdict::{MetricVerdict, Verdict};

/// More would not be one command to copy.
const MOST: usize = 8;
const EVERY_METRIC: &str = "*";

/// The trailers to offer in a report.
pub fn offered(judgement: &Judgement, runs: &Runs, suite: &Suite) -> Vec<String> {
    let (reference, verdict) = (judgement.reference, judgement.verdict);
    if verdict == Verdict::Error {
        return vec![SUITE_CHANGE.to_owned()];
    } else if judgement.blame == Some(Blame::ThisChange) {
        // The stored baseline fails too, and no trailer excuses that.
        return Vec::new();
    }
    let wanted = trailers_for(&judgement.comparison, reference, verdict, suite);
    match wanted == [SUITE_CHANGE] && !is_a_suite_change(runs, reference, suite) {
        true => Vec::new(),
        false => wanted,
    }
}

/// Whether that trailer would lift the mismatch. It does not mend a NaN or a config.
fn is_a_suite_change(runs: &Runs, reference: Reference, suite: &Suite) -> bool {
    let accepted = Accepted {
        suite_change: true,
        ..Accepted::default()
    };
    let suite = suite.between_commits(&accepted);
    super::compare(reference.results(runs), &runs.head, &suite)
        .is_ok_and(|it| it.mismatches.is_empty())
}

/// None excuses a stored baseline, a bound or a failed test.
fn trailers_for(
    comparison: &Comparison,
    reference: Reference,
    verdict: Verdict,
    suite: &Suite,
) -> Vec<String> {
    let is_red = match verdict {
        Verdict::Inconclusive => suite.inconclusive == OnInconclusive::Fail,
        _ => matches!(verdict, Verdict::Regression | Verdict::Mismatch),
    };
    if !is_red {
        return Vec::new();
    }
    let is_by_a_commit = reference != Reference::Stored;
    if verdict == Verdict::Mismatch && is_by_a_commit && !comparison.mismatches.is_empty() {
        return vec![SUITE_CHANGE.to_owned()];
    }
    let can_be_accepted = |it: &&Metric| {
        (is_by_a_commit || it.kind == Kind::Machine)
            && !it.crosses_a_bound()
            && it.reason != Reason::TestsFailed
    };
    let is_in_doubt = |it: &Metric| {
        it.verdict == MetricVerdict::Inconclusive && it.exceeds_tolerance(it.worse_by())
    };
    let rows = || comparison.metrics.iter().filter(can_be_accepted);
    let mut sizes = IndexMap::<&str, f64>::from_iter(
        rows()
            .filter(|it| it.has_fallen() || (verdict == Verdict::Inconclusive && is_in_doubt(it)))
            .map(|it| (&*it.name, 0.0)),
    );
    for row in rows().filter(|it| it.verdict >= MetricVerdict::Inconclusive) {
        sizes
            .entry(&row.name)
            .and_modify(|size| *size = size.max(tolerance_for(row)));
    }
    for mean in comparison
        .metrics
        .iter()
        .filter(|it| it.is_a_geometric_mean())
    {
        widen_to_its_rows(mean, comparison, &mut sizes);
    }
    let timings = foldhash::HashSet::from_iter(
        rows()
            .filter(|it| it.kind == Kind::Machine)
            .map(|it| &*it.name),
    );
    let are_shares = |name: &str| timings.contains(name) || name == EVERY_METRIC;
    let mut values = Vec::from_iter(sizes.iter().filter(|(_, size)| size.is_normal()).map(
        |(name, size)| {
            let name_in_config = name.strip_suffix(STATED).unwrap_or(name);
            format!(
                "{name_in_config} {}{}",
                rounded_up(*size),
                if are_shares(name) { "%" } else { "" }
            )
        },
    ));
    values.truncate(MOST);
    values
}

/// Splits trailers into those that bear on a comparison, and those for another suite, or mistyped.
pub fn sort_out(accepted: &Accepted, comparison: &Comparison) -> [Accepted; 2] {
    let bears = |(key, tolerance): &(String, Tolerance)| {
        let key = metric::Key::new(key);
        comparison.headlines().any(|it| {
            let fits = |range| !matches!(tolerance, Tolerance::Absolute(band) if *band > range);
            key.covers(&it.name) && it.range.is_none_or(fits)
        })
    };
    let (own, idle) = accepted.tolerances.clone().into_iter().partition(bears);
    [(own, accepted.suite_change), (idle, false)].map(|(tolerances, suite_change)| Accepted {
        tolerances,
        suite_change,
    })
}

/// A mean's name is a glob for its rows. It stands for those that need no more than it does, or for
/// all where they are too many to list.
fn widen_to_its_rows<'a>(
    mean: &'a Metric,
    comparison: &'a Comparison,
    sizes: &mut IndexMap<&'a str, f64>,
) {
    let mut rows = comparison
        .metrics
        .iter()
        .filter(|it| it.row().is_some() && it.column == mean.column);
    let mut size = sizes.shift_remove(&*mean.name).unwrap_or_default();
    let others = rows
        .clone()
        .filter(|it| it.is_in_the_mean && !it.has_fallen());
    // Rows with tolerances of their own leave the mean, which may then need none.
    let excess = |it: &Metric| {
        (it.worse_by() - it.tolerance.unwrap_or_default() / 2.0) / it.baseline.unwrap_or(1.0)
    };
    if others.map(excess).sum::<f64>() < 0.0 {
        size = 0.0;
    }
    let own = foldhash::HashMap::from_iter(
        rows.clone()
            .filter_map(|it| Some((&*it.name, *sizes.get(&*it.name)?))),
    );
    let columns = comparison
        .metrics
        .iter()
        .filter(|it| it.is_a_geometric_mean())
        .count();
    let lines = own.values().filter(|it| **it > size).count() + usize::from(size > 0.0);
    if lines > MOST / columns {
        size = own.values().copied().fold(size, f64::max);
    }
    sizes.retain(|name, _| own.get(name).is_none_or(|it| *it > size));
    // In `name,value,unit` no row's name has its column.
    let glob = match rows.any(|it| it.row() == Some(&it.name)) {
        true => EVERY_METRIC,
        false => &mean.name,
    };
    let size = sizes.get(glob).map_or(size, |known| size.max(*known));
    sizes.shift_insert(0, glob, size);
}

/// A timing's is a percentage. It has room for the next run to be a little worse.
fn tolerance_for(row: &Metric) -> f64 {
    let sign = row.direction.map_or(1.0, |better| better.sign_of_drop());
    let is_noisy = !row.repeats_itself && row.better != Some(0);
    let ends = row
        .interval
        .iter()
        .flatten()
        .filter(|_| is_noisy)
        .map(|end| sign * end);
    let drop = match &row.curve {
        Some(curve) => {
            let charted = curve
                .chart
                .iter()
                .flat_map(|it| it.current.iter().zip(&it.baseline))
                .map(|(now, before)| now - before);
            charted
                .chain(curve.furthest.map(|it| it.current - it.baseline))
                .fold(0.0, |most, gap| gap.abs().max(most))
        }
        None if !row.is_one_number() => row.current.unwrap_or_default(),
        None => row.worse_by(),
    };
    let size = ends
        .filter(|_| row.is_one_number())
        .fold(drop * 1.1, f64::max);
    match (row.kind, row.range) {
        (Kind::Machine, _) => 100.0 * size / row.baseline.unwrap_or_default().abs(),
        (_, Some(range)) => size.min(range),
        _ => size,
    }
}

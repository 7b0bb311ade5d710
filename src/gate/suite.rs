//! A suite of scores or cases: each metric is judged, then the families of tests are settled.

use anyhow::{Result, bail};

use super::decide::{self, Look};
use super::lineage::compare_cases;
use super::pairing::Pairing;
use super::runs::Runs;
use super::{Comparison, Reason, bounds, curves, headline, parallel, wander};
use crate::config::Reading;
use crate::metric::Resolved;
use crate::model::Results;
use crate::notice::{Notice, counted};
use crate::verdict::MetricVerdict;

/// Gated metrics times slices. Each is a row of the report, of about half a kilobyte.
const MOST_SLICE_TESTS: usize = 200_000;

pub fn compare(
    baseline: Option<&Results>,
    current: &Results,
    metrics: &[Resolved],
    reading: &Reading,
    look: Look,
) -> Result<Comparison> {
    let cases = baseline
        .and_then(|baseline| baseline.cases.as_ref())
        .zip(current.cases.as_ref());
    let pairing = cases.map(|(baseline, current)| Pairing::new(baseline, current));
    if let Some(pairing) = &pairing {
        require_columns(pairing, reading, &current.origin)?;
        limit_slices(pairing, metrics, &current.origin)?;
    }
    let runs = Runs {
        baseline,
        current,
        pairing: pairing.as_ref(),
        clustered: reading.cluster.is_some() || cases.is_some_and(|(_, now)| now.cluster.is_some()),
        curves: metrics
            .iter()
            .filter(|it| it.is_compared() && it.is_a_curve())
            .count(),
        look,
    };
    let mut comparison = Comparison::default();
    let other_size = compare_cases(&runs, &mut comparison);

    let size = pairing.as_ref().map_or(0, |pairing| pairing.pairs.len());
    let judged = parallel::map(Vec::from_iter(metrics), size, |it| {
        curves::judge(it, &runs).map_or_else(|| headline::judge(it, &runs), Ok)
    });
    let (mut candidates, mut wholes) = (Vec::new(), Vec::new());
    for judged in judged {
        let judged = judged?;
        wholes.push(judged.whole);
        candidates.extend(judged.candidates);
        comparison.mismatches.extend(judged.mismatch);
        comparison.warnings.extend(judged.warning);
    }
    decide::settle(&mut candidates, look);
    candidates.sort_by_key(|candidate| candidate.metric.slice.is_some());
    comparison.metrics = candidates
        .into_iter()
        .map(|candidate| candidate.metric)
        .collect();

    if let Some(baseline) = baseline {
        wander::judge(baseline, current, metrics, look, &mut comparison);
    }
    for ((metric, resolved), whole) in comparison.metrics.iter_mut().zip(metrics).zip(wholes) {
        bounds::apply(&resolved.rule, metric, whole);
    }
    // Scores of other work say nothing of the model.
    if other_size
        || comparison
            .metrics
            .iter()
            .any(|metric| metric.reason == Reason::UnequalWork)
    {
        for metric in &mut comparison.metrics {
            if !matches!(
                metric.verdict,
                MetricVerdict::Info | MetricVerdict::Mismatch
            ) {
                metric.conclude(MetricVerdict::Mismatch, Reason::NotComparable);
            }
        }
    }
    Ok(comparison)
}

fn limit_slices(pairing: &Pairing, metrics: &[Resolved], origin: &str) -> Result<()> {
    let is_sliced =
        |it: &&Resolved| it.is_compared() && it.now.is_some_and(|now| now.sample().is_some());
    let metrics = metrics.iter().filter(is_sliced).count();
    let slices: usize = (pairing.slice_columns().iter())
        .map(|(_, column)| column.labels().names.len())
        .sum();
    if metrics * slices > MOST_SLICE_TESTS {
        let (metrics, slices) = (counted(metrics, "metric"), counted(slices, "slice"));
        let limit = counted(MOST_SLICE_TESTS, "test");
        bail!(
            Notice::new(format!(
                "{origin}: {metrics} in {slices} are over the limit of {limit}"
            ))
            .fix("Set `slices` to columns with fewer values, or give some metrics `gate: false`.")
        );
    }
    Ok(())
}

fn require_columns(pairing: &Pairing, reading: &Reading, origin: &str) -> Result<()> {
    let slices = pairing.slice_columns();
    let known = |wanted: &&String| {
        slices
            .iter()
            .any(|(name, _)| name.eq_ignore_ascii_case(wanted))
    };
    let slice = reading
        .slices
        .iter()
        .flatten()
        .find(|wanted| !known(wanted));
    let cluster = match pairing.clusters() {
        Some(_) => None,
        None => reading.cluster.as_ref(),
    };
    let absent = slice
        .map(|column| ("slices", column))
        .or(cluster.map(|column| ("cluster", column)));
    if let Some((key, column)) = absent {
        bail!(
            Notice::new(format!(
                "{origin}: there is no column {column}, which `{key}` names"
            ))
            .fix(format!(
                "Have the eval write it, or correct `{key}` in the config."
            ))
        );
    }
    Ok(())
}

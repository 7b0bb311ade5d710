//! A suite of scores or cases: each metric is judged, then the families of tests are settled.

use anyhow::{Result, bail};

use super::decide::{self, Look};
use super::headline::{self, Runs};
use super::lineage::compare_cases;
use super::pairing::Pairing;
use super::restated::defer_to_cases;
use super::subjects::{left_ungated, misspelt, subjects};
use super::{Comparison, Reason, parallel, rule};
use crate::config::{Reading, Suite};
use crate::model::Results;
use crate::notice::Notice;
use crate::verdict::MetricVerdict;

pub fn compare(
    baseline: Option<&Results>,
    current: &Results,
    suite: &Suite,
    look: Look,
) -> Result<Comparison> {
    let cases = baseline
        .and_then(|baseline| baseline.cases.as_ref())
        .zip(current.cases.as_ref());
    let pairing = cases.map(|(baseline, current)| Pairing::new(baseline, current));
    if let Some(pairing) = &pairing {
        require_columns(pairing, &suite.reading, &current.origin)?;
    }
    let runs = Runs {
        baseline,
        current,
        pairing: pairing.as_ref(),
        clustered: suite.reading.cluster.is_some()
            || cases.is_some_and(|(_, now)| now.cluster.is_some()),
        look,
    };
    let mut comparison = Comparison::default();
    let other_size = compare_cases(&runs, &mut comparison);

    let mut subjects = subjects(baseline, current, &suite.policy);
    if !current.is_of_a_harness() {
        defer_to_cases(&mut subjects);
    }
    comparison.warnings.extend(misspelt(baseline, &subjects));
    let size = pairing.as_ref().map_or(0, |pairing| pairing.pairs.len());
    let judged = parallel::map(Vec::from_iter(&subjects), size, |subject| {
        headline::judge(subject, &runs)
    });
    let (mut candidates, mut wholes) = (Vec::new(), Vec::new());
    for (judged, subject) in judged.into_iter().zip(&subjects) {
        let judged = judged?;
        wholes.push(judged.whole);
        candidates.extend(judged.candidates);
        comparison.mismatches.extend(judged.mismatch);
        comparison.warnings.extend(judged.warning);
        comparison
            .warnings
            .extend(left_ungated(subject, baseline.is_some())?);
    }
    decide::settle(&mut candidates, look);
    candidates.sort_by_key(|candidate| candidate.metric.slice.is_some());
    comparison.metrics = candidates
        .into_iter()
        .map(|candidate| candidate.metric)
        .collect();

    for ((metric, subject), whole) in comparison.metrics.iter_mut().zip(&subjects).zip(wholes) {
        if let Some(rule) = &subject.rule.configured {
            rule::apply_bounds(rule, metric, whole);
        }
    }
    // Scores of other cases say nothing of the model.
    let gated = comparison
        .metrics
        .iter_mut()
        .filter(|metric| metric.verdict != MetricVerdict::Info);
    for metric in gated.filter(|_| other_size) {
        metric.conclude(MetricVerdict::Mismatch, Reason::NotComparable);
    }
    Ok(comparison)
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
    let cluster = reading
        .cluster
        .as_ref()
        .filter(|_| pairing.clusters().is_none());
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

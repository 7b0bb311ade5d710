//! A suite of scores or cases: which metrics there are, and whether it is still the same suite.

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::decide::{self, Look};
use super::headline::{self, Runs, Subject};
use super::names::Kind;
use super::pairing::Pairing;
use super::rule::{self, Rule};
use super::series::{self, Series, case_count};
use super::{Comparison, Reason};
use crate::config::{Policy, Reading, Suite};
use crate::gpu::model_slug;
use crate::notice::{Notice, counted};
use crate::results::Results;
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

    let subjects = subjects(baseline, current, &suite.policy);
    let judged: Vec<_> = subjects
        .par_iter()
        .map(|subject| headline::judge(subject, &runs))
        .collect();
    let mut candidates = Vec::new();
    for (judged, subject) in judged.into_iter().zip(&subjects) {
        let judged = judged?;
        candidates.extend(judged.candidates);
        comparison.mismatches.extend(judged.mismatch);
        comparison.warnings.extend(judged.warning);
        comparison
            .warnings
            .extend(left_ungated(subject, baseline.is_some()));
    }
    decide::settle(&mut candidates, look);
    candidates.sort_by_key(|candidate| candidate.metric.slice.is_some());
    comparison.metrics = candidates
        .into_iter()
        .map(|candidate| candidate.metric)
        .collect();

    for (metric, subject) in comparison.metrics.iter_mut().zip(&subjects) {
        if let Some(rule) = &subject.rule.configured {
            rule::apply_bounds(rule, metric);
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

/// This run's metrics, then the gated ones that only the baseline has.
fn subjects<'a>(
    baseline: Option<&'a Results>,
    current: &'a Results,
    policy: &Policy,
) -> Vec<Subject<'a>> {
    let (before, now) = (
        baseline.map(series::all).unwrap_or_default(),
        series::all(current),
    );
    let gone = before
        .keys()
        .filter(|name| series::find(&now, name).is_none());
    let other_gpu = baseline.is_some_and(|baseline| gpus_differ(baseline, current));
    let subject = |name: &'a str, gate_the_machine: bool| {
        let rule = Rule::new(name, policy, baseline, current);
        let before = series::find(&before, name);
        let of_the_machine = rule.kind == Kind::Environment;
        let exempt = if of_the_machine && !rule.asks_for_comparison() && !gate_the_machine {
            Some(Reason::EnvironmentDependent)
        } else if of_the_machine && other_gpu {
            Some(Reason::OtherGpu)
        } else if rule.better.is_none() {
            Some(Reason::NoDirection)
        } else if baseline.is_none() || (before.is_none() && !rule.asks_for_comparison()) {
            Some(Reason::NoBaseline)
        } else {
            None
        };
        let now = series::find(&now, name);
        Subject {
            name,
            rule,
            before,
            now,
            exempt,
        }
    };
    let names = now.keys().chain(gone).copied();
    let mut subjects: Vec<_> = names.clone().map(|name| subject(name, false)).collect();
    let gated = |subject: &Subject| subject.exempt.is_none() || subject.rule.configured.is_some();
    // In a suite of timings alone, a tolerance can be meant for nothing else.
    if policy.tolerance.is_some() && !subjects.iter().any(gated) {
        subjects = names.map(|name| subject(name, true)).collect();
    }
    subjects.retain(|subject| subject.now.is_some() || gated(subject));
    subjects
}

/// The config asked for a comparison that is not being made.
fn left_ungated(subject: &Subject, has_baseline: bool) -> Option<Notice> {
    let fix = match subject
        .exempt
        .filter(|_| subject.rule.asks_for_comparison())?
    {
        Reason::NoDirection => "Add `better: higher` or `better: lower` to its rule.",
        Reason::NoBaseline if !has_baseline => "It needs a baseline.",
        _ => return None,
    };
    Some(
        Notice::new(format!(
            "{} is in the config, but is not compared",
            subject.name
        ))
        .fix(fix),
    )
}

/// Notes missing and new cases. True when unpaired scores are over different numbers of cases.
fn compare_cases(runs: &Runs, comparison: &mut Comparison) -> bool {
    let Some(baseline) = runs.baseline else {
        return false;
    };
    let (before, now) = (case_count(baseline), case_count(runs.current));
    let other_suite = |message: String| {
        Notice::new(message)
            .cause(
                "The suite changed or the eval stopped early. This says nothing about the model.",
            )
            .fix("Run the whole suite, or adopt a new baseline if the change is meant.")
    };
    let sizes = before.zip(now).map(|(before, now)| {
        format!(
            "this run has {} and the baseline has {}",
            counted(now, "case"),
            counted(before, "case")
        )
    });
    if let Some(pairing) = runs.pairing {
        comparison.missing_cases = pairing.missing.clone();
        comparison.new_cases = pairing.new.clone();
        if pairing.missing.count > 0 {
            let missing = counted(pairing.missing.count, "baseline case");
            let sizes = sizes.unwrap_or_default();
            comparison
                .mismatches
                .push(other_suite(format!("{missing} did not run: {sizes}")));
        }
        return false;
    }
    let scored_by_case = |results| {
        series::all(results)
            .values()
            .any(|series| matches!(series, Series::Cases(_)))
    };
    if scored_by_case(baseline) {
        let origin = &runs.current.origin;
        comparison.warnings.push(
            Notice::new(format!(
                "the baseline has cases and {origin} has none, so the tolerance alone decides"
            ))
            .fix("Have the eval log each case, so that noise can be told from a drop."),
        );
    }
    let mismatch = sizes.filter(|_| before != now).map(other_suite);
    let differs = mismatch.is_some();
    comparison.mismatches.extend(mismatch);
    differs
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

fn gpus_differ(baseline: &Results, current: &Results) -> bool {
    let both = baseline
        .lineage
        .gpu
        .as_ref()
        .zip(current.lineage.gpu.as_ref());
    both.is_some_and(|(before, now)| model_slug(before) != model_slug(now))
}

/// Points out a baseline of another suite, GPU model or driver.
pub fn compare_lineage(baseline: &Results, current: &Results, comparison: &mut Comparison) {
    let differing = |before: &Option<String>, now: &Option<String>| {
        before
            .clone()
            .zip(now.clone())
            .filter(|(before, now)| before != now)
    };
    let (before, now) = (&baseline.lineage, &current.lineage);
    if let Some((before, now)) = differing(&before.suite, &now.suite) {
        comparison.mismatches.push(
            Notice::new(format!(
                "the baseline is of suite {before}, and this run of {now}"
            ))
            .fix("Point `baseline` at this suite's own, or adopt a new baseline."),
        );
    }
    if let Some((before, now)) =
        differing(&before.gpu, &now.gpu).filter(|_| gpus_differ(baseline, current))
    {
        comparison.warnings.push(
            Notice::new(format!(
                "the baseline was recorded on {before}, and this run on {now}"
            ))
            .cause("Scores can differ between GPU models. Time and memory are not compared.")
            .fix("Put `{gpu}` in the baseline's path to keep one for each model."),
        );
    } else if let Some((before, now)) = differing(&before.driver, &now.driver) {
        let message =
            format!("the baseline was recorded with driver {before}, and this run with {now}");
        comparison.warnings.push(Notice::new(message));
    }
}

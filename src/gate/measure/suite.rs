//! A whole suite, which may hold tests, scores, curves and timings at once.

use anyhow::{Result, bail};

use super::evidence::{Evidence, Finding, Measured};
use super::lineage::{compare_cases, compare_lineage};
use super::pairing::Pairing;
use super::recheck::Recheck;
use super::setup::{compare_setups, lost_shots, other_shots};
use super::sides::Sides;
use super::{arrays, curves, logprobs, parallel, scores, sweep, tests};
use crate::config::{Policy, Reading, Suite};
use crate::gate::{Metric, Reason};
use crate::metric::{self, Resolved, Rules};
use crate::model::Results;
use crate::notice::{Notice, counted, nearest};
use crate::readers::stored::migrate;

/// Gated metrics times slices. Each is a row of the report, of about half a kilobyte.
const MOST_SLICE_TESTS: usize = 200_000;

/// With no baseline, there is only what hard bounds and failed tests need.
pub fn measure(
    baseline: Option<&Results>,
    current: &Results,
    recheck: Option<&Recheck>,
    suite: &Suite,
) -> Result<Measured> {
    let (policy, origin) = (&suite.policy, &current.origin);
    let either = |has: fn(&Results) -> bool| has(current) || baseline.is_some_and(has);
    let max_kl = policy
        .max_kl
        .filter(|_| either(|it| !it.logprobs.is_empty()));
    let mut measured = Measured::default();
    if !current.tensors.is_empty() && !suite.reading.score.is_empty() {
        let notice = Notice::new(format!(
            "{origin}: `score` is for rows of text, and these are arrays"
        ));
        bail!(notice.fix("Remove it, or point `results` at the rows."));
    } else if either(|it| !it.tensors.is_empty()) {
        if let Some(baseline) = baseline {
            measured = arrays::measure(baseline, current, policy)?;
        }
    } else if max_kl.is_none() && policy.rtol.or(policy.atol).or(policy.max_kl).is_some() {
        bail!(
            Notice::new(format!(
                "{origin}: `rtol`, `atol` and `drift` are for arrays, and `drift` also for rows with a `logprobs` list"
            ))
            .fix("Remove them, or point `results` at a .npy, .npz or safetensors file.")
        );
    } else {
        if current.is_of_tests() {
            tests::measure(baseline, current, recheck, policy, &mut measured)?;
        }
        match baseline.map(|baseline| migrate(baseline, current)) {
            Some([before, now]) => add_scores(Some(&before), &now, recheck, suite, &mut measured)?,
            None => add_scores(None, current, recheck, suite, &mut measured)?,
        }
        if let Some(max_kl) = max_kl {
            let max_kl = metric::accepted_limit(policy, logprobs::NAME, max_kl);
            logprobs::measure(
                baseline,
                current,
                max_kl,
                policy.accepted.suite_change,
                &mut measured,
            );
        }
    }
    (measured.evidence).sort_by_key(|evidence| evidence.metric.slice.is_some());
    add_unmatched(policy, &mut measured);
    let notes = &mut measured.notes;
    notes.left_out.clone_from(&current.left_out);
    let runs = [current].into_iter().chain(baseline);
    notes
        .mismatches
        .extend(runs.flat_map(|run| run.failures.clone()));
    notes.mismatches.dedup();
    if let Some(baseline) = baseline {
        compare_setups(baseline, current, notes);
        let shots = other_shots(baseline, current)
            .or_else(|| lost_shots(baseline, current, policy))
            .filter(|_| !policy.accepted.suite_change);
        notes.mismatches.extend(shots);
        compare_lineage(baseline, current, notes);
    }
    Ok(measured)
}

fn add_scores(
    baseline: Option<&Results>,
    current: &Results,
    recheck: Option<&Recheck>,
    suite: &Suite,
    measured: &mut Measured,
) -> Result<()> {
    let (reading, policy) = (&suite.reading, &suite.policy);
    let current = &*metric::in_units_of(baseline.unwrap_or(current), current);
    let resolution = metric::resolve(baseline, current, suite)?;
    let mut metrics = resolution.metrics;
    metrics.retain(|it| !(current.is_of_tests() && it.name == tests::PASSED));
    if current.is_of_tests() && metrics.is_empty() {
        return Ok(());
    }
    let cases = baseline
        .and_then(|baseline| baseline.cases.as_ref())
        .zip(current.cases.as_ref());
    let pairing = cases.map(|(baseline, current)| Pairing::new(baseline, current));
    let count = |is: fn(&Resolved) -> bool| {
        metrics
            .iter()
            .filter(|it| it.is_compared() && is(it))
            .count()
    };
    let sides = Sides {
        baseline,
        current,
        policy,
        pairing: pairing.as_ref(),
        recheck,
        clustered: reading.cluster.is_some() || cases.is_some_and(|(_, now)| now.cluster.is_some()),
        curves: count(|it| it.is_a_curve()),
        case_tests: count(|it| it.now.is_some_and(|now| now.sample().is_some())),
    };
    if let Some(pairing) = &pairing {
        require_columns(pairing, reading, &current.origin)?;
        limit_slices(pairing, sides.case_tests, &current.origin)?;
    }
    let other_size = compare_cases(&sides, &metrics, &mut measured.notes);

    let size = pairing.as_ref().map_or(0, |pairing| pairing.pairs.len());
    let all = parallel::map(Vec::from_iter(&metrics), size, |it| {
        curves::measure(it, &sides).map_or_else(|| scores::measure(it, &sides), Ok)
    });
    let mut absent = Vec::new();
    for (rows, resolved) in all.into_iter().zip(&metrics) {
        let rows = rows?;
        measured.evidence.extend(rows.evidence);
        match resolved.row.is_some() && resolved.now.is_none() {
            true => absent.extend(rows.mismatch),
            false => measured.notes.mismatches.extend(rows.mismatch),
        }
        measured.notes.warnings.extend(rows.warning);
    }
    measured.notes.mismatches.extend(as_one(absent));
    measured.notes.warnings.extend(resolution.warnings);
    // Scores of other work say nothing of the model.
    let other_work =
        |it: &Evidence| matches!(it.finding, Finding::Incomparable(Reason::UnequalWork));
    if other_size || measured.evidence.iter().any(other_work) {
        for evidence in &mut measured.evidence {
            let is_compared = matches!(evidence.finding, Finding::Score(_) | Finding::Curve(_));
            if is_compared || evidence.bounds.is_some() {
                evidence.finding = Finding::Incomparable(Reason::NotComparable);
            }
        }
    }
    sweep::add_means(&mut measured.evidence, &metrics);
    Ok(())
}

/// A sweep can lose hundreds of rows at once.
fn as_one(absent: Vec<Notice>) -> Option<Notice> {
    let others = absent.len().checked_sub(1)?;
    let mut first = absent.into_iter().next()?;
    if others > 0 {
        first.message += &format!(", with {} of the sweep", counted(others, "other number"));
    }
    Some(first)
}

/// A metric that the config names and the results lack is a mismatch.
fn add_unmatched(policy: &Policy, measured: &mut Measured) {
    if policy.metrics.is_empty() {
        return;
    }
    let metrics = measured.evidence.iter().map(|evidence| &evidence.metric);
    let owned = Vec::from_iter(
        metrics
            .filter(|it| it.slice.is_none())
            .map(|it| it.name.clone()),
    );
    let names = Vec::from_iter(owned.iter().map(String::as_str));
    for key in Rules::of(policy).unmatched(&names) {
        let fix = match nearest(key, names.iter().copied()) {
            Some(guess) => format!("Did you mean `{guess}`? Correct it under `metrics`."),
            None => "Have the eval write it, or remove it from `metrics`.".to_owned(),
        };
        let message = format!("the config names {key}, which the results lack");
        measured
            .notes
            .mismatches
            .push(Notice::new(message).fix(fix));
        let metric = Metric {
            name: key.to_owned(),
            why: "the config names it".to_owned(),
            ..Metric::default()
        };
        measured.evidence.push(Evidence::new(
            metric,
            Finding::Incomparable(Reason::NotComparable),
        ));
    }
}

fn limit_slices(pairing: &Pairing, metrics: usize, origin: &str) -> Result<()> {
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

//! One verdict from a stored baseline, the base's record and the base that ran here: which of them
//! decides, and whether this change is at fault.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::decide::{Context, decide};
use super::levels::{Look, MUCH_SLOWER};
use super::measure::measure;
use super::{Comparison, Metric, Reason};
use crate::config::Suite;
use crate::metric::{self, Kind};
use crate::model::Results;
use crate::trial::runs::{BaseRuns, Runs};
use crate::verdict::{MetricVerdict, Verdict};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Blame {
    ThisChange,
    NotThisChange,
}

/// One metric on all three sides. These are fields of `report.json`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Figures {
    pub name: String,
    pub slice: Option<String>,
    /// The stored baseline's, or the record's.
    pub baseline: Option<f64>,
    pub base: Option<f64>,
    pub head: Option<f64>,
}

/// What the head is set against.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Reference {
    /// The stored baseline, if there is one.
    #[default]
    Stored,
    Record,
    Base,
}

impl Reference {
    pub fn results<'r>(self, runs: &'r Runs) -> Option<&'r Results> {
        match self {
            Self::Stored => runs.stored,
            Self::Record => runs.base.as_ref()?.record,
            Self::Base => runs.base_results(),
        }
    }
}

#[derive(Debug, Default)]
pub struct Judgement {
    /// It may be milder or sterner than the comparison's own.
    pub verdict: Verdict,
    pub comparison: Comparison,
    pub reference: Reference,
    pub blame: Option<Blame>,
    pub figures: Vec<Figures>,
    pub used_the_record: bool,
    /// The base has yet to run, and must.
    pub needs_the_base: bool,
    /// The metrics that more runs could settle, and whether those would be of the base too.
    pub doubts: Vec<Metric>,
    pub doubts_are_of_both: bool,
}

impl Judgement {
    fn by(reference: Reference, comparison: Comparison) -> Self {
        Self {
            verdict: comparison.verdict(),
            used_the_record: reference == Reference::Record,
            doubts: doubts(&comparison),
            doubts_are_of_both: reference == Reference::Base,
            comparison,
            reference,
            ..Self::default()
        }
    }
}

/// None once the comparison fails whatever more runs may show.
fn doubts(comparison: &Comparison) -> Vec<Metric> {
    let is_final = |it: &Metric| it.verdict >= MetricVerdict::Regression && it.remedy.is_none();
    if !comparison.mismatches.is_empty() || comparison.metrics.iter().any(is_final) {
        return Vec::new();
    }
    let is_open = |it: &&Metric| {
        it.remedy.is_some() && !matches!(it.verdict, MetricVerdict::Pass | MetricVerdict::Improved)
    };
    comparison.metrics.iter().filter(is_open).cloned().collect()
}

pub fn judge(runs: &Runs, suite: &Suite, look: Look) -> Result<Judgement> {
    let compare = |reference, suite: &Suite, rounds| -> Result<_> {
        let context = Context {
            suite,
            look,
            rounds,
            suspects: &[],
        };
        Ok(decide(
            measure(reference, &runs.head, None, suite)?,
            &context,
        ))
    };
    let Some(base) = &runs.base else {
        return Ok(Judgement::by(
            Reference::Stored,
            compare(runs.stored, suite, &runs.rounds)?,
        ));
    };
    let of_commits = suite.between_commits(&base.accepted);
    // A timing from another job says nothing here.
    let without_timings = |reference, suite: &Suite| -> Result<_> {
        let mut suite = suite.clone();
        suite.policy.interleaved = false;
        let mut comparison = compare(Some(reference), &suite, &[])?;
        comparison
            .metrics
            .retain(|it| it.kind != Kind::Machine || it.tolerance.is_none());
        Ok(comparison)
    };
    let is_believed = base.results.is_some() && base.is_believed;
    let is_lacking = base.results.is_none() && base.failure.is_some();
    let is_a_last_resort = is_lacking || (base.results.is_some() && !is_believed);
    let record = base
        .record
        .filter(|_| base.record_is_current || is_a_last_resort);
    let since_the_record = suite.between_commits(&base.accepted_since_the_record);
    let by_record = record
        .map(|it| without_timings(it, &since_the_record))
        .transpose()?;
    let by_record = by_record.filter(compares_anything);
    let record = record.filter(|_| by_record.is_some());

    let Some(results) = &base.results else {
        let by_stored = (runs.stored.is_some() || by_record.is_none())
            .then(|| compare(runs.stored, suite, &runs.rounds));
        return without_the_base(runs, base, by_stored.transpose()?, by_record, &of_commits);
    };
    let suspects = by_record.iter().flat_map(|it| &it.metrics);
    let suspects = Vec::from_iter(
        suspects
            .filter(|it| it.verdict >= MetricVerdict::Inconclusive)
            .cloned(),
    );
    let context = Context {
        suite: &of_commits,
        look,
        rounds: &runs.rounds,
        suspects: &suspects,
    };
    let by_base = decide(
        measure(Some(results), &runs.head, runs.recheck(), &of_commits)?,
        &context,
    );
    let mut found = Judgement::by(Reference::Base, by_base);
    let is_timed = found.comparison.metrics.iter().any(Metric::is_gated_timing);
    // A base in doubt can convict, and no more.
    if !is_believed && (is_timed || (record.is_none() && runs.stored.is_none())) {
        found.verdict = found.verdict.max(Verdict::Inconclusive);
    }
    let may_repeat_the_head = runs.recheck.rounds.is_empty();
    if let Some((record, by_record)) = record.zip(by_record) {
        found.used_the_record = !is_believed;
        if by_record.verdict() != Verdict::Pass && found.verdict < Verdict::Regression {
            if !is_believed {
                found = overruled(found, Reference::Record, by_record, may_repeat_the_head);
            } else if found.verdict == Verdict::Pass && has_drifted(record, results, &of_commits)? {
                found = overruled(found, Reference::Record, by_record, false);
                (found.verdict, found.blame) = (Verdict::Inconclusive, Some(Blame::NotThisChange));
            }
        }
    }
    match runs.stored {
        Some(stored) => Ok(beside_a_baseline(
            found,
            without_timings(stored, suite)?,
            base,
            may_repeat_the_head,
        )),
        None => Ok(found),
    }
}

/// Before the base has run, or after it could not.
fn without_the_base(
    runs: &Runs,
    base: &BaseRuns,
    by_stored: Option<Comparison>,
    by_record: Option<Comparison>,
    of_commits: &Suite,
) -> Result<Judgement> {
    let record_leaves_a_doubt =
        (by_record.as_ref()).is_some_and(|it| looks_broken(it) || looks_much_slower(it));
    let has_no_reference = runs.stored.is_none() && by_record.is_none();
    let judged = [
        (Reference::Record, by_record),
        (Reference::Stored, by_stored),
    ];
    let judged = judged
        .into_iter()
        .filter_map(|(reference, it)| Some(Judgement::by(reference, it?)));
    let judged = Vec::from_iter(judged);
    let used_the_record = judged.iter().any(|it| it.used_the_record);
    let worst = judged
        .into_iter()
        .max_by_key(|it| it.verdict)
        .unwrap_or_default();
    let mut found = Judgement {
        used_the_record,
        ..worst
    };
    let metrics = metric::resolve(Some(&runs.head), &runs.head, of_commits)?.metrics;
    let is_timed = metrics
        .iter()
        .any(|it| it.kind == Kind::Machine && it.is_compared());
    if base.failure.is_none() {
        found.needs_the_base =
            has_no_reference || is_timed || record_leaves_a_doubt || found.verdict != Verdict::Pass;
    } else if has_no_reference && !base.may_lack_the_suite && found.verdict < Verdict::Regression {
        found.verdict = Verdict::Error;
    } else if has_no_reference || is_timed {
        found.verdict = found.verdict.max(Verdict::Inconclusive);
    }
    Ok(found)
}

/// Bounds alone say nothing of the other side.
fn compares_anything(comparison: &Comparison) -> bool {
    let is_compared = |it: &Metric| {
        it.verdict != MetricVerdict::Info
            && !matches!(it.reason, Reason::WithinBounds | Reason::UngatedChange)
    };
    !comparison.mismatches.is_empty() || comparison.metrics.iter().any(is_compared)
}

/// The head beats it by far, or has what it lacks.
fn looks_broken(by_record: &Comparison) -> bool {
    let is_far_better = |it: &Metric| {
        it.max_drop
            .is_some_and(|limit| it.exceeds(-it.worse_by(), limit))
    };
    by_record.new_cases.count > 0
        || by_record
            .headlines()
            .any(|it| it.reason == Reason::NoBaseline || is_far_better(it))
}

/// A record never judges a time or memory, but one this much worse is worth timing here.
fn looks_much_slower(by_record: &Comparison) -> bool {
    by_record.headlines().any(|it| {
        let least = it
            .baseline
            .zip(it.current)
            .map(|(before, now)| before.min(now));
        let is_ungated = it.kind == Kind::Machine && it.reason != Reason::NotGated;
        is_ungated && least.is_some_and(|least| it.worse_by() > least * (MUCH_SLOWER - 1.0))
    })
}

/// Whether the base here is worse than its own record, beyond the noise, or runs less.
fn has_drifted(record: &Results, base: &Results, suite: &Suite) -> Result<bool> {
    let comparison = super::decide::compare(Some(record), base, suite)?;
    let mut scores = comparison
        .metrics
        .iter()
        .filter(|it| it.kind != Kind::Machine);
    Ok(!comparison.mismatches.is_empty()
        || scores.any(|it| it.has_fallen() || it.reason == Reason::NewlySkipped))
}

/// Another comparison takes the place of the base's, which keeps only the timings.
fn overruled(
    found: Judgement,
    reference: Reference,
    other: Comparison,
    may_repeat_the_head: bool,
) -> Judgement {
    let mut overruling = Judgement::by(reference, other);
    let (comparison, mut by_base) = (&mut overruling.comparison, found.comparison);
    overruling.figures = figures(comparison, &by_base);
    comparison
        .metrics
        .retain(|metric| metric.kind != Kind::Machine);
    comparison.metrics.extend(
        by_base
            .metrics
            .extract_if(.., |it| it.kind == Kind::Machine),
    );
    comparison
        .metrics
        .sort_by_key(|metric| metric.slice.is_some());
    comparison.ratios = by_base.ratios;
    overruling.verdict = comparison.verdict();
    overruling.used_the_record |= found.used_the_record;
    if !(may_repeat_the_head && found.doubts.is_empty())
        && (found.doubts_are_of_both || overruling.doubts.is_empty())
    {
        (overruling.doubts, overruling.doubts_are_of_both) =
            (found.doubts, found.doubts_are_of_both);
    }
    overruling
}

/// A stored baseline must hold too. Where it does not, the base says whose fault that is.
fn beside_a_baseline(
    mut found: Judgement,
    by_stored: Comparison,
    base: &BaseRuns,
    may_repeat_the_head: bool,
) -> Judgement {
    let (by_commit, stored_verdict) = (&found.comparison, by_stored.verdict());
    let fell = |it: &Metric| it.verdict == MetricVerdict::Regression && !it.crosses_a_bound();
    let scores = || {
        by_commit
            .metrics
            .iter()
            .filter(|it| it.kind != Kind::Machine)
    };
    if stored_verdict == Verdict::Pass && !base.edits_the_baseline && found.verdict != Verdict::Pass
    {
        return found;
    } else if (Verdict::Inconclusive..=Verdict::Regression).contains(&stored_verdict)
        && found.verdict == Verdict::Regression
        && scores().any(fell)
    {
        (found.figures, found.blame) = (figures(&by_stored, by_commit), Some(Blame::ThisChange));
        return found;
    }
    let is_excused = |metric: &Metric| {
        by_commit.row(metric).is_some_and(|row| {
            // A change that makes most of the drop is not excused by staying within the tolerance.
            let is_mostly_older =
                row.harm() <= metric.harm().max(0.0) / 2.0 || metric.crosses_a_bound();
            matches!(row.verdict, MetricVerdict::Pass | MetricVerdict::Improved) && is_mostly_older
        })
    };
    let is_older = stored_verdict != Verdict::Pass
        && base.is_believed
        // The trailer would hide what this change took from the suite.
        && (by_stored.mismatches.is_empty() || !base.accepted.suite_change)
        && by_commit.mismatches.is_empty()
        && scores().all(|it| it.verdict < MetricVerdict::Inconclusive)
        && (by_stored.metrics.iter())
            .all(|it| it.verdict < MetricVerdict::Inconclusive || is_excused(it));
    // A change that edits the baseline has said what its scores are meant to be.
    let is_timed = by_commit
        .metrics
        .iter()
        .any(|it| it.kind == Kind::Machine && it.verdict != MetricVerdict::Info);
    let (floor, mismatches) = match base.edits_the_baseline {
        true if is_timed => (
            if base.is_believed {
                Verdict::Pass
            } else {
                Verdict::Inconclusive
            },
            by_commit.mismatches.clone(),
        ),
        true => (Verdict::Pass, Vec::new()),
        false => (found.verdict, by_commit.mismatches.clone()),
    };
    let timings = by_commit
        .metrics
        .iter()
        .filter(|it| it.kind == Kind::Machine);
    let floor = timings
        .map(|it| it.verdict.into())
        .fold(floor, Verdict::max);
    let mut found = overruled(found, Reference::Stored, by_stored, may_repeat_the_head);
    let known = &mut found.comparison.mismatches;
    known.extend(Vec::from_iter(
        mismatches.into_iter().filter(|it| !known.contains(it)),
    ));
    found.verdict = found.comparison.verdict();
    if stored_verdict == Verdict::Pass {
        found.figures.clear();
    } else if is_older && floor < Verdict::Regression {
        found.blame = Some(Blame::NotThisChange);
        if base.proposes_a_change {
            found.verdict = Verdict::Inconclusive;
        }
    }
    found.verdict = found.verdict.max(floor);
    found
}

fn figures(older: &Comparison, by_base: &Comparison) -> Vec<Figures> {
    let shown = |metric: &&Metric| match metric.slice {
        Some(_) => metric.verdict >= MetricVerdict::Inconclusive,
        None => metric.verdict != MetricVerdict::Info && metric.is_one_number(),
    };
    let figures = |metric: &Metric| Figures {
        name: metric.name.clone(),
        slice: metric.slice.clone(),
        baseline: metric.baseline,
        base: by_base.row(metric).and_then(|row| row.baseline),
        head: metric.current,
    };
    older.metrics.iter().filter(shown).map(figures).collect()
}

//! Which metrics a suite has, and which of them are compared with the baseline.

use std::collections::HashSet;

use anyhow::Result;

use super::Reason;
use super::lineage::gpus_differ;
use super::rule::Rule;
use crate::config::Policy;
use crate::metric::names::Kind;
use crate::model::Results;
use crate::model::series::{self, Series};
use crate::notice::Notice;

/// A metric as the two runs have it.
pub struct Subject<'a> {
    pub name: &'a str,
    pub rule: Rule,
    pub before: Option<Series<'a>>,
    pub now: Option<Series<'a>>,
    /// Why it is not compared with the baseline.
    pub exempt: Option<Reason>,
}

/// This run's metrics, then the gated ones that only the baseline has.
pub fn subjects<'a>(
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

/// A metric goes ungated when a hand-written baseline has it under a slightly wrong name.
pub fn misspelt(baseline: Option<&Results>, subjects: &[Subject]) -> Option<Notice> {
    let baseline = baseline?;
    let is_new = |subject: &&Subject| subject.exempt == Some(Reason::NoBaseline);
    // Short names are all alike, and long ones are slow to compare.
    let is_typed = |name: &str| (5..=40).contains(&name.len());
    let new = subjects.iter().filter(is_new).map(|subject| subject.name);
    let new: Vec<&str> = new.filter(|name| is_typed(name)).take(100).collect();
    new.first()?;
    let known: HashSet<&str> = subjects.iter().map(|subject| subject.name).collect();
    let unused =
        (baseline.scores.keys()).filter(|name| is_typed(name) && !known.contains(name.as_str()));
    unused.take(100).find_map(|name| {
        let meant = new
            .iter()
            .find(|new| strsim::damerau_levenshtein(name, new) <= 2)?;
        let message = format!("{}: this run has no {name}", baseline.origin);
        Some(Notice::new(message).fix(format!("Did you mean `{meant}`? It is not gated.")))
    })
}

/// The config asked for a comparison that is not being made: an error where only the config is
/// in the way, else a warning.
pub fn left_ungated(subject: &Subject, has_baseline: bool) -> Result<Option<Notice>> {
    let notice = Notice::new(format!(
        "{} is in the config, but is not compared",
        subject.name
    ));
    match subject
        .exempt
        .filter(|_| subject.rule.asks_for_comparison())
    {
        Some(Reason::NoDirection) => {
            let notice = notice.fix("Add `better: higher` or `better: lower` to its rule.");
            if subject.rule.limits_change() {
                Err(notice.into())
            } else {
                Ok(Some(notice))
            }
        }
        Some(Reason::NoBaseline) if !has_baseline => Ok(Some(notice.fix("It needs a baseline."))),
        _ => Ok(None),
    }
}

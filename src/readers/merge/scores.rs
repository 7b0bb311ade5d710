//! Whole-run scores and sizes, from those of the parts.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use indexmap::IndexMap;

use super::wording::{ONE_RUN, origin};
use crate::model::Results;
use crate::notice::Notice;

fn size(part: &Results) -> Option<u64> {
    let counted = part.cases.as_ref().map(|cases| cases.ids.len() as u64);
    part.n.or(counted)
}

fn cases_by_score(parts: &[Results]) -> BTreeMap<&String, u64> {
    let mut totals: BTreeMap<&String, u64> = BTreeMap::new();
    for part in parts.iter().filter(|part| part.cases.is_none()) {
        for (name, n) in part.scores.keys().filter_map(|name| Some(name).zip(part.n)) {
            totals.insert(name, n.saturating_add(*totals.get(name).unwrap_or(&0)));
        }
    }
    totals
}

/// Shards add up, while files that score the same cases in different ways do not.
pub fn declared_cases(parts: &[Results]) -> Result<Option<u64>> {
    let cases = || parts.iter().filter_map(|part| part.cases.as_ref());
    let totals = cases_by_score(parts);
    for (name, &n) in &totals {
        let names = [(*name).clone(), name.to_lowercase()];
        let scored = cases().filter(|it| names.iter().any(|name| it.metrics.contains_key(name)));
        let given: u64 = scored.map(|cases| cases.ids.len() as u64).sum();
        if given != 0 && given != n {
            let origin = origin(parts);
            let what = format!("{origin}: `{name}` is declared for n = {n}, but has {given} cases");
            bail!(Notice::new(what).fix("Check that every shard finished and wrote its cases."));
        }
    }
    if parts.iter().all(|part| part.n.is_none()) {
        return Ok(None);
    }
    let sizes = BTreeSet::from_iter(totals.into_values());
    if cases().next().is_none() && sizes.len() == 1 {
        return Ok(sizes.first().copied());
    }
    let counted = (parts.iter()).filter(|part| part.cases.is_some() == cases().next().is_some());
    Ok(counted.filter_map(size).reduce(u64::saturating_add))
}

/// The scores that only some shards have, each with the number of cases in those shards.
pub fn partial(parts: &[Results], whole: Option<u64>) -> BTreeMap<String, u64> {
    // A harness's tasks each have metrics of their own.
    if (parts.iter()).any(|part| part.cases.is_some() || part.is_of_a_harness()) {
        return BTreeMap::new();
    }
    let totals = cases_by_score(parts);
    let shares_a_score = totals.len() < parts.iter().map(|part| part.scores.len()).sum();
    let partial = totals
        .into_iter()
        .filter(|(_, n)| shares_a_score && Some(*n) < whole);
    partial.map(|(name, n)| (name.clone(), n)).collect()
}

/// Every part's scores; one that several parts have is their mean, weighted by size.
pub fn united<'a, Scores: Iterator<Item = (&'a String, &'a f64)>>(
    parts: &'a [Results],
    scores: impl Fn(&'a Results) -> Scores,
) -> Result<IndexMap<String, f64>> {
    let mut holders: IndexMap<&String, Vec<(&Results, f64)>> = IndexMap::new();
    for part in parts {
        for (name, &score) in scores(part) {
            holders.entry(name).or_default().push((part, score));
        }
    }
    (holders.into_iter())
        .map(|(name, shares)| Ok((name.clone(), weighted_mean(name, shares)?)))
        .collect()
}

fn weighted_mean(name: &str, mut shares: Vec<(&Results, f64)>) -> Result<f64> {
    if let [(_, score)] = shares[..] {
        return Ok(score);
    }
    let (first, second) = (&shares[0].0.origin, &shares[1].0.origin);
    // A fixed order of addition gives the same bits in any order of the parts.
    shares.sort_by_key(|(part, score)| (score.to_bits(), size(part)));
    let (mut sum, mut weight) = (0.0, 0.0);
    for (part, score) in shares {
        let Some(n) = size(part).filter(|&n| n > 0) else {
            let lacking = &part.origin;
            let what = format!("{first} and {second} both hold `{name}`, and {lacking} has no `n`");
            let fix = "Give each part its `n`, the number of cases that it scored.";
            bail!(Notice::new(what).cause(ONE_RUN).fix(fix));
        };
        sum += score * n as f64;
        weight += n as f64;
    }
    Ok(sum / weight)
}

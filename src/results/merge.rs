//! Joining the parts of one run: shards, or files that each hold some of its scores.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use indexmap::IndexMap;

use super::builder::LabelsBuilder;
use super::order::arrange;
use super::{ABSENT, Cases, Column, Lineage, Results};
use crate::notice::Notice;

const ONE_RUN: &str = "Several files are read as parts of one run. Name only that run's files.";

pub fn merge(mut parts: Vec<Results>) -> Result<Results> {
    if parts.len() < 2 {
        let none = || Notice::new("no results are given").fix("Name a results file.");
        return Ok(parts.pop().ok_or_else(none)?);
    }
    let mut whole = Results {
        origin: origin(&parts),
        lineage: lineage(&parts)?,
        added_runs: parts.iter().map(|part| part.added_runs).min().unwrap_or(0),
        n: declared_cases(&parts)?,
        tolerance: agreed(&parts, "tolerances", |part| part.tolerance)?,
        tests: agreed(&parts, "kinds of case", kind_of_case)? == Some("tests"),
        ..Results::default()
    };
    whole.scores = united(&parts, |part| part.scores.iter())?;
    let sliced = parts.iter().flat_map(|part| part.slice_scores.keys());
    for metric in sliced.collect::<BTreeSet<_>>() {
        let slices = united(&parts, |part| {
            part.slice_scores.get(metric).into_iter().flatten()
        })?;
        (whole.slice_scores).insert(metric.clone(), BTreeMap::from_iter(slices));
    }
    let mut with_cases = Vec::new();
    for part in parts {
        for (name, tensor) in part.tensors {
            if whole.tensors.insert(name.clone(), tensor).is_some() {
                let what = format!("{}: another file has an array `{name}` too", part.origin);
                bail!(Notice::new(what).fix(
                    "Save the arrays under different names in one .npz, or give each a suite."
                ));
            }
        }
        whole.better.extend(part.better);
        add_new(&mut whole.environment_dependent, part.environment_dependent);
        add_new(&mut whole.warnings, part.warnings);
        with_cases.extend(part.cases.map(|cases| (part.origin, cases)));
    }
    if !with_cases.is_empty() {
        whole.cases = Some(concatenated(with_cases)?);
    }
    Ok(whole)
}

fn add_new<T: PartialEq>(known: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !known.contains(&item) {
            known.push(item);
        }
    }
}

fn origin(parts: &[Results]) -> String {
    match parts {
        [first, second] => format!("{} and {}", first.origin, second.origin),
        _ => format!("{} and {} more", parts[0].origin, parts.len() - 1),
    }
}

fn kind_of_case(part: &Results) -> Option<&'static str> {
    (part.cases.as_ref()).map(|_| if part.tests { "tests" } else { "scored cases" })
}

/// The value that every part which has one agrees on.
fn agreed<T: PartialEq + std::fmt::Display>(
    parts: &[Results],
    what: &str,
    of: impl Fn(&Results) -> Option<T>,
) -> Result<Option<T>> {
    let mut declared = (parts.iter()).filter_map(|part| Some((&part.origin, of(part)?)));
    let Some((first, value)) = declared.next() else {
        return Ok(None);
    };
    if let Some((second, other)) = declared.find(|(_, other)| *other != value) {
        let what = format!("{first} and {second} have different {what}: {value} and {other}");
        bail!(Notice::new(what).fix(ONE_RUN));
    }
    Ok(Some(value))
}

fn lineage(parts: &[Results]) -> Result<Lineage> {
    let listed = |of: fn(&Lineage) -> Option<&str>| {
        let names: BTreeSet<_> = parts.iter().filter_map(|part| of(&part.lineage)).collect();
        (!names.is_empty()).then(|| Vec::from_iter(names).join(", "))
    };
    Ok(Lineage {
        suite: agreed(parts, "suites", |part| part.lineage.suite.clone())?,
        commit: agreed(parts, "commits", |part| part.lineage.commit.clone())?,
        model: listed(|lineage| lineage.model.as_deref()),
        gpu: listed(|lineage| lineage.gpu.as_deref()),
        driver: listed(|lineage| lineage.driver.as_deref()),
    })
}

fn size(part: &Results) -> Option<u64> {
    let counted = part.cases.as_ref().map(|cases| cases.ids.len() as u64);
    part.n.or(counted)
}

/// Shards add up, while files that score the same cases in different ways do not.
fn declared_cases(parts: &[Results]) -> Result<Option<u64>> {
    let cases = || parts.iter().filter_map(|part| part.cases.as_ref());
    let mut totals: BTreeMap<&String, u64> = BTreeMap::new();
    for part in parts.iter().filter(|part| part.cases.is_none()) {
        for (name, n) in part.scores.keys().filter_map(|name| Some(name).zip(part.n)) {
            totals.insert(name, n.saturating_add(*totals.get(name).unwrap_or(&0)));
        }
    }
    for (name, &n) in &totals {
        let scored = cases().filter(|cases| cases.metrics.contains_key(*name));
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

/// Every part's scores; one that several parts have is their mean, weighted by size.
fn united<'a, Scores: Iterator<Item = (&'a String, &'a f64)>>(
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

fn concatenated(parts: Vec<(String, Cases)>) -> Result<Cases> {
    let mut whole = Cases::default();
    let mut slices: IndexMap<String, LabelsBuilder> = IndexMap::new();
    let mut cluster: Option<(String, LabelsBuilder)> = None;
    let mut starts = Vec::new();
    for (origin, part) in parts {
        let first = whole.ids.len();
        starts.push((first, origin));
        whole.ids.append(&part.ids);
        for (name, column) in part.metrics {
            append(whole.metrics.entry(name).or_default(), first, column);
        }
        for (name, labels) in part.slices {
            slices.entry(name).or_default().append(first, labels.into());
        }
        if let Some((name, labels)) = part.cluster {
            let (_, all) = cluster.get_or_insert((name, LabelsBuilder::default()));
            all.append(first, labels.into());
        }
    }
    let labelled = |(name, labels): (String, LabelsBuilder)| (name, labels.finish());
    whole.slices = slices.into_iter().map(labelled).collect();
    whole.cluster = cluster.map(labelled);
    arrange(whole).map_err(|repeated| {
        let part = |place| &starts[starts.partition_point(|(first, _)| *first <= place) - 1].1;
        let [first, second] = repeated.places.map(part);
        let id = repeated.id;
        Notice::new(format!("{second}: the id {id} is repeated from {first}"))
            .cause(ONE_RUN)
            .fix("Give each case an id of its own, across all shards.")
            .into()
    })
}

/// The values of single runs are kept only where every part has as many.
fn append(whole: &mut Column, first: usize, part: Column) {
    if whole.values.is_empty() {
        whole.runs.resize(part.runs.len(), Vec::new());
    } else if whole.runs.len() != part.runs.len() {
        whole.runs.clear();
    }
    let runs = whole.runs.iter_mut().zip(part.runs);
    for (all, more) in runs.chain([(&mut whole.values, part.values)]) {
        all.resize(first, ABSENT);
        all.extend(more);
    }
}

//! The cases that flip most. A report lists the cases that differ from its baseline, so a case
//! that broke once and stayed broken is in many reports, and has flipped once.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde::Serialize;

use super::timeline::Timeline;
use super::track::{Family, Series, Track, values};
use crate::verdict::MetricVerdict;

const SHOWN: usize = 10;

#[derive(Serialize)]
pub struct Flipper {
    id: String,
    metric: String,
    flips: usize,
    /// How many runs had it worse than their baseline, and better.
    worse: usize,
    better: usize,
    last_flip: String,
}

#[derive(Default)]
struct Case {
    value: Option<f64>,
    flips: usize,
    worse: usize,
    better: usize,
    last_flip: usize,
}

impl Case {
    fn takes(&mut self, value: f64, range: f64, place: usize) {
        let before = self.value.replace(value);
        if before.is_some_and(|before| (value - before).abs() >= range / 2.0) {
            self.flips += 1;
            self.last_flip = place;
        }
    }
}

pub fn most(
    track: &Track,
    families: &IndexMap<String, Family>,
    timeline: &Timeline,
) -> Vec<Flipper> {
    let mut cases = Vec::new();
    for (metric, family) in families {
        let followed = follow(track, &family.headline).into_iter();
        let flipped = followed.filter(|(_, case)| case.flips > 0);
        cases.extend(flipped.map(|(id, case)| (id, metric, case)));
    }
    cases.sort_by_key(|(id, _, case)| (Reverse((case.flips, case.last_flip)), *id));
    let mut listed = HashSet::new();
    cases.retain(|(id, ..)| listed.insert(*id));
    let flipper = |(id, metric, case): (&str, &String, Case)| Flipper {
        id: id.to_owned(),
        metric: metric.clone(),
        flips: case.flips,
        worse: case.worse,
        better: case.better,
        last_flip: timeline.label(case.last_flip),
    };
    cases.into_iter().take(SHOWN).map(flipper).collect()
}

fn follow<'a>(track: &Track, series: &Series<'a>) -> HashMap<&'a str, Case> {
    let mut cases: HashMap<&str, Case> = HashMap::new();
    // The cases last seen to differ from the present baseline, and their values in it.
    let mut away: HashMap<&str, f64> = HashMap::new();
    let mut last_baseline = None;
    for (place, metric, _) in values(series) {
        let gated = metric.verdict != MetricVerdict::Info;
        let Some(range) = metric.range.filter(|_| gated) else {
            continue;
        };
        let baseline = Some((&track.entries[place].suite.baseline, metric.baseline));
        if std::mem::replace(&mut last_baseline, baseline) != baseline {
            away.clear();
        }
        let mut listed = HashMap::new();
        let fell = metric.fell.iter().map(|change| (change, true));
        for (change, worse) in fell.chain(metric.rose.iter().map(|change| (change, false))) {
            let Some(now) = change.current else { continue };
            // A failed test that no baseline knows is taken to have passed before.
            let was = change.baseline.unwrap_or(range);
            let case = cases.entry(&change.id).or_default();
            if away.remove(change.id.as_str()).is_none() {
                case.takes(was, range, place);
            }
            case.takes(now, range, place);
            case.worse += usize::from(worse);
            case.better += usize::from(!worse);
            listed.insert(change.id.as_str(), was);
        }
        // A case that a complete list leaves out is back at its baseline.
        let moved = (metric.worse.unwrap_or(0)).saturating_add(metric.better.unwrap_or(0));
        if moved <= listed.len() as u64 {
            for (id, was) in away.drain() {
                cases.entry(id).or_default().takes(was, range, place);
            }
        }
        away.extend(listed);
    }
    cases
}

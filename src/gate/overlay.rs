//! A whole suite in which some cases have the values of other runs.

use crate::model::{self, Cases, Column, Results, same_name};

/// Where a case is among cases in id order.
pub fn place(cases: &Cases, id: &str) -> Option<usize> {
    let (mut low, mut high) = (0, cases.ids.len());
    while low < high {
        let middle = low.midpoint(high);
        match cases.ids.get(middle).cmp(id) {
            std::cmp::Ordering::Less => low = middle + 1,
            std::cmp::Ordering::Greater => high = middle,
            std::cmp::Ordering::Equal => return Some(middle),
        }
    }
    None
}

fn column<'a>(cases: &'a Cases, metric: &str) -> Option<&'a Column> {
    let alike = || {
        cases
            .metrics
            .iter()
            .find(|(name, _)| same_name(name, metric))
    };
    cases.metrics.get(metric).or_else(|| Some(alike()?.1))
}

/// One case's value in a run; absent where the run lacks the case or the metric.
pub fn value(run: &Results, metric: &str, id: &str) -> f64 {
    let found = |cases| Some(column(cases, metric)?.values[place(cases, id)?]);
    run.cases.as_ref().and_then(found).unwrap_or(model::ABSENT)
}

/// Each case that both runs have a value for: its id, its place in `head`, and the two values.
pub fn paired<'a>(
    base: &'a Results,
    head: &'a Results,
    metric: &'a str,
) -> impl Iterator<Item = (&'a str, usize, [f64; 2])> {
    let cases = head.cases.iter();
    let cases =
        cases.filter_map(move |cases| Some(cases.ids.iter().zip(&column(cases, metric)?.values)));
    let pairs = cases.flatten().enumerate();
    let pairs = pairs.map(move |(place, (id, now))| (id, place, [value(base, metric, id), *now]));
    pairs.filter(|(_, _, values)| values.iter().all(|value| value.is_finite()))
}

/// `whole`, in which the cases `ids` of `metrics` are the average of `runs`.
pub fn overlay(whole: &Results, metrics: &[&str], ids: &[String], runs: &[&Results]) -> Results {
    let mut results = whole.clone();
    let Some(cases) = &mut results.cases else {
        return results;
    };
    let places = Vec::from_iter(ids.iter().filter_map(|id| Some((id, place(cases, id)?))));
    let chosen = |name: &str| metrics.iter().any(|metric| same_name(metric, name));
    for (name, column) in cases.metrics.iter_mut().filter(|(name, _)| chosen(name)) {
        column.runs = vec![column.values.clone(); runs.len()];
        for &(id, place) in &places {
            for (values, run) in column.runs.iter_mut().zip(runs) {
                values[place] = value(run, name, id);
            }
            column.values[place] = model::mean_of_runs(column.runs.iter().map(|run| run[place]));
        }
        // What the eval stated is no longer the mean of these cases.
        results.scores.shift_remove(name);
    }
    results
}

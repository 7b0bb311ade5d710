//! Lining up runs: a track is one suite over time, and a series is one of its metrics.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::load::Run;
use crate::gate::Metric;
use crate::model::Better;
use crate::report::SuiteReport;
use crate::verdict::MetricVerdict;

pub struct Track<'a> {
    pub name: String,
    pub entries: Vec<Entry<'a>>,
}

/// A suite in one run.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub run: &'a Run,
    pub suite: &'a SuiteReport,
}

/// A metric at each entry of a track, where it has one.
pub type Series<'a> = Vec<Option<&'a Metric>>;

/// A metric over the whole suite, and over each slice.
#[derive(Default)]
pub struct Family<'a> {
    pub headline: Series<'a>,
    pub slices: IndexMap<&'a str, Series<'a>>,
}

pub fn tracks(runs: &[Run]) -> Vec<Track<'_>> {
    // Each model of a repository has a workflow of its own, and their suites may share a name.
    let mut suites: IndexMap<&str, IndexMap<&str, Vec<Entry>>> = IndexMap::new();
    for run in runs {
        for suite in &run.report.suites {
            let folders = suites.entry(&suite.name).or_default();
            let entries = folders.entry(&run.report.context.directory).or_default();
            entries.push(Entry { run, suite });
        }
    }
    let mut tracks: IndexMap<String, Vec<Entry>> = IndexMap::new();
    let has_models =
        (runs.iter()).any(|run| run.report.context.directory != runs[0].report.context.directory);
    for (suite, folders) in suites {
        for (folder, entries) in folders {
            let leg = leg_of(&entries);
            for entry in entries {
                let parts = [has_models.then_some(folder), leg(&entry)]
                    .into_iter()
                    .flatten();
                let name = match Vec::from_iter(parts.filter(|it| !it.is_empty())).join(", ") {
                    parts if parts.is_empty() => suite.to_owned(),
                    parts => format!("{suite} ({parts})"),
                };
                tracks.entry(name).or_default().push(entry);
            }
        }
    }
    let track = |(name, entries)| Track { name, entries };
    tracks.into_iter().map(track).collect()
}

type Leg<'a> = fn(&Entry<'a>) -> Option<&'a str>;

/// The legs of a matrix run one suite side by side, and on one line they would zigzag. This is
/// the plainest thing that tells them apart.
fn leg_of<'a>(entries: &[Entry<'a>]) -> Leg<'a> {
    let legs: [Leg<'a>; 5] = [
        |_| None,
        |entry| entry.gpu(),
        |entry| entry.suite.current.lineage.model.as_deref(),
        |entry| Some(&entry.suite.baseline.as_ref()?.path),
        |entry| entry.run.report.context.comment_key.as_deref(),
    ];
    let clashes = |leg: &Leg<'a>| {
        let mut seen = HashSet::new();
        let clashes = |entry: &&Entry<'a>| {
            let context = &entry.run.report.context;
            let job = (context.run_id, context.run_attempt, leg(entry));
            context.run_id.is_some() && !seen.insert(job)
        };
        let judged = |entry: &&Entry| !entry.suite.comparison.metrics.is_empty();
        entries.iter().filter(judged).filter(clashes).count()
    };
    legs.into_iter().min_by_key(clashes).unwrap_or(legs[0])
}

impl<'a> Track<'a> {
    /// By their labels.
    pub fn families(&self) -> IndexMap<String, Family<'a>> {
        let mut families: IndexMap<String, Family> = IndexMap::new();
        // Newest first, so that the page has the order of today's report.
        for (place, entry) in self.entries.iter().enumerate().rev() {
            for metric in &entry.suite.comparison.metrics {
                let family = families.entry(label(metric)).or_default();
                let series = match &metric.slice {
                    Some(slice) => family.slices.entry(slice).or_default(),
                    None => &mut family.headline,
                };
                series.resize(self.entries.len(), None);
                // A mismatch may be on another scale, and has no place beside the other values.
                let comparable = metric.verdict != MetricVerdict::Mismatch;
                series[place] = (comparable && metric.current.is_some()).then_some(metric);
            }
        }
        families
    }
}

impl<'a> Entry<'a> {
    pub fn gpu(&self) -> Option<&'a str> {
        let runner = self.run.report.runner.as_ref();
        let seen = runner.and_then(|runner| Some(runner.gpus.first()?.name.as_str()));
        seen.or(self.suite.current.lineage.gpu.as_deref())
    }

    pub fn driver(&self) -> Option<&'a str> {
        let runner = self.run.report.runner.as_ref();
        let seen = runner.and_then(|runner| runner.driver.as_deref());
        seen.or(self.suite.current.lineage.driver.as_deref())
    }
}

/// Such as `exact_match` or `latency_ms p95`.
fn label(metric: &Metric) -> String {
    match &metric.stat {
        Some(stat) => format!("{} {stat}", metric.name),
        None => metric.name.clone(),
    }
}

/// The metrics that a series has, with their places and values.
pub fn values<'a>(
    series: &[Option<&'a Metric>],
) -> impl DoubleEndedIterator<Item = (usize, &'a Metric, f64)> {
    (series.iter().enumerate())
        .filter_map(|(place, &metric)| Some((place, metric?, metric?.current?)))
}

/// Times this, a change for the better is positive.
pub fn sign(metric: &Metric) -> f64 {
    match metric.direction {
        Some(Better::Lower) => -1.0,
        _ => 1.0,
    }
}

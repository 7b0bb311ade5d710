//! The horizontal axis: runs evenly spaced, oldest on the left.

use std::ops::Range;

use serde::Serialize;

use super::load::Run;
use super::track::{Entry, Track};
use crate::verdict::Verdict;

/// With more runs than this, several share each column that can be pointed at.
pub const COLUMNS: usize = 200;

#[derive(Serialize)]
pub struct Timeline {
    #[serde(skip)]
    pub stops: Vec<Stop>,
    /// Too many runs for a dot each.
    pub dense: bool,
    /// Too many runs for a column each.
    grouped: bool,
    ticks: Vec<Tick>,
    verdicts: Vec<Column>,
    changes: Vec<Change>,
}

/// One run on the axis.
#[derive(Clone, Serialize)]
pub struct Stop {
    /// The short commit, else the folder that the report is in.
    pub name: String,
    pub date: Option<String>,
    pub verdict: Verdict,
    branch: Option<String>,
    url: Option<String>,
}

#[derive(Serialize)]
struct Tick {
    x: f64,
    stop: Stop,
}

/// A strip of a chart that names a run when pointed at, and links to it.
#[derive(Serialize)]
pub struct Column {
    x: f64,
    width: f64,
    title: String,
    verdict: Verdict,
    url: Option<String>,
}

/// A change of GPU or driver.
#[derive(Serialize)]
struct Change {
    x: f64,
    run: String,
    what: String,
}

impl Stop {
    pub fn of(run: &Run) -> Self {
        let (report, context) = (&run.report, &run.report.context);
        // Results that are gated again later still name the commit that made them.
        let of_results = (report.suites.iter()).find_map(|s| s.current.lineage.commit.as_ref());
        let folder = run.path.parent().unwrap_or(&run.path).display();
        let is_web = |url: &String| url.starts_with("https://") || url.starts_with("http://");
        Self {
            name: (of_results.or(context.commit.as_ref()))
                .map_or_else(|| folder.to_string(), |commit| shortened(commit)),
            date: (run.started)
                .map(|time| format!("{:.10}", humantime::format_rfc3339(time).to_string())),
            verdict: report.verdict,
            branch: context.branch.clone(),
            url: context.run_url.clone().filter(is_web),
        }
    }
}

fn shortened(commit: &str) -> String {
    let is_hash = commit.len() > 12 && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_hash { &commit[..7] } else { commit }.to_owned()
}

impl Timeline {
    pub fn of_runs(runs: &[Run]) -> Self {
        Self::new(runs.iter().map(Stop::of).collect())
    }

    pub fn of_track(track: &Track) -> Self {
        let stop = |entry: &Entry| Stop {
            verdict: entry.suite.verdict,
            ..Stop::of(entry.run)
        };
        let mut timeline = Self::new(track.entries.iter().map(stop).collect());
        let mut last_known = [None, None];
        for (place, entry) in track.entries.iter().enumerate() {
            let parts = [("GPU", entry.gpu()), ("driver", entry.driver())];
            let changed = |((part, now), last): ((_, Option<_>), &mut Option<_>)| {
                let (before, now) = (last.replace(now?)?, now?);
                (before != now).then(|| format!("{part} {before} → {now}"))
            };
            let changed: Vec<String> = (parts.into_iter().zip(&mut last_known))
                .filter_map(changed)
                .collect();
            if !changed.is_empty() {
                timeline.changes.push(Change {
                    x: timeline.edge(place),
                    run: timeline.label(place),
                    what: changed.join(", "),
                });
            }
        }
        timeline
    }

    fn new(stops: Vec<Stop>) -> Self {
        let mut timeline = Self {
            dense: stops.len() > 80,
            grouped: stops.len() > COLUMNS,
            stops,
            ticks: Vec::new(),
            verdicts: Vec::new(),
            changes: Vec::new(),
        };
        let last = timeline.stops.len() - 1;
        // Four labels would touch where the runs do not divide evenly among them.
        let mut places = match last {
            4..12 => vec![0, last / 2, last],
            _ => vec![0, last / 3, last - last / 3, last],
        };
        places.dedup();
        let tick = |place: usize| Tick {
            x: timeline.middle(place),
            stop: timeline.stops[place].clone(),
        };
        timeline.ticks = places.into_iter().map(tick).collect();
        timeline.verdicts = timeline.columns(|place| {
            let verdict = timeline.stops[place].verdict;
            Some((verdict, verdict.to_string()))
        });
        timeline
    }

    /// Where a run begins, in per cent of the width.
    pub fn edge(&self, place: usize) -> f64 {
        percent(place as f64 / self.stops.len() as f64)
    }

    pub fn middle(&self, place: usize) -> f64 {
        percent((place as f64 + 0.5) / self.stops.len() as f64)
    }

    pub fn label(&self, place: usize) -> String {
        let stop = &self.stops[place];
        match &stop.date {
            Some(date) => format!("{} ({date})", stop.name),
            None => stop.name.clone(),
        }
    }

    /// The runs in at most `limit` groups of nearly one size.
    pub fn groups(&self, limit: usize) -> impl Iterator<Item = Range<usize>> {
        let runs = self.stops.len();
        let groups = runs.min(limit);
        (0..groups).map(move |group| group * runs / groups..(group + 1) * runs / groups)
    }

    /// Each column shows the worst of its runs that `describe` has words for.
    pub fn columns<Rank: Ord>(
        &self,
        describe: impl Fn(usize) -> Option<(Rank, String)>,
    ) -> Vec<Column> {
        let column = |group: Range<usize>| {
            let described = |place| describe(place).map(|(rank, text)| (rank, place, text));
            let (_, place, text) = group.clone().filter_map(described).max()?;
            Some(Column {
                x: self.edge(group.start),
                width: percent(group.len() as f64 / self.stops.len() as f64),
                title: format!("{}: {text}", self.label(place)),
                verdict: self.stops[place].verdict,
                url: self.stops[place].url.clone(),
            })
        };
        self.groups(COLUMNS).filter_map(column).collect()
    }
}

/// To a hundredth, which is finer than a pixel and keeps the page small.
pub fn percent(share: f64) -> f64 {
    (share * 1e4).round() / 100.0
}

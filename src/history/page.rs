//! Everything that the templates show.

use std::collections::BTreeMap;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use super::chart::Chart;
use super::curves::Curves;
use super::flips::{self, Flipper};
use super::heat::HeatMap;
use super::load::Archive;
use super::numbers::Unit;
use super::ratios;
use super::slide::{self, Slide};
use super::spend::{self, Spend};
use super::timeline::{Stop, Timeline};
use super::track::{self, Series, Track, values};
use crate::verdict::Verdict;

/// A name that ends in `.html` turns escaping on.
const TEMPLATES: [(&str, &str); 4] = [
    (
        "page.html",
        include_str!("../../templates/history/page.html"),
    ),
    (
        "suite.html",
        include_str!("../../templates/history/suite.html"),
    ),
    (
        "plots.html",
        include_str!("../../templates/history/plots.html"),
    ),
    (
        "style.css",
        include_str!("../../templates/history/style.css"),
    ),
];

#[derive(Serialize)]
pub struct Page<'a> {
    repository: Option<&'a str>,
    runs: Vec<Stop>,
    latest: Option<Verdict>,
    verdicts: Vec<(Verdict, usize)>,
    timeline: Timeline,
    suites: Vec<Section>,
    spend: Vec<Spend>,
    skipped: &'a [String],
    shard_parts: usize,
}

#[derive(Serialize)]
struct Section {
    name: String,
    latest: Option<Verdict>,
    slides: Vec<Callout>,
    charts: Vec<Chart>,
    ratios: Vec<Chart>,
    curves: Vec<Curves>,
    heat_maps: Vec<HeatMap>,
    flippers: Vec<Flipper>,
    timeline: Timeline,
}

#[derive(Serialize)]
struct Callout {
    headline: String,
    detail: String,
}

impl<'a> Page<'a> {
    pub fn of(archive: &'a Archive) -> Self {
        let runs = &archive.runs;
        let timeline = Timeline::of_runs(runs);
        let mut verdicts = BTreeMap::new();
        for run in runs {
            *verdicts.entry(run.report.verdict).or_default() += 1;
        }
        Self {
            repository: (runs.iter().rev())
                .find_map(|run| run.report.context.repository.as_deref()),
            runs: timeline.stops.clone(),
            latest: archive.latest_verdict(),
            verdicts: verdicts.into_iter().collect(),
            suites: track::tracks(runs).iter().map(Section::of).collect(),
            spend: spend::of(runs, &timeline),
            timeline,
            skipped: &archive.skipped,
            shard_parts: archive.shard_parts,
        }
    }

    /// Each slide in a line.
    pub fn slides(&self) -> impl Iterator<Item = String> {
        let slides = self.suites.iter().flat_map(|suite| &suite.slides);
        slides.map(|slide| format!("{}. {}", slide.headline, slide.detail))
    }

    pub fn render(&self) -> Result<String> {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        for (name, source) in TEMPLATES {
            environment.add_template(name, source)?;
        }
        Ok(environment.get_template("page.html")?.render(Serde(self))?)
    }
}

impl Section {
    fn of(track: &Track) -> Self {
        let timeline = Timeline::of_track(track);
        let families = track.families();
        let (mut slides, mut charts, mut heat_maps) = (Vec::new(), Vec::new(), Vec::new());
        let mut curves = Vec::new();
        for (name, family) in &families {
            let series = &family.headline;
            let slide = slide::find(series);
            charts.extend(Chart::new(name, series, slide.as_ref(), &timeline));
            curves.extend(Curves::new(name, series, &timeline));
            heat_maps.extend(HeatMap::new(name, family, &timeline));
            let subject = format!("{}: {name}", track.name);
            slides.extend(slide.map(|slide| Callout::new(&subject, &slide, series, &timeline)));
        }
        Self {
            name: track.name.clone(),
            latest: timeline.stops.last().map(|stop| stop.verdict),
            slides,
            charts,
            ratios: ratios::charts(track, &timeline),
            curves,
            heat_maps,
            flippers: flips::most(track, &families, &timeline),
            timeline,
        }
    }
}

impl Callout {
    fn new(subject: &str, slide: &Slide, series: &Series, timeline: &Timeline) -> Self {
        let last = values(series).next_back();
        let unit = last.map_or_else(Unit::default, |(_, metric, _)| Unit::of(metric));
        let way = if slide.to < slide.from { "down" } else { "up" };
        Self {
            headline: format!(
                "{subject} slid {way} {} over {} runs",
                unit.size(slide.to - slide.from),
                slide.end - slide.start
            ),
            detail: format!(
                "It went from {} at {} to {} at {}, and each step was within the tolerance of {}.",
                unit.value(slide.from),
                timeline.label(slide.start),
                unit.value(slide.to),
                timeline.label(slide.end),
                unit.size(slide.tolerance)
            ),
        }
    }
}

//! A curve of the latest run, over its baseline's and those of the runs before it.

use serde::Serialize;

use super::chart::{Level, Scale};
use super::numbers::Unit;
use super::timeline::{Timeline, percent};
use super::track::Series;
use crate::digits::short;
use crate::verdict::MetricVerdict;

const MOST_RUNS: usize = 10;

#[derive(Serialize)]
pub struct Curves {
    name: String,
    axis: String,
    levels: Vec<Level>,
    ticks: [(f64, String); 3],
    baseline: String,
    band: String,
    /// Newest first.
    runs: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    run: String,
    verdict: MetricVerdict,
    path: String,
}

impl Curves {
    pub fn new(name: &str, series: &Series, timeline: &Timeline) -> Option<Self> {
        let drawn = series
            .iter()
            .enumerate()
            .rev()
            .filter_map(|(place, metric)| {
                let (metric, curve) = ((*metric)?, (*metric)?.curve.as_ref()?);
                let chart = curve.chart.as_ref()?;
                (chart.from < chart.to && chart.current.len() > 1)
                    .then_some((place, metric, curve, chart))
            });
        let mut drawn = Vec::from_iter(drawn.take(MOST_RUNS));
        let &(_, metric, curve, latest) = drawn.first()?;
        drawn.retain(|(_, _, other, _)| other.axis == curve.axis);
        let charts = || drawn.iter().map(|(.., chart)| *chart);
        let from = charts().map(|chart| chart.from).reduce(f64::min)?;
        let to = charts().map(|chart| chart.to).reduce(f64::max)?;
        let edge = |sign: f64| {
            let pairs = latest.baseline.iter().zip(&latest.band);
            Vec::from_iter(pairs.map(|(value, band)| value + sign * band))
        };
        let (low, high) = (edge(-1.0), edge(1.0));
        let values = charts().flat_map(|chart| &chart.current);
        let scale = Scale::around(values.chain(&low).chain(&high).copied());
        let points = |[first, last]: [f64; 2], values: &[f64]| {
            let gap = (last - first) / (values.len().max(2) - 1) as f64;
            let point = |(place, value): (usize, &f64)| {
                let x = percent((first + gap * place as f64 - from) / (to - from));
                format!("{x} {}", scale.y(*value))
            };
            Vec::from_iter(values.iter().enumerate().map(point))
        };
        let span = [latest.from, latest.to];
        let mut outline = points(span, &high);
        outline.extend(points(span, &low).into_iter().rev());
        let runs = drawn.iter().map(|(place, metric, _, chart)| Line {
            run: timeline.label(*place),
            verdict: metric.verdict,
            path: format!(
                "M{}",
                points([chart.from, chart.to], &chart.current).join(" ")
            ),
        });
        Some(Self {
            name: name.to_owned(),
            axis: curve.axis.clone(),
            levels: scale.levels(Unit::of(metric)),
            ticks: [0.0, 0.5, 1.0].map(|share| (percent(share), short(from + share * (to - from)))),
            baseline: format!("M{}", points(span, &latest.baseline).join(" ")),
            band: format!("M{}z", outline.join(" ")),
            runs: runs.collect(),
        })
    }
}

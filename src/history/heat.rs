//! The slices of one metric over a track. Each is measured from its first baseline, so that a
//! slice which sinks along with its baseline still shows.

use std::ops::Range;

use serde::Serialize;

use super::numbers::{ROUNDING, Unit};
use super::timeline::Timeline;
use super::track::{Family, Series, sign, values};
use crate::gate::exceeds;
use crate::verdict::MetricVerdict;

const COLUMNS: usize = 60;
const ROWS: usize = 60;
/// How many shades there are on each side of "no change".
const SHADES: f64 = 3.0;

#[derive(Serialize)]
pub struct HeatMap {
    metric: String,
    /// The change that the darkest shade stands for.
    darkest: String,
    rows: Vec<Row>,
    left_out: usize,
}

#[derive(Serialize)]
struct Row {
    slice: String,
    latest: String,
    change: String,
    cells: Vec<Cell>,
}

#[derive(Serialize)]
struct Cell {
    runs: usize,
    /// Negative is worse and zero is within tolerance; none where the slice is absent.
    shade: Option<i8>,
    failed: bool,
    title: String,
}

struct Slice<'a> {
    name: &'a str,
    series: &'a Series<'a>,
    origin: f64,
    latest: f64,
}

impl<'a> Slice<'a> {
    fn new(name: &'a str, series: &'a Series<'a>) -> Option<Self> {
        let (_, first, value) = values(series).next()?;
        Some(Self {
            name,
            series,
            origin: first.baseline.unwrap_or(value),
            latest: values(series).next_back()?.2,
        })
    }

    fn mean(&self, runs: Range<usize>) -> Option<f64> {
        let found: Vec<f64> = values(&self.series[runs]).map(|found| found.2).collect();
        (!found.is_empty()).then(|| found.iter().sum::<f64>() / found.len() as f64)
    }
}

impl HeatMap {
    pub fn new(metric: &str, family: &Family, timeline: &Timeline) -> Option<Self> {
        let mut slices: Vec<Slice> = (family.slices.iter())
            .filter_map(|(name, series)| Slice::new(name, series))
            .collect();
        let (_, sample, _) = values(slices.first()?.series).next_back()?;
        let (unit, sign) = (Unit::of(sample), sign(sample));
        let gain = |slice: &Slice| sign * (slice.latest - slice.origin);
        slices.sort_by(|a, b| gain(a).total_cmp(&gain(b)));
        let left_out = slices.len().saturating_sub(ROWS);
        slices.truncate(ROWS);

        let tolerance = sample.tolerance.unwrap_or(0.0);
        let scale = sample.baseline.unwrap_or_default().abs();
        let darkest = large_change(&slices, timeline).max(SHADES * tolerance);
        let shade = |gain: f64| {
            let depth = (SHADES * gain.abs() / darkest).round().clamp(1.0, SHADES);
            let shows = exceeds(gain.abs(), tolerance.max(ROUNDING), scale);
            i8::from(shows) * depth.copysign(gain) as i8
        };
        let cell = |slice: &Slice, runs: Range<usize>| {
            let mean = slice.mean(runs.clone());
            let failed = values(&slice.series[runs.clone()])
                .any(|(_, metric, _)| metric.verdict == MetricVerdict::Regression);
            let when = match runs.len() {
                1 => timeline.label(runs.start),
                count => format!("{count} runs from {}", timeline.label(runs.start)),
            };
            let value = mean.map_or("absent".to_owned(), |mean| unit.value(mean));
            Cell {
                runs: runs.len(),
                shade: mean.map(|mean| shade(sign * (mean - slice.origin))),
                failed,
                title: format!("{when}: {value}"),
            }
        };
        let row = |slice: &Slice| Row {
            slice: slice.name.to_owned(),
            latest: unit.value(slice.latest),
            change: unit.change(slice.latest - slice.origin),
            cells: (timeline.groups(COLUMNS).map(|runs| cell(slice, runs))).collect(),
        };
        Some(Self {
            metric: metric.to_owned(),
            darkest: unit.size(darkest),
            rows: slices.iter().map(row).collect(),
            left_out,
        })
    }
}

/// The change that nearly all cells stay under, so that one collapse does not bleach the rest.
fn large_change(slices: &[Slice], timeline: &Timeline) -> f64 {
    let mut sizes = Vec::new();
    for slice in slices {
        let means = timeline.groups(COLUMNS).filter_map(|runs| slice.mean(runs));
        sizes.extend(means.map(|mean| (mean - slice.origin).abs()));
    }
    sizes.retain(|&size| size > ROUNDING);
    sizes.sort_by(f64::total_cmp);
    sizes.get(sizes.len() * 19 / 20).copied().unwrap_or(0.0)
}

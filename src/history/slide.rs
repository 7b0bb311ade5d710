//! A metric that got worse by more than its tolerance, in steps that were each within it.

use super::track::{Series, sign, values};
use crate::gate;
use crate::verdict::MetricVerdict;

/// Places in a series, and the metric's level at each.
pub struct Slide {
    pub start: usize,
    pub end: usize,
    pub from: f64,
    pub to: f64,
    pub tolerance: f64,
}

/// Signed so that higher is better.
#[derive(Clone, Copy)]
struct Point {
    place: usize,
    value: f64,
    baseline: f64,
    tolerance: f64,
    passed: bool,
}

/// The largest slide that the metric has not made up since.
pub fn find(series: &Series) -> Option<Slide> {
    let sign = sign(values(series).next_back()?.1);
    let points = values(series).filter_map(|(place, metric, value)| {
        let gated = |band: &f64| *band > 0.0 && metric.verdict != MetricVerdict::Info;
        Some(Point {
            place,
            value: sign * value,
            baseline: sign * metric.baseline?,
            tolerance: metric.tolerance.filter(gated)?,
            passed: metric.verdict <= MetricVerdict::Improved,
        })
    });
    let points = without_caught_drops(points);
    let noise = noise(&points);
    let latest = *levels(&points, noise).0.last()?;
    let slide = (points.chunk_by(|before, after| !is_cliff(before, after, noise)))
        .filter_map(|stretch| slide_in(stretch, noise))
        .filter(|slide| falls(slide.from, latest, slide.tolerance))
        .max_by(|a, b| (a.from - a.to).total_cmp(&(b.from - b.to)))?;
    Some(Slide {
        from: sign * slide.from,
        to: sign * slide.to,
        ..slide
    })
}

fn falls(from: f64, to: f64, tolerance: f64) -> bool {
    gate::exceeds(from - to, tolerance, from.abs())
}

/// A sudden drop that the gate flagged is no part of a slide, and does not end one.
fn without_caught_drops(points: impl Iterator<Item = Point>) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::new();
    for point in points {
        let small_step = |last: &Point| !falls(last.value, point.value, point.tolerance);
        if point.passed || kept.last().is_none_or(small_step) {
            kept.push(point);
        }
    }
    kept
}

/// The standard deviation between runs. Noise rises as often as it falls and a slide does not,
/// so only rises are counted, and a real improvement counts for no more than the tolerance.
fn noise(points: &[Point]) -> f64 {
    let rise = |pair: &[Point]| (pair[1].value - pair[0].value).clamp(0.0, pair[1].tolerance);
    let total: f64 = points.windows(2).map(rise).sum();
    // Between two normal draws the mean rise is σ/√π.
    total / points.len().max(1) as f64 * std::f64::consts::PI.sqrt()
}

/// One step beyond the tolerance: accepted with a new baseline, or too large to be noise.
fn is_cliff(before: &Point, after: &Point, noise: f64) -> bool {
    let drop = before.value - after.value;
    let accepted = falls(before.baseline, after.baseline, after.tolerance);
    falls(before.value, after.value, after.tolerance) && (accepted || drop > 6.0 * noise)
}

/// Each point's level, and the noise that is left in it. A noisy series takes running medians.
fn levels(points: &[Point], noise: f64) -> (Vec<f64>, f64) {
    let is_quiet = (points.last()).is_none_or(|last| 8.0 * noise <= last.tolerance);
    let reach = (points.len() / 8).min(if is_quiet { 0 } else { 4 });
    let width = 2 * reach + 1;
    let median = |place: usize| {
        let first = place.saturating_sub(reach).min(points.len() - width);
        let mut near: Vec<f64> = points[first..][..width].iter().map(|p| p.value).collect();
        *near.select_nth_unstable_by(reach, f64::total_cmp).1
    };
    let levels = (0..points.len()).map(median).collect();
    (levels, noise / (width as f64).sqrt())
}

fn slide_in(stretch: &[Point], noise: f64) -> Option<Slide> {
    let (levels, noise) = levels(stretch, noise);
    let (last, &to) = (stretch.last()?, levels.last()?);
    let peak = levels.iter().copied().fold(to, f64::max);
    let start = levels.iter().rposition(|&at| at >= peak - 2.0 * noise)?;
    let end = start + levels[start..].iter().position(|&at| at <= to)?;
    let tolerance = last.tolerance.max(stretch[start].tolerance);
    let drop = levels[start] - to;
    (end >= start + 2 && falls(levels[start], to, tolerance) && drop > 6.0 * noise).then(|| Slide {
        start: stretch[start].place,
        end: stretch[end].place,
        from: levels[start],
        to,
        tolerance,
    })
}

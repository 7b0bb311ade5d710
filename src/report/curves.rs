//! Curves in words, and as Mermaid charts, which GitHub draws with no upload.

use serde::Serialize;

use super::escape;
use super::numbers::Style;
use crate::digits::{magnitude, short};
use crate::gate::{Chart, CurveDetail, Departure, Metric, Reason};
use crate::notice::{Notice, counted};
use crate::verdict::MetricVerdict;

const SHOWN_CHARTS: usize = 2;
/// A report may come from anywhere, so its chart is held to a size here too.
const MOST_POINTS: usize = 200;
/// Grey and orange can be told apart in either of GitHub's themes, and by the colour-blind.
const BASELINE_COLOUR: &str = "#8b949e";
const RUN_COLOUR: &str = "#e8590c";
const BAND_COLOUR: &str = "#8b949e55";

#[derive(Debug, Serialize)]
pub struct Drawing {
    /// Mermaid's source. Names in it are plain words.
    pub source: String,
    pub caption: String,
}

/// What follows the metric's name in a headline, unless a bound or a fault decided.
pub fn finding(metric: &Metric) -> Option<String> {
    let curve = metric.curve.as_ref()?;
    let steps = counted(metric.n.unwrap_or(0), &curve.axis);
    match (metric.reason, &curve.first) {
        (Reason::LeftTheBand, Some(first)) => {
            Some(format!("leaves the band at {}", at(metric, curve, first)))
        }
        (Reason::WithinTolerance, _) if metric.better.unwrap_or(0) == 0 => {
            Some(format!("matches the baseline over {steps}"))
        }
        _ => None,
    }
}

/// Such as `step 40: 8.34 against 2.78`.
fn at(metric: &Metric, curve: &CurveDetail, point: &Departure) -> String {
    let mut there = Metric {
        range: metric.range,
        tolerance: Some(point.band),
        ..Metric::default()
    };
    there.set_values(point.baseline, point.current);
    let [now, before] = [point.current, point.baseline].map(|value| Style::of(&there).value(value));
    format!("{} {}: {now} against {before}", curve.axis, point.step)
}

/// For the last cell of the metric's row.
pub fn verdict_in_words(metric: &Metric) -> Option<String> {
    let curve = metric.curve.as_ref()?;
    let steps = counted(metric.n.unwrap_or(0), &curve.axis);
    let extra = match curve.extra_steps {
        0 => String::new(),
        count => format!("; {count} more left out"),
    };
    match (metric.reason, &curve.first, curve.spread) {
        (Reason::LeftTheBand, Some(first), _) => Some(format!(
            "{}: leaves the band at {} {}",
            metric.verdict, curve.axis, first.step
        )),
        (Reason::WithinTolerance, _, Some(spread)) => Some(format!(
            "within the runs' spread, about ±{}, over {steps}{extra}",
            short(spread)
        )),
        (Reason::WithinTolerance, ..) => Some(format!("within tolerance over {steps}{extra}")),
        _ => None,
    }
}

/// Where the leading curve is furthest off, and why a better one fails.
pub fn advice(metric: &Metric) -> Option<Notice> {
    let curve = metric
        .curve
        .as_ref()
        .filter(|_| metric.reason == Reason::LeftTheBand)?;
    let (name, furthest) = (&metric.name, at(metric, curve, curve.furthest.as_ref()?));
    let notice = Notice::new(format!("{name} is furthest off at {furthest}."));
    Some(match (metric.verdict, metric.direction) {
        (MetricVerdict::Mismatch, Some(better)) => notice
            .cause("It is better than the baseline's, so this is no longer the same run. A leaked label looks like this.")
            .fix(format!("If any gain is welcome, give it `better: {better}` in the config.")),
        _ if curve.first == curve.furthest => return None,
        _ => notice,
    })
}

/// Of the first few curves that moved. The others' charts are for the history page.
pub fn drawings(metrics: &[&Metric]) -> Vec<Drawing> {
    let drawing = |metric: &&Metric| {
        let curve = metric.curve.as_ref()?;
        let has_band = curve.spread.is_some();
        let band = if has_band {
            ", between the edges of its band"
        } else {
            ""
        };
        Some(Drawing {
            source: mermaid(&metric.name, &curve.axis, curve.chart.as_ref()?, has_band)?,
            caption: format!("Orange is this run. Grey is the baseline{band}."),
        })
    };
    metrics
        .iter()
        .filter(|metric| metric.verdict > MetricVerdict::Pass)
        .filter_map(drawing)
        .take(SHOWN_CHARTS)
        .collect()
}

fn mermaid(name: &str, axis: &str, chart: &Chart, has_band: bool) -> Option<String> {
    let edge = |sign: f64| {
        Vec::from_iter(
            (chart.baseline.iter().zip(&chart.band)).map(|(value, band)| value + sign * band),
        )
    };
    let mut lines = vec![
        (BASELINE_COLOUR, chart.baseline.clone()),
        (RUN_COLOUR, chart.current.clone()),
    ];
    if has_band {
        lines.splice(..0, [(BAND_COLOUR, edge(-1.0)), (BAND_COLOUR, edge(1.0))]);
    }
    let values = || lines.iter().flat_map(|(_, line)| line.iter().copied());
    let (low, high) = (values().reduce(f64::min)?, values().reduce(f64::max)?);
    // Mermaid reads no exponent, so a number must be short without one.
    let is_plain = |value: f64| value.abs() < 1e15;
    let fits = lines
        .iter()
        .all(|(_, line)| (2..=MOST_POINTS).contains(&line.len()));
    if !(fits
        && high - low > 1e-12
        && chart.from < chart.to
        && [low, high, chart.from, chart.to].into_iter().all(is_plain))
    {
        return None;
    }
    let decimals = (3 - magnitude(high - low)).max(0) as usize;
    let written = |value: &f64| format!("{value:.decimals$}");
    // In Mermaid these two start a comment and end a statement.
    let plain = |text: &str| escape::label(text).replace(['%', ';'], " ");
    let words = |text: &str| String::from_iter(plain(text).chars().take(80));
    let palette = Vec::from_iter(lines.iter().map(|(colour, _)| *colour)).join(",");
    let margin = (high - low) / 20.0;
    let floor = if low >= 0.0 {
        (low - margin).max(0.0)
    } else {
        low - margin
    };
    let mut source = format!(
        "%%{{init: {{\"xyChart\": {{\"height\": 300}}, \"themeVariables\": {{\"xyChart\": {{\"plotColorPalette\": \"{palette}\"}}}}}}}}%%\n\
         xychart-beta\n  x-axis \"{} \" {} --> {}\n  y-axis \"{} \" {} --> {}",
        words(axis),
        chart.from,
        chart.to,
        words(name),
        written(&floor),
        written(&(high + margin)),
    );
    for (_, line) in &lines {
        source += &format!(
            "\n  line [{}]",
            Vec::from_iter(line.iter().map(written)).join(",")
        );
    }
    Some(source)
}

//! The two gates that teams usually write, on the headline metrics.

use gpu_ci::config::Suite;
use gpu_ci::model::series::percentile;
use gpu_ci::model::{Results, Stat, Tolerance};

/// One metric's values in the baseline and now, with the sign that makes its change a drop.
fn columns<'a>(
    baseline: &'a Results,
    current: &'a Results,
) -> impl Iterator<Item = (&'a String, [&'a [f64]; 2], f64)> {
    let metrics = |results: &'a Results| results.cases.iter().flat_map(|cases| &cases.metrics);
    metrics(baseline)
        .zip(metrics(current))
        .map(|((name, before), (_, now))| {
            let sign = if name == "latency_ms" { 1.0 } else { -1.0 };
            (name, [&*before.values, &*now.values], sign)
        })
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Fails any drop beyond the tolerance.
pub fn band(baseline: &Results, current: &Results, suite: &Suite) -> bool {
    columns(baseline, current).any(|(name, sides, sign)| {
        let rule = suite.policy.metrics.get(name).cloned().unwrap_or_default();
        let [before, now] = sides.map(|values| match rule.stat {
            Some(Stat::Percentile(percent)) => percentile(&mut values.to_vec(), percent),
            _ => mean(values),
        });
        sign * (now - before)
            > rule
                .tolerance
                .unwrap_or(Tolerance::Absolute(0.01))
                .band(before)
                + 1e-9
    })
}

/// A one-sided test of the two means at 0.025, as if the runs had seen different cases.
pub fn z_test(baseline: &Results, current: &Results) -> bool {
    columns(baseline, current).any(|(_, sides, sign)| {
        let [before, now] = sides.map(mean);
        let variance_of_mean = |values: &[f64], mean: f64| {
            let count = values.len() as f64;
            values
                .iter()
                .map(|value| (value - mean).powi(2))
                .sum::<f64>()
                / (count - 1.0)
                / count
        };
        let error = (variance_of_mean(sides[0], before) + variance_of_mean(sides[1], now)).sqrt();
        sign * (now - before) > 1.96 * error
    })
}

//! Whole-run scores that sum up a column of cases. Judged by the band alone, such a score would
//! fail on the noise that its cases excuse.

use super::resolved::{Exempt, Resolved, Treatment};
use crate::model::Stat;
use crate::model::series::{Digits, Sample, Series, is_mean};

/// A metric's value in the baseline and in this run.
type Both = [f64; 2];

/// Whether a score with a column's own name is that column's mean, as a share or a percentage, or
/// its total.
pub fn sums_up(stated: f64, cases: Sample) -> bool {
    let mean = Series::Cases(cases).value(Stat::Mean);
    let scales = [1.0, 100.0, 0.01, cases.present().count() as f64];
    !mean.is_finite() || (scales.iter()).any(|scale| is_mean(stated, mean * scale, Digits::Rounded))
}

/// Lets a column judge for a score of another name, as `correct` may for `accuracy`.
pub fn defer_to_cases(metrics: &mut [Resolved]) {
    let scores = each(metrics, stated);
    if scores.is_empty() {
        return;
    }
    let columns = each(metrics, means);
    for (score, stated) in scores {
        let better = metrics[score].better;
        let mut alike = (columns.iter()).filter(|(column, _)| {
            metrics[*column]
                .better
                .is_none_or(|own| Some(own) == better)
        });
        if let Some((column, scale)) =
            alike.find_map(|&(column, means)| Some((column, scale(means, stated)?)))
        {
            judge_once(metrics, score, column, scale);
        }
    }
}

/// Testing the same cases twice would halve the level of each test.
fn judge_once(metrics: &mut [Resolved], score: usize, column: usize, scale: f64) {
    let same_cases = Treatment::Shown(Exempt::SameCases);
    let is_judged = metrics[column].is_compared() && metrics[column].stat() == Stat::Mean;
    if is_judged && !metrics[score].rule.limits_change() {
        metrics[score].treatment = same_cases;
    } else if scale == 1.0 {
        (metrics[score].before, metrics[score].now) = (metrics[column].before, metrics[column].now);
        let is_watched = matches!(metrics[column].treatment, Treatment::Watched(_));
        if is_watched || (is_judged && !metrics[column].rule.limits_change()) {
            metrics[column].treatment = same_cases;
        }
    }
}

fn each(metrics: &[Resolved], of: fn(&Resolved) -> Option<Both>) -> Vec<(usize, Both)> {
    let placed = metrics.iter().enumerate();
    placed
        .filter_map(|(place, metric)| Some((place, of(metric)?)))
        .collect()
}

fn stated(metric: &Resolved) -> Option<Both> {
    let both = [metric.before?.score()?, metric.now?.score()?];
    (metric.is_compared() && metric.stat() == Stat::Mean).then_some(both)
}

fn means(metric: &Resolved) -> Option<Both> {
    let both = [metric.before?.sample()?, metric.now?.sample()?];
    Some(both.map(|side| Series::Cases(side).value(Stat::Mean)))
}

/// 1, or 100 for a percentage, where the score moved with the column and is its mean both times.
fn scale(means: Both, stated: Both) -> Option<f64> {
    if (means[1] - means[0]) * (stated[1] - stated[0]) <= 0.0 {
        return None;
    }
    let fits = |scale: &f64| {
        (0..2).all(|side| is_mean(stated[side], means[side] * scale, Digits::Rounded))
    };
    [1.0, 100.0].into_iter().find(fits)
}

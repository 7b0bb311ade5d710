//! A whole-run score that is only the mean of a column with another name, as `accuracy` often is
//! of `correct`. Judged by the band alone, it would fail on the noise that the cases excuse.

use super::Reason;
use super::subjects::Subject;
use crate::model::Stat;
use crate::model::series::Series;

/// A metric's value in the baseline and in this run.
type Both = [f64; 2];

pub fn defer_to_cases(subjects: &mut [Subject]) {
    let scores = each(subjects, stated);
    if scores.is_empty() {
        return;
    }
    let columns = each(subjects, means);
    for (score, stated) in scores {
        let better = subjects[score].rule.better;
        let source = columns.iter().find_map(|&(column, means)| {
            let agrees = (subjects[column].rule.better).is_none_or(|own| Some(own) == better);
            Some((column, scale(means, stated).filter(|_| agrees)?))
        });
        if let Some((column, scale)) = source {
            judge_once(subjects, score, column, scale);
        }
    }
}

/// Testing the same cases twice would halve the level of each test.
fn judge_once(subjects: &mut [Subject], score: usize, column: usize, scale: f64) {
    let is_judged = subjects[column].exempt.is_none() && subjects[column].rule.stat == Stat::Mean;
    if is_judged && !subjects[score].rule.limits_change() {
        subjects[score].exempt = Some(Reason::SameCases);
    } else if scale == 1.0 {
        (subjects[score].before, subjects[score].now) =
            (subjects[column].before, subjects[column].now);
        if is_judged && !subjects[column].rule.limits_change() {
            subjects[column].exempt = Some(Reason::SameCases);
        }
    }
}

fn each(subjects: &[Subject], of: fn(&Subject) -> Option<Both>) -> Vec<(usize, Both)> {
    let placed = subjects.iter().enumerate();
    placed
        .filter_map(|(place, subject)| Some((place, of(subject)?)))
        .collect()
}

fn stated(subject: &Subject) -> Option<Both> {
    let gated = subject.exempt.is_none() && subject.rule.stat == Stat::Mean;
    match (subject.before?, subject.now?) {
        (Series::Score(before), Series::Score(now)) if gated => Some([before, now]),
        _ => None,
    }
}

fn means(subject: &Subject) -> Option<Both> {
    let both = [subject.before?, subject.now?];
    let has_cases = both.iter().all(|side| matches!(side, Series::Cases(_)));
    has_cases.then(|| both.map(|side| side.value(Stat::Mean)))
}

/// 1, or 100 for a percentage, where the score moved with the column and is its mean both times.
fn scale(means: Both, stated: Both) -> Option<f64> {
    let together = (means[1] - means[0]) * (stated[1] - stated[0]) > 0.0;
    let fits = |scale: &f64| (0..2).all(|side| rounds_to(means[side] * scale, stated[side]));
    [1.0, 100.0].into_iter().find(fits).filter(|_| together)
}

/// To three digits, or exactly when written with two decimals.
fn rounds_to(mean: f64, stated: f64) -> bool {
    let two_decimals = (mean * 100.0).round() / 100.0;
    (stated - mean).abs() <= mean.abs() * 2e-3
        || (mean >= 0.1 && (stated - two_decimals).abs() < 1e-9)
}

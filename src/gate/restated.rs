//! A whole-run score that is only the mean of a column with another name, as `accuracy` often is
//! of `correct`. Judged by the band alone, it would fail on the noise that the cases excuse.

use super::Reason;
use super::series::Series;
use super::subjects::Subject;
use crate::config::Stat;

pub fn defer_to_cases(subjects: &mut [Subject]) {
    if subjects.iter().all(|subject| stated(subject).is_none()) {
        return;
    }
    let columns: Vec<(usize, [f64; 2])> = (subjects.iter().enumerate())
        .filter_map(|(place, subject)| match (subject.before?, subject.now?) {
            (before @ Series::Cases(_), now @ Series::Cases(_)) => {
                Some((place, [before, now].map(|side| side.value(Stat::Mean))))
            }
            _ => None,
        })
        .collect();
    for place in 0..subjects.len() {
        let Some(stated) = stated(&subjects[place]) else {
            continue;
        };
        let better = subjects[place].rule.better;
        let source = columns.iter().find_map(|&(column, means)| {
            let agrees = subjects[column]
                .rule
                .better
                .is_none_or(|own| Some(own) == better);
            let fits =
                |scale: &f64| (0..2).all(|side| rounds_to(means[side], *scale, stated[side]));
            Some((
                column,
                [1.0, 100.0].into_iter().find(fits).filter(|_| agrees)?,
            ))
        });
        let Some((column, scale)) = source else {
            continue;
        };
        let column = &subjects[column];
        let judged_already = column.exempt.is_none() && column.rule.stat == Stat::Mean;
        let cases = (column.before, column.now);
        let score = &mut subjects[place];
        if judged_already && score.rule.configured.is_none() {
            score.exempt = Some(Reason::JudgedByCases);
        } else if scale == 1.0 {
            (score.before, score.now) = cases;
        }
    }
}

/// Both values of a gated metric that has no cases.
fn stated(subject: &Subject) -> Option<[f64; 2]> {
    let gated = subject.exempt.is_none() && subject.rule.stat == Stat::Mean;
    match (subject.before?, subject.now?) {
        (Series::Score(before), Series::Score(now)) if gated => Some([before, now]),
        _ => None,
    }
}

/// To three decimals of a share, or exactly when written with two.
fn rounds_to(mean: f64, scale: f64, stated: f64) -> bool {
    let two_decimals = (mean * scale * 100.0).round() / 100.0;
    (stated / scale - mean).abs() <= 0.00051 || (stated - two_decimals).abs() < 1e-9
}

//! Cases that the judge failed to grade. An eval usually scores them 0, which says nothing of the
//! model, and in a baseline would hide a later drop.

use crate::config::Reading;
use crate::metric::{Kind, flags_a_failed_judge, is_a_judges_status, of_name};
use crate::model::{ABSENT, Column, Results, Role, is_absent};
use crate::notice::{Notice, counted};

/// In a judge's status, whose other values are its verdicts.
pub const BROKEN: f64 = -1.0;

/// A `judge_error` of 0.3 says how far off the judge is, and is a score like any other.
fn is_a_flag(column: &Column) -> bool {
    let mut values = column.runs.first().unwrap_or(&column.values).iter();
    values.all(|&it| is_absent(it) || it == 0.0 || it == 1.0)
}

/// Takes away the scores of every flagged case.
pub fn remove_scores(results: &mut Results, reading: &Reading) {
    let columns = results.cases.iter().flat_map(|cases| &cases.metrics);
    let flags = columns.filter(|(name, column)| {
        (flags_a_failed_judge(name) && is_a_flag(column))
            || (is_a_judges_status(name) && column.values.contains(&BROKEN))
    });
    let all_flags = Vec::from_iter(flags.map(|(name, _)| name.clone()));
    for flag in all_flags.iter().cloned() {
        let Some(cases) = &mut results.cases else {
            return;
        };
        let (flags, is_a_status) = (&mut cases.metrics[&flag], is_a_judges_status(&flag));
        let is_set = |value: f64| {
            if is_a_status {
                value == BROKEN
            } else {
                value > 0.0
            }
        };
        let failed = Vec::from_iter((0..cases.ids.len()).filter(|&it| is_set(flags.values[it])));
        let has_verdicts = is_a_status && flags.values.iter().any(|it| *it >= 0.0);
        for value in flags.runs.iter_mut().chain([&mut flags.values]).flatten() {
            if has_verdicts && *value == BROKEN {
                *value = ABSENT;
            } else if !has_verdicts && is_absent(*value) {
                *value = 0.0;
            }
        }
        // The missing scores speak for it.
        if !has_verdicts && !reading.names_metric(&flag) {
            results.declared.entry(flag.clone()).or_default().role = Some(Role::Bookkeeping);
        }
        let Some(&first) = failed.first() else {
            continue;
        };
        let is_graded = |name: &str| {
            !all_flags.iter().any(|flag| flag == name)
                && !matches!(of_name(name, None).kind, Kind::Machine | Kind::Bookkeeping)
                && reading.weight.as_deref() != Some(name)
        };
        // `helpful.judge_failed` speaks only for the scores beside it.
        let group = &flag[..flag.rfind('.').map_or(0, |dot| dot + 1)];
        let mut names = cases.metrics.keys();
        let has_its_own = names.any(|name| name.starts_with(group) && is_graded(name));
        for (name, column) in &mut cases.metrics {
            if is_graded(name) && (name.starts_with(group) || !has_its_own) {
                for run in column.runs.iter_mut().chain([&mut column.values]) {
                    failed.iter().for_each(|&case| run[case] = ABSENT);
                }
            }
        }
        let notice = Notice::new(format!(
            "{}: `{flag}` is set in {}, such as {}",
            results.origin,
            counted(failed.len(), "case"),
            cases.ids.get(first)
        ));
        (results.warnings)
            .push(notice.cause("A case that the judge failed to grade has no score."));
    }
}

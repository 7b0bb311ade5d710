//! Which of the runs in a folder are the current one.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};

use super::value::some_of;
use crate::notice::Notice;

/// What one file records of its run. File times are never used, because a checkout resets them.
pub struct Run<'a, T> {
    pub path: &'a Path,
    pub started: Option<SystemTime>,
    /// Shared by the files that one invocation wrote.
    pub invocation: Option<String>,
    pub model: Option<String>,
    /// What the run measured: a run that repeats one of these replaces the other.
    pub tasks: Vec<String>,
    pub content: T,
}

impl<T> Run<'_, T> {
    fn goes_with(&self, other: &Self) -> bool {
        self.invocation.is_some() && self.invocation == other.invocation
    }
}

/// Runs of one model on different tasks are parts of one run. Any other folder holds history, and
/// then only its newest invocation is read: filling in from older ones would hide a lost task.
pub fn current<'a, T>(
    origin: &str,
    mut runs: Vec<Run<'a, T>>,
    warnings: &mut Vec<Notice>,
) -> Result<Vec<Run<'a, T>>> {
    runs.sort_by_key(|run| std::cmp::Reverse(run.started));
    let together = |at: &usize| *at == 0 || runs[*at].goes_with(&runs[0]);
    let (newest, older): (Vec<_>, Vec<_>) = (0..runs.len()).partition(together);
    if older.is_empty() {
        return Ok(runs);
    }
    let paths = |places: &[usize]| some_of(places.iter().map(|&at| runs[at].path.display()));
    if are_parts(&runs) {
        let (newest, older) = (paths(&newest), paths(&older));
        warnings.push(Notice::new(format!(
            "{origin}: {newest} was read together with {older}, which ran other tasks"
        )));
        return Ok(runs);
    }
    let unordered = |at: &&usize| {
        runs[**at]
            .started
            .is_none_or(|t| Some(t) == runs[0].started)
    };
    if let Some(&rival) = older.iter().find(unordered) {
        bail!(
            Notice::new(format!(
                "{origin} holds several runs, and nothing says which of {} is the newer",
                paths(&[0, rival])
            ))
            .fix("Name the one to read.")
        );
    }
    warnings.push(
        Notice::new(format!(
            "{origin}: read the newest run, {}, and passed over the older {}",
            paths(&newest),
            paths(&older)
        ))
        .fix("To read another, name its file."),
    );
    let kept = runs.into_iter().enumerate();
    let kept = kept.filter(|(at, _)| newest.contains(at));
    Ok(kept.map(|(_, run)| run).collect())
}

fn are_parts<T>(runs: &[Run<T>]) -> bool {
    let mut seen = HashSet::new();
    runs.iter().all(|run| {
        run.model == runs[0].model
            && !run.tasks.is_empty()
            && run.tasks.iter().all(|task| seen.insert(task))
    })
}

/// An ISO 8601 time, taken as UTC where it has no offset.
pub fn instant(text: &str) -> Option<SystemTime> {
    let (local, offset) = match text.get(19..)?.find(['+', '-']) {
        Some(sign) => text.split_at(19 + sign),
        None => (text, "+00:00"),
    };
    let local = humantime::parse_rfc3339_weak(local).ok()?;
    let (hours, minutes) = offset[1..].split_once(':')?;
    let minutes =
        u64::from(hours.parse::<u8>().ok()?) * 60 + u64::from(minutes.parse::<u8>().ok()?);
    match offset.starts_with('+') {
        true => local.checked_sub(Duration::from_secs(minutes * 60)),
        false => local.checked_add(Duration::from_secs(minutes * 60)),
    }
}

#[cfg(test)]
mod tests {
    use super::instant;

    #[test]
    fn offsets_are_applied() {
        let noon = instant("2026-03-01T12:00:00.500Z");
        assert!(noon.is_some());
        assert_eq!(instant("2026-03-01T17:30:00.5+05:30"), noon);
        assert_eq!(instant("2026-03-01T04:00:00.500000-08:00"), noon);
        assert_eq!(instant("2026-03-01T12:00:00.5"), noon);
        assert_eq!(instant("yesterday"), None);
    }
}

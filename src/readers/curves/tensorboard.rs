//! The scalars of one run's TensorBoard files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, bail};

use super::events;
use crate::model::{Format, Results};
use crate::notice::Notice;
use crate::readers::curve_log::{self, Log};

pub fn read(origin: &str, paths: &[&Path]) -> Result<Results> {
    let mut results = Results {
        format: Format::Plain("TensorBoard events"),
        ..Results::default()
    };
    let mut files = Vec::new();
    for &path in paths {
        let events = events::read(path)?;
        if events.is_cut {
            let notice = Notice::new(format!(
                "{}: the last record is cut short, and is left out",
                path.display()
            ));
            results
                .warnings
                .push(notice.fix("Close the writer before the run ends."));
        }
        files.push((writer(path, paths), events));
    }
    files.sort_by(|(_, a), (_, b)| {
        a.started
            .unwrap_or_default()
            .total_cmp(&b.started.unwrap_or_default())
    });

    let mut writers: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (writer, events) in &files {
        for tag in events.scalars.keys() {
            writers
                .entry(tag.clone())
                .or_default()
                .insert(writer.clone());
        }
    }
    let mut log = Log::default();
    for (time, (writer, events)) in files.into_iter().enumerate() {
        for (tag, mut more) in events.scalars {
            more.times = vec![time; more.steps.len()];
            let name = if writers[&tag].len() > 1 {
                format!("{writer}{tag}")
            } else {
                tag
            };
            log.entry(name).or_default().append(more);
        }
    }
    if log.is_empty() {
        let notice = Notice::new(format!("{origin}: the TensorBoard events hold no scalar"));
        bail!(notice.fix("Check that the run logs within its steps, and closes its writer."));
    }
    curve_log::add_with_default_steps(log, origin, &mut results)?;
    Ok(results)
}

/// The folders that tell a file from the others, as `validation/` does for Keras. One that is
/// named for a date or a version holds another attempt at the same run, and tells nothing.
fn writer(path: &Path, all: &[&Path]) -> String {
    let common = path
        .ancestors()
        .skip(1)
        .find(|folder| all.iter().all(|other| other.starts_with(folder)));
    let own = common.and_then(|common| path.parent()?.strip_prefix(common).ok());
    let is_an_attempt =
        |name: &str| name.starts_with("version_") || name.matches(char::is_numeric).count() >= 6;
    let names = own.into_iter().flatten().map(|name| name.to_string_lossy());
    names
        .filter(|name| !is_an_attempt(name))
        .map(|name| format!("{name}/"))
        .collect()
}

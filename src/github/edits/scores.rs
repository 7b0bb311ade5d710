//! An edited baseline's scores, beside the base branch's.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::ChangedFile;
use super::changed_file::with_lines;
use crate::config::Reading;
use crate::github::client::Client;
use crate::github::event::Event;
use crate::github::pull::{Branch, Pull};
use crate::notice::Notice;
use crate::{model, readers};

const LONGEST_NAME: usize = 60;

/// Scores as they are shown, with the number of cases and the file's own tolerance.
type Scores = IndexMap<String, String>;

pub fn beside_each_other(
    file: &ChangedFile,
    pull: &Pull,
    event: &Event,
    client: &Client,
) -> Notice {
    let fetch = |path: &str, branch: &Branch| {
        let content = client.file(path, branch.sha.as_ref()?).ok()?;
        // Some readers go by the extension.
        let suffix = format!(
            ".{}",
            Path::new(path).extension().unwrap_or_default().display()
        );
        let copy = tempfile::Builder::new().suffix(&suffix).tempfile().ok()?;
        std::fs::write(&copy, content).ok()?;
        read(copy.path())
    };
    let old = match file.status.as_str() {
        "added" => Some(Scores::new()),
        _ => fetch(
            file.previous_filename.as_ref().unwrap_or(&file.filename),
            &pull.base,
        ),
    };
    let new = match file.status.as_str() {
        "removed" => Some(Scores::new()),
        _ => checked_out(&file.filename, event).or_else(|| fetch(&file.filename, &pull.head)),
    };
    let flag = file.flag("the baseline");
    let Some((old, new)) = old.zip(new) else {
        return flag
            .cause("Its scores could not be read for comparison, which needs `contents: read`.");
    };
    let base = Some(pull.base.name.as_str()).filter(|name| !name.is_empty());
    with_lines(flag, table(&old, &new, base.unwrap_or("base")).into_iter())
}

/// The file that the gate read, where the job's checkout is the pull request's.
fn checked_out(path: &str, event: &Event) -> Option<Scores> {
    if !matches!(event.name.as_str(), "pull_request" | "push") {
        return None;
    }
    let here = crate::sys::files::real(".").ok()?;
    read(&crate::github::context::checkout_root(&here)?.join(path))
}

fn read(path: &Path) -> Option<Scores> {
    let located = readers::Located {
        name: path.display().to_string(),
        files: vec![path.to_owned()],
        age: readers::Age::Unknown,
    };
    let results = readers::read(&[located], &Reading::default()).ok()?;
    let means = model::means(&results).into_iter();
    let mut scores: Scores = means.map(|(name, mean)| (name, rounded(mean))).collect();
    let cases = results.cases.as_ref().map(|cases| cases.ids.len() as u64);
    scores.extend(
        cases
            .or(results.n)
            .map(|n| ("(cases)".into(), n.to_string())),
    );
    scores.extend(
        results
            .tolerance
            .map(|band| ("(tolerance)".into(), band.to_string())),
    );
    Some(scores)
}

/// To six significant digits.
fn rounded(value: f64) -> String {
    format!("{value:.5e}").parse().unwrap_or(value).to_string()
}

/// Changed rows come first, so that a cut takes the others.
fn table(old: &Scores, new: &Scores, base: &str) -> Vec<String> {
    let mut names: IndexSet<_> = old.keys().chain(new.keys()).collect();
    if names.is_empty() {
        return Vec::new();
    }
    names.sort_by_key(|name| old.get(*name) == new.get(*name));
    let cell =
        |scores: &Scores, name: &str| scores.get(name).map_or("absent", String::as_str).to_owned();
    let short = |name: &str| {
        name.chars()
            .take(LONGEST_NAME)
            .collect::<String>()
            .replace(char::is_control, " ")
    };
    let header = [
        "metric".to_owned(),
        short(base),
        "this pull request".to_owned(),
    ];
    let rows = names
        .iter()
        .map(|name| [short(name), cell(old, name), cell(new, name)]);
    let rows: Vec<_> = std::iter::once(header).chain(rows).collect();
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let (first, second) = (width(0), width(1));
    rows.iter()
        .map(|[name, old, new]| format!("{name:first$}  {old:second$}  {new}"))
        .collect()
}

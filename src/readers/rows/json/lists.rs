//! The lists of rows in a document that the config does not name.

use anyhow::{Result, bail};
use indexmap::{IndexMap, IndexSet};

use super::nested::{TOP, joined, rows_at};
use super::scanner::Scanner;
use crate::io::limits;
use crate::metric::columns::{
    CASES, NO_CASES, SELECTIONS, STEPS, id_rank, last_key, names_cases, names_settings,
};
use crate::metric::is_a_score;
use crate::model::{LegacyColumn, Results, among, has_word, plain_name};
use crate::notice::Notice;
use crate::readers::left_out::Omissions;
use crate::readers::rows::cell::Cell;
use crate::readers::rows::file::File;
use crate::readers::rows::long::MOST_ROWS;
use crate::readers::rows::number::{Spelt, spelt};
use crate::readers::rows::shape::{self, config_lines};

/// Lists inside one list's rows, beyond which their keys are data and not names.
const INNER_LISTS: usize = 16;
/// With fewer keys, an object of objects holds scores, unless its measures are trec_eval's.
const KEYED_ROWS: usize = 20;

/// What a list's rows hold.
#[derive(Default)]
struct Seen {
    /// The keys that may hold a score.
    keys: IndexSet<String>,
    has_an_id: bool,
    first_steps: IndexMap<String, String>,
    step_varies: bool,
}

impl Seen {
    fn note(&mut self, key: &str, cell: Cell) {
        let may_be_a_score = match cell {
            Cell::Text(text) => {
                among("prediction y_pred", key)
                    || !matches!(spelt(text), Spelt::Text | Spelt::Blank)
            }
            other => matches!(other, Cell::Number(..) | Cell::Bool(_)),
        };
        if may_be_a_score && self.keys.len() < limits::COLUMNS && !self.keys.contains(key) {
            self.keys.insert(key.to_owned());
        }
        if among(STEPS, key)
            && let Some(step) = cell.name()
        {
            let first = self.first_steps.entry(key.to_owned());
            self.step_varies |= *first.or_insert_with(|| step.to_string()) != step;
        }
        // Only a list with steps needs to know.
        if !self.has_an_id && !self.first_steps.is_empty() {
            self.has_an_id = id_rank(key).is_some() && names_cases(key);
        }
    }
}

pub struct List<'t> {
    /// Its keys, joined by dots.
    pub path: String,
    /// At the outermost list that holds it, and that list's path.
    start: (Scanner<'t>, String),
    seen: Seen,
    pub is_keyed: bool,
}

/// Passes over the list that is next, and gives it and the lists in it that may hold scores.
pub fn within<'t>(json: &mut Scanner<'t>, path: &str, depth: usize) -> Result<Vec<List<'t>>> {
    let start = (json.clone(), path.to_owned());
    let mut found = IndexMap::new();
    json.items(depth, |json| note(json, path, "", depth + 1, &mut found))?;
    let list = |(path, seen)| List {
        path,
        start: start.clone(),
        seen,
        is_keyed: false,
    };
    Ok(found.into_iter().map(list).collect())
}

fn note(
    json: &mut Scanner,
    list: &str,
    key: &str,
    depth: usize,
    found: &mut IndexMap<String, Seen>,
) -> Result<()> {
    let is_settings = names_settings(last_key(key));
    match json.peek() {
        Some(b'{') => json.members(depth, |json, inner| {
            note(json, list, &joined(key, inner), depth + 1, found)
        }),
        Some(b'[') if json.opens_rows() && !is_settings => {
            let inner = joined(list, &plain_name(key));
            if found.len() < INNER_LISTS || found.contains_key(&inner) {
                return json.items(depth, |json| note(json, &inner, "", depth + 1, found));
            }
            json.skip(depth)
        }
        _ => json.cell(depth, |_, cell| {
            match found.get_mut(list) {
                Some(seen) => seen.note(key, cell),
                None => {
                    let mut seen = Seen::default();
                    seen.note(key, cell);
                    if !seen.keys.is_empty() {
                        found.insert(list.to_owned(), seen);
                    }
                }
            }
            Ok(())
        }),
    }
}

/// The object that is next, if it has a key for each case, as in `{"q1": {"map": 0.5}, …}`.
pub fn keyed<'t>(json: &Scanner<'t>, path: &str, depth: usize) -> Option<List<'t>> {
    let mut ahead = json.clone();
    let (mut rows, mut keys) = (0, IndexSet::new());
    let mut are_tasks = true;
    let mut more = ahead.enter(b'}', depth).ok()?;
    while more {
        let key = ahead.key().ok()?.text;
        let word = key.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_an_id = key.contains(|c: char| c.is_ascii_digit()) && !has_word(NO_CASES, word);
        if !is_an_id || ahead.peek() != Some(b'{') {
            return None;
        }
        are_tasks &= !word.is_empty()
            && word.chars().all(|c| c.is_alphabetic() || c == '_')
            && !has_word(CASES, word);
        let each = |json: &mut Scanner, key: &str| {
            if rows == 0 {
                keys.insert(key.to_owned());
            }
            json.skip(depth + 2)
        };
        ahead.members(depth + 1, each).ok()?;
        rows += 1;
        more = ahead.more(b'}').ok()?;
    }
    let is_trecs = |key: &String| {
        key == "recip_rank"
            || ["ndcg_cut_", "map_cut_", "P_"]
                .iter()
                .any(|it| key.starts_with(it))
    };
    let are_groups = keys.contains("support") || (are_tasks && rows <= MOST_ROWS);
    let are_cases = (rows >= KEYED_ROWS && !are_groups) || (rows > 3 && keys.iter().any(is_trecs));
    (are_cases && !has_word(NO_CASES, path)).then(|| List {
        path: if path.is_empty() { TOP } else { path }.to_owned(),
        start: (json.clone(), path.to_owned()),
        seen: Seen {
            keys,
            ..Seen::default()
        },
        is_keyed: true,
    })
}

impl List<'_> {
    fn file<'a>(&'a self, file: &File<'a>) -> File<'a> {
        File {
            found_at: Some(&self.path),
            ..file.clone()
        }
    }

    fn parser(&self) -> impl shape::Parse {
        shape::parser(|file| rows_at(file, &self.start.0, &self.start.1, &self.path))
    }

    pub fn read(&self, file: &File) -> Result<Results> {
        shape::read(&self.file(file), &self.parser())
    }

    pub fn holds_scores(&self) -> bool {
        self.seen.keys.iter().any(|key| is_a_score(key))
    }

    /// Why it is no part of the results, in a document that has other scores.
    fn reason_to_leave(&self) -> Option<&'static str> {
        // `best_model_results` selects a model, and has all its cases.
        let key = last_key(&self.path);
        let selects_a_model = has_word("best", key) && has_word("model checkpoint", key);
        if has_word(SELECTIONS, key) && !selects_a_model {
            Some("a selection of the cases, which differs from run to run")
        } else if self.seen.step_varies && !self.seen.has_an_id {
            Some("a curve beside final scores; to gate each step, name it in `rows`")
        } else {
            None
        }
    }
}

fn has_metrics(results: &Results) -> bool {
    !results.scores.is_empty()
        || !results.curves.is_empty()
        || !results.logprobs.is_empty()
        || results
            .cases
            .as_ref()
            .is_some_and(|cases| !cases.metrics.is_empty())
}

/// Whether these rows can be all the cases of a run that says `n` of itself.
pub fn are_the_cases(rows: &Results, n: Option<u64>) -> bool {
    let count = rows.cases.as_ref().map(|cases| cases.ids.len() as u64);
    has_metrics(rows) && (n.is_none() || count.is_none() || n == count)
}

/// Adds the lists to a document's own scores. A lone list is its cases. Any other counts by the
/// means of its columns, or is refused where the document has nothing else. Gives the lone list's path.
pub fn add(
    file: &File,
    lists: &[List],
    results: &mut Results,
    left_out: &mut Omissions,
) -> Result<Option<String>> {
    let has_its_own = has_metrics(results);
    let mut read = Vec::new();
    for list in lists {
        if has_its_own && let Some(reason) = list.reason_to_leave() {
            left_out.add(&list.path, reason);
            if list.holds_scores() {
                let what = format!(
                    "the scores in `{}` are not gated: it is taken for {reason}",
                    list.path
                );
                let notice = file
                    .whole(what)
                    .fix("If its rows are the cases, set this for the suite:");
                results
                    .warnings
                    .push(notice.snippet(config_lines(Some(&list.path), &[])));
            }
            continue;
        }
        match list.read(file) {
            Ok(rows) if !has_metrics(&rows) => left_out.add(&list.path, "rows that hold no score"),
            Err(_) if !list.holds_scores() && (has_its_own || lists.len() > 1) => {
                left_out.add(&list.path, "rows with no id, and no name of a score")
            }
            rows => read.push((list, rows)),
        }
    }
    if let [(_, rows)] = &read[..]
        && results.cases.is_none()
    {
        let is_whole = |rows: &Results| {
            are_the_cases(rows, results.n)
                && rows
                    .scores
                    .keys()
                    .all(|name| !results.scores.contains_key(name))
        };
        if !has_its_own || rows.as_ref().is_ok_and(is_whole) {
            let (list, rows) = read.remove(0);
            absorb(rows?, "", results, left_out);
            return Ok(Some(list.path.clone()));
        }
    }
    let are_scores = |rows: &Result<Results>| rows.as_ref().is_ok_and(|rows| rows.cases.is_none());
    if !has_its_own && !read.iter().all(|(_, rows)| are_scores(rows)) {
        let paths = Vec::from_iter(
            read.iter()
                .take(5)
                .map(|(list, _)| format!("`{}`", list.path)),
        );
        let notice = file.whole(format!(
            "there are several lists of rows: {}",
            paths.join(", ")
        ));
        let (first, rows) = read.remove(0);
        let lines = rows.err().and_then(|error| Notice::from(error).snippet);
        bail!(
            (notice.fix("Name one for the suite, and give any other a suite of its own:"))
                .snippet(lines.unwrap_or_else(|| config_lines(Some(&first.path), &[])))
        );
    }
    for (list, rows) in read {
        let rows = if are_scores(&rows) {
            rows
        } else {
            averaged(file, list, rows, results)
        };
        match rows {
            Ok(rows) => absorb(rows, &list.path, results, left_out),
            // Nothing said that this list holds results, so the document's own scores stand.
            Err(error) => {
                left_out.add(&list.path, "a list that cannot be read as rows");
                let what = format!("`{}` is left out, as it cannot be read as rows", list.path);
                let cause = error
                    .to_string()
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .to_owned();
                let notice = file.whole(what).cause(cause);
                results
                    .warnings
                    .push(notice.fix("To have it gated, mend that row."));
            }
        }
    }
    Ok(None)
}

fn averaged(file: &File, list: &List, rows: Result<Results>, results: &Results) -> Result<Results> {
    let mut means = shape::averaged(&list.file(file), &list.parser())?;
    if results.cases.is_none() {
        let what = format!(
            "the rows of `{}` are not paired, and count by their means",
            list.path
        );
        let lines = rows.err().and_then(|error| Notice::from(error).snippet);
        let notice = file
            .whole(what)
            .fix("To have them paired, give each an id and set this for the suite:");
        means
            .warnings
            .push(notice.snippet(lines.unwrap_or_else(|| config_lines(Some(&list.path), &[]))));
    }
    Ok(means)
}

/// Adds rows to a document's results, with `prefix` before the name of each score.
pub fn absorb(rows: Results, prefix: &str, results: &mut Results, left_out: &mut Omissions) {
    let scores = rows
        .scores
        .into_iter()
        .map(|(name, score)| (joined(prefix, &name), score));
    results.scores.extend(scores);
    (results.declared).extend(
        rows.declared
            .into_iter()
            .map(|(name, it)| (joined(prefix, &name), it)),
    );
    results.n = results.n.or(if prefix.is_empty() { rows.n } else { None });
    results.cases = rows.cases.or(results.cases.take());
    (results.curves).extend(
        rows.curves
            .into_iter()
            .map(|(name, it)| (joined(prefix, &name), it)),
    );
    results.legacy.units.extend(rows.legacy.units);
    let renamed = rows.legacy.rows.into_iter();
    (results.legacy.rows)
        .extend(renamed.map(|(old, new)| (joined(prefix, &old), joined(prefix, &new))));
    results.swept.extend(rows.swept);
    results.setup.settings.extend(rows.setup.settings);
    for (name, mut column) in rows.legacy.columns {
        if let LegacyColumn::Renamed(now) = &mut column {
            *now = joined(prefix, now);
        }
        (results.legacy.columns).insert(joined(prefix, &name), column);
    }
    results.logprobs.extend(rows.logprobs);
    results.quotes.extend(rows.quotes);
    results.warnings.extend(rows.warnings);
    left_out.extend(rows.left_out);
}

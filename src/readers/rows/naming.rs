//! Finding the columns that name a table's rows. Their values must come from the data set or the
//! settings, so that the next run has the same ones: a model's answer never names a row.

use foldhash::HashSet;

use super::field::Field;
use super::file::Naming;
use super::long::MOST_ROWS;
use super::role::Content;
use super::table::Table;
use super::wording::{self, Wording};
use crate::metric::columns::{
    self, IDENTIFIERS, PASSING, REPEATS, STEPS, SURELY_SET, SWEPT, id_rank, is_a_prompt,
    is_an_index, names_the_metric,
};
use crate::metric::is_a_score;
use crate::model::{among, has_word};

struct Candidate<'a> {
    name: &'a str,
    hashes: &'a [u64],
    is_text: bool,
}

/// What a survey of the rows found.
pub struct Survey<'a> {
    rows: usize,
    candidates: Vec<Candidate<'a>>,
    pub is_a_curve: bool,
}

fn candidate<'a>(field: &'a Field, rows: usize) -> Option<Candidate<'a>> {
    let (name, seen) = (field.role.name.as_str(), &field.seen);
    let is_text = match field.role.content {
        Content::Metric => seen.texts > 0,
        Content::LeftOut(_) => seen.typed == 0,
        Content::Name | Content::Reference | Content::Said => true,
        Content::Logprobs
        | Content::Prediction
        | Content::Heard
        | Content::Truth
        | Content::Guess => return None,
    };
    let is_whole = field.hashes.len() == rows && !field.hashes.contains(&0);
    // Some rows of a sweep may leave a setting out.
    let is_filled = is_whole || (has_word(SWEPT, name) && !field.hashes.is_empty());
    let is_position = is_an_index(name) && !is_text;
    let is_an_outcome = has_word(PASSING, name) || (is_a_score(name) && !is_text);
    let is_usable = is_filled && !seen.fractions && !is_position && !is_an_outcome;
    is_usable.then_some(Candidate {
        name,
        hashes: &field.hashes,
        is_text,
    })
}

impl Candidate<'_> {
    fn varies(&self, rows: usize) -> bool {
        self.hashes.len() < rows || self.hashes.iter().any(|hash| *hash != self.hashes[0])
    }

    fn distinct(&self) -> usize {
        HashSet::from_iter(self.hashes).len()
    }

    fn identifies(&self) -> bool {
        let last_word = wording::last_word(self.name);
        let is_an_amount = !self.is_text && last_word != "id";
        id_rank(self.name).is_some()
            || is_an_index(self.name)
            || (among(IDENTIFIERS, last_word) && !is_an_amount)
    }

    fn groups(&self) -> bool {
        wording::groups(self.name)
    }

    fn is_swept(&self) -> bool {
        let is_measured = has_word("ms s per mean avg latency throughput", self.name);
        (has_word(SWEPT, self.name) || has_word(REPEATS, self.name)) && !is_measured
    }

    fn is_a_label(&self) -> bool {
        self.is_text
            && !columns::is_free_text(self.name)
            && !columns::is_bookkeeping(self.name)
            && !is_a_prompt(self.name)
    }
}

type Test<'t> = &'t dyn Fn(&Candidate) -> bool;

impl<'a> Survey<'a> {
    pub fn of(table: &'a Table) -> Self {
        let rows = table.lines.len();
        let mut candidates = Vec::from_iter(
            table
                .fields
                .iter()
                .filter_map(|field| candidate(field, rows)),
        );
        // By name, so that the order of a row's keys never changes its id.
        candidates.sort_by_key(|it| it.name);
        let is_a_curve = table
            .fields
            .iter()
            .any(|field| among(STEPS, &field.role.name));
        Self {
            rows,
            candidates,
            is_a_curve,
        }
    }

    fn all(&self, test: Test) -> Vec<&Candidate<'a>> {
        self.candidates.iter().filter(|it| test(it)).collect()
    }

    fn tell_apart(&self, columns: &[&Candidate]) -> bool {
        let mix = |hash: u64, more: Option<&u64>| {
            (hash.rotate_left(23) ^ more.unwrap_or(&0)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let of_row = |row| {
            columns
                .iter()
                .fold(0, |hash, column| mix(hash, column.hashes.get(row)))
        };
        let mut hashes = Vec::from_iter((0..self.rows).map(of_row));
        hashes.sort_unstable();
        !columns.is_empty() && hashes.windows(2).all(|pair| pair[0] != pair[1])
    }

    /// The columns that name the rows, where there is no doubt.
    pub fn id(&self) -> Option<Vec<String>> {
        let metric = self
            .candidates
            .iter()
            .find(|it| it.is_text && names_the_metric(it.name));
        let with = |test: Test| {
            // A long table keeps its names when a second data set joins the first.
            let counts = |it: &Candidate| it.varies(self.rows) || (metric.is_some() && it.groups());
            let mut columns = self.all(&|it| !names_the_metric(it.name) && counts(it) && test(it));
            columns.extend(metric);
            self.tell_apart(&columns).then(|| names_of(&columns))
        };
        if self.is_a_curve || (self.rows == 1 && metric.is_none()) {
            return None;
        }
        let identifiers = self.all(&|it| it.identifies() && it.varies(self.rows));
        let trusted = identifiers
            .iter()
            .min_by_key(|it| id_rank(it.name).unwrap_or(usize::MAX));
        let trusted = trusted
            .filter(|it| id_rank(it.name).is_some())
            .map(|it| it.name);
        let is_the_id = |it: &Candidate| trusted.map_or(it.identifies(), |name| name == it.name);
        let alone = |test: Test| match self.all(&|it| test(it) && self.tell_apart(&[it]))[..] {
            [only] => Some(Some(names_of(&[only]))),
            [] => None,
            _ => Some(None),
        };
        if metric.is_none()
            && let Some(found) = alone(&is_the_id)
        {
            return found;
        }
        let of_cases = self.candidates.iter().find(|it| Some(it.name) == trusted);
        if metric.is_some()
            && of_cases.is_some()
            && let Some(found) = with(&is_the_id)
        {
            return Some(found);
        }
        // A few repeats are a fault. An id that starts again in each group has many.
        if metric.is_none() && of_cases.is_some_and(|it| it.distinct() * 3 > self.rows * 2) {
            return None;
        }
        let is_grouped = |it: &Candidate| is_the_id(it) || it.groups();
        let is_swept = |it: &Candidate| is_grouped(it) || it.is_swept();
        // A number such as `output_length` may be measured, so it is tried after sure settings.
        let is_set = |it: &Candidate| {
            is_grouped(it) || (it.is_swept() && (it.is_text || has_word(SURELY_SET, it.name)))
        };
        if let Some(found) = with(&is_grouped).or_else(|| with(&is_set)) {
            return Some(found);
        }
        let prompt = alone(&|it| it.is_text && is_a_prompt(it.name));
        if metric.is_none()
            && trusted.is_none()
            && let Some(found) = prompt
        {
            return found;
        }
        if let Some(found) = with(&is_swept) {
            return Some(found);
        }
        // A repeated id beside differing text is more likely a file that was appended to.
        if trusted.is_some() && metric.is_none() {
            return None;
        }
        if metric.is_none()
            && let Some(found) = alone(&|it| it.is_a_label())
        {
            return found;
        }
        with(&|it| is_swept(it) || it.is_a_label())
    }

    /// A few rows that are named only by a group or a setting are summaries. Their mean would hide
    /// the one that broke.
    pub fn naming(&self, id: Vec<String>) -> Naming {
        let sums_up = |it: &Candidate| {
            (it.groups() || it.is_swept())
                && !has_word(REPEATS, it.name)
                && !it.name.ends_with("_id")
        };
        let columns = self.all(&|it| id.iter().any(|name| name == it.name));
        if self.holds(&id, Wording::Prompt) {
            Naming::Texts(id)
        } else if self.rows <= MOST_ROWS && columns.into_iter().all(sums_up) {
            Naming::Groups(id)
        } else if self.holds(&id, Wording::Unknown) || self.holds(&id, Wording::Group) {
            Naming::Texts(id)
        } else {
            Naming::Columns(id)
        }
    }

    fn holds(&self, id: &[String], wording: Wording) -> bool {
        let texts = self.all(&|it| it.is_text && Wording::of(it.name) == wording);
        texts.iter().any(|it| id.iter().any(|name| name == it.name))
    }

    /// Whether the rows could be metrics, such as `Exact Match`, whose names must be kept.
    pub fn may_be_metrics(&self, id: &[String]) -> bool {
        let is_long = self.rows <= MOST_ROWS || id.iter().any(|name| names_the_metric(name));
        is_long && !self.holds(id, Wording::Prompt)
    }

    /// Columns that tell the rows apart, for the user to confirm.
    pub fn proposal(&self) -> Option<Vec<String>> {
        let mut columns = self.all(&|it| it.varies(self.rows));
        columns.sort_by_key(|it| (!it.identifies(), !it.groups(), !it.is_swept(), !it.is_text));
        let needed =
            (1..=columns.len().min(8)).find(|&count| self.tell_apart(&columns[..count]))?;
        columns.truncate(needed);
        for place in (0..needed - 1).rev() {
            let column = columns.remove(place);
            if !self.tell_apart(&columns) {
                columns.insert(place, column);
            }
        }
        Some(names_of(&columns))
    }
}

fn names_of(columns: &[&Candidate]) -> Vec<String> {
    columns.iter().map(|it| it.name.to_owned()).collect()
}

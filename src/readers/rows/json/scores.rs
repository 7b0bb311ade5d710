//! An object of whole-run scores, with what it says about the run.

use anyhow::{Result, bail};

use super::lists::{self, List};
use super::nested::joined;
use super::numbers::{Quoted, holds_numbers, mean_of_scores};
use super::scanner::Scanner;
use crate::io::limits;
use crate::metric::columns;
use crate::metric::{counts_shots, is_a_score, is_a_score_among_settings};
use crate::model::{Results, among, folded_name, has_word, plain_name, same_name};
use crate::notice::Notice;
use crate::readers::left_out::{BOOKKEEPING, LIST, NO_NUMBER, NO_NUMBER_FIX, Omissions, SETTINGS};
use crate::readers::rows::cell::Cell;
use crate::readers::rows::file::File;
use crate::readers::rows::number::{Mark, Spelt, spelt};
use crate::readers::rows::units;

/// Keys that only a scores object has.
const ABOUT_THE_RUN: &str = "suite commit n tolerance cases kind";
const FAILED: &str =
    "error errored fail failed failure crashed aborted cancelled timeout incomplete";

/// Whether a file's only object is one case, and not the scores of a run.
pub fn is_a_row(file: &File, object: &str) -> bool {
    let mut json = Scanner::new(file, object, 1);
    let mut keys = Vec::new();
    json.eat(b'{');
    while let Ok(key) = json.key() {
        if json.peek() != Some(b'{') {
            keys.push(plain_name(&key.decoded()).to_lowercase());
        }
        if json.skip(1).is_err() || !json.eat(b',') {
            break;
        }
    }
    let is_id = |key: &String| key.ends_with("id") && columns::id_rank(key).is_some();
    let is_swept = |key: &String| file.reading.swept.contains(key);
    let is_about_the_run = |key: &String| among(ABOUT_THE_RUN, key) && !is_swept(key);
    keys.iter().any(|key| is_id(key) || is_swept(key)) && !keys.iter().any(is_about_the_run)
}

/// A list that was cut out of the text to be read on every core.
#[derive(Clone, Copy)]
pub struct Gap {
    /// Just inside its opening bracket.
    pub position: usize,
    /// The line on which it ends.
    pub line: usize,
}

pub struct Summary<'a> {
    file: &'a File<'a>,
    gap: Option<Gap>,
    /// An object with a key for each case may be taken for rows.
    finds_keyed_rows: bool,
    pub results: Results,
    pub lists: Vec<List<'a>>,
    pub left_out: Omissions,
    /// Keys such as `unit`, with their text.
    units: Vec<(String, String)>,
    /// Those among the settings, or in an object of units.
    distant_units: Vec<(String, String)>,
    /// Those beside a list in a nested object, each after that object's path and a dot.
    list_units: Vec<(String, String)>,
    /// The path of the rows whose metrics are named without it.
    pub rows_at: Option<String>,
    /// How many of the scores stand in the document itself, and not in its rows.
    own_scores: usize,
    n_line: usize,
}

impl<'a> Summary<'a> {
    /// Reads the object that is next.
    pub fn read(
        file: &'a File,
        json: &mut Scanner<'a>,
        gap: Option<Gap>,
        finds_keyed_rows: bool,
    ) -> Result<Self> {
        let mut summary = Self {
            file,
            gap,
            finds_keyed_rows,
            results: Results::default(),
            lists: Vec::new(),
            left_out: Omissions::default(),
            units: Vec::new(),
            distant_units: Vec::new(),
            list_units: Vec::new(),
            rows_at: None,
            own_scores: 0,
            n_line: 1,
        };
        if json.peek() != Some(b'{') {
            return Err(json.unexpected("an object"));
        }
        if !summary.passes_over_rows(json, "", 0)? {
            json.members(0, |json, key| summary.member(json, &plain_name(key)))?;
        }
        summary.own_scores = summary.results.scores.len();
        Ok(summary)
    }

    /// Adds the rows that the file or the config names as its cases.
    pub fn add_cases(&mut self, rows: Results) -> Result<()> {
        if let (Some(n), Some(cases)) = (self.results.n, &rows.cases)
            && n != cases.ids.len() as u64
        {
            let what = format!("`n` is {n}, but there are {} cases", cases.ids.len());
            let fix = "Check that the eval logged every case, or leave `n` out.";
            bail!(self.file.at(self.n_line, what).fix(fix));
        }
        lists::absorb(rows, "", &mut self.results, &mut self.left_out);
        Ok(())
    }

    fn member(&mut self, json: &mut Scanner<'a>, name: &str) -> Result<()> {
        let key = name.to_lowercase();
        let next = json.peek();
        if self.passes_over_rows(json, name, 1)? {
            return Ok(());
        }
        match (key.as_str(), next) {
            ("cases" | "id", Some(b'[' | b'{')) if self.file.reading.rows.is_none() => {
                let fix = "Write one list of objects, each with its `id`. \
                    In pandas: to_json(orient=\"records\").";
                Err(json.error("the cases are not one list of rows", fix))
            }
            ("n" | "tolerance", _) | (_, Some(b'"' | b'-' | b'0'..=b'9' | b'n'))
                if among(ABOUT_THE_RUN, &key) || among("model gpu driver", &key) =>
            {
                json.cell(1, |json, cell| self.describe(json, &key, cell))
            }
            _ if columns::names_settings(&key) || among("model gpu", &key) => {
                self.settings(json, name, name, 1)
            }
            _ => self.value(json, name, 1),
        }
    }

    /// Whether the next value is rows that are read elsewhere.
    fn passes_over_rows(
        &mut self,
        json: &mut Scanner<'a>,
        path: &str,
        depth: usize,
    ) -> Result<bool> {
        let next = json.peek();
        if let Some(gap) = self.gap.filter(|gap| gap.position == json.position() + 1) {
            json.skip(depth)?;
            json.line = gap.line;
            self.rows_at = Some(path.to_owned());
            return Ok(true);
        }
        let named = self.file.reading.rows.as_deref();
        let is_named = named.is_some_and(|rows| same_name(rows.trim_start_matches('.'), path));
        let keyed = match (next, named) {
            (Some(b'{'), None) if self.finds_keyed_rows => lists::keyed(json, path, depth),
            _ => None,
        };
        if !is_named && keyed.is_none() {
            return Ok(false);
        }
        self.lists.extend(keyed);
        self.rows_at = Some(path.to_owned());
        json.skip(depth).map(|()| true)
    }

    /// Settings are left out, but for a score among them and whatever the config names.
    fn settings(
        &mut self,
        json: &mut Scanner<'a>,
        outer: &str,
        name: &str,
        depth: usize,
    ) -> Result<()> {
        if self.passes_over_rows(json, name, depth)? {
            return Ok(());
        }
        self.check_name(json, name)?;
        let inner = name.get(outer.len() + 1..).unwrap_or_default();
        match json.peek() {
            Some(b'{') => {
                return json.members(depth, |json, key| {
                    self.settings(json, outer, &joined(name, &plain_name(key)), depth + 1)
                });
            }
            Some(b'[') if json.opens_rows() => {
                let (scored, others) = lists::within(json, name, depth)?
                    .into_iter()
                    .partition::<Vec<_>, _>(List::holds_scores);
                self.lists.extend(scored);
                if !others.is_empty() {
                    self.left_out.add(outer, SETTINGS);
                }
                return Ok(());
            }
            Some(b'[') => {
                if holds_numbers(json, depth, Quoted::Count)? {
                    self.left_out.add(outer, SETTINGS);
                }
                return Ok(());
            }
            _ => {}
        }
        json.cell(depth, |json, cell| {
            let number = match cell {
                Cell::Number(value, _) => Some(value),
                Cell::Text(text) => match spelt(text) {
                    Spelt::Number(value, _) | Spelt::Measure(value, ..) => Some(value),
                    _ => None,
                },
                _ => None,
            };
            if let (Cell::Text(unit), None) = (cell, number) {
                let key = units::key_of_an_entry(inner).unwrap_or_else(|| inner.to_owned());
                if units::is_a_unit_key(&key) {
                    let key = columns::last_key(&key).to_owned();
                    self.distant_units.push((key, unit.trim().to_owned()));
                }
            }
            // `"environment": 0.7` is a subject's score.
            let is_a_score = |value: f64| {
                (inner.is_empty() && (0.0..=1.0).contains(&value))
                    || is_a_score_among_settings(inner, value)
                    || counts_shots(inner)
            };
            if number.is_some_and(|value| is_a_score(value) || self.file.reading.names_metric(name))
            {
                return self.keep(json.line, name, cell);
            } else if number.is_some() || matches!(cell, Cell::Bool(_)) {
                self.left_out.add(outer, SETTINGS);
            }
            Ok(())
        })
    }

    fn describe(&mut self, json: &Scanner, key: &str, cell: Cell) -> Result<()> {
        let text = match cell {
            Cell::Null => return Ok(()),
            Cell::Text(text) | Cell::Number(_, text) => text.trim(),
            Cell::Bool(_) | Cell::Other => "",
        };
        let (results, named) = (&mut self.results, Some(text.to_owned()));
        let named = named.filter(|text| !text.is_empty());
        match key {
            "suite" => results.lineage.suite = named,
            "model" => results.lineage.model = named,
            "commit" => results.lineage.commit = named,
            "gpu" => results.lineage.gpu = named,
            "driver" => results.lineage.driver = named,
            "tolerance" => {
                let fix = "Write one for all the scores, like 0.01 or \"5%\".";
                let wrong = |_| json.error("`tolerance` is not a tolerance", fix);
                results.tolerance = Some(text.parse().map_err(wrong)?);
            }
            "kind" if text == "gpu-ci-report" => {
                bail!(self.file.whole("this is a gpu-ci report, not results").fix(
                    "Name the file that the eval wrote. For a baseline, use the one proposed \
                     under baselines/ beside the report, or write one with `gpu-ci baseline`."
                ))
            }
            "kind" if text.starts_with("gpu-ci-") => bail!(
                (self
                    .file
                    .whole("this file of gpu-ci's own cannot be read as results"))
                .fix("Have gpu-ci write it again, and do not edit it.")
            ),
            "kind" if matches!(cell, Cell::Number(..)) => self.left_out.add(key, BOOKKEEPING),
            "kind" => {}
            _ => {
                let count = text.parse::<f64>().ok();
                let Some(count) = count.filter(|n| *n >= 1.0 && n.fract() == 0.0) else {
                    let fix = "Write how many cases were scored: a whole number, at least 1.";
                    return Err(json.error(&format!("`{key}` is not a number of cases"), fix));
                };
                (results.n, self.n_line) = (Some(count as u64), json.line);
            }
        }
        Ok(())
    }

    fn check_name(&self, json: &Scanner, name: &str) -> Result<()> {
        if name.len() > limits::NAME_BYTES {
            let what = format!("a key is over the limit of {} bytes", limits::NAME_BYTES);
            return Err(json.error(&what, "Write text as a value, not as a key."));
        }
        Ok(())
    }

    fn value(&mut self, json: &mut Scanner<'a>, path: &str, depth: usize) -> Result<()> {
        self.check_name(json, path)?;
        let name = columns::unwrapped(path);
        match json.peek() {
            Some(b'{') => {
                let (first, outer_units) =
                    (self.results.scores.len(), std::mem::take(&mut self.units));
                let lists_before = (self.lists.len(), self.rows_at.is_some());
                json.members(depth, |json, key| {
                    let inner = format!("{path}.{}", plain_name(key));
                    if self.passes_over_rows(json, &inner, depth + 1)? {
                        return Ok(());
                    }
                    self.value(json, &inner, depth + 1)
                })?;
                if lists_before != (self.lists.len(), self.rows_at.is_some()) {
                    let placed = |(key, unit): &(String, String)| {
                        (joined(path, columns::last_key(key)), unit.clone())
                    };
                    self.list_units.extend(self.units.iter().map(placed));
                }
                self.declare_units(first);
                self.units = outer_units;
                return Ok(());
            }
            Some(b'[') if json.opens_rows() => {
                self.lists.extend(lists::within(json, path, depth)?);
                return Ok(());
            }
            Some(b'[') => {
                if is_a_score(name)
                    && let Some(mean) = mean_of_scores(json, depth)
                {
                    json.skip(depth)?;
                    return self.score(json.line, name, Cell::Number(mean, ""));
                }
                let starts_with_one = json.opens_numbers();
                if holds_numbers(json, depth, Quoted::Count)? {
                    self.left_out.add(name, LIST);
                }
                if starts_with_one {
                    return self.score(json.line, name, Cell::Other);
                }
                return Ok(());
            }
            _ => {}
        }
        json.cell(depth, |json, cell| self.score(json.line, name, cell))
    }

    /// Gives the units that an object names to its scores, which start at place `first`.
    fn declare_units(&mut self, first: usize) {
        // `time_unit` says more than `unit`, so it speaks first.
        self.units
            .sort_by_key(|(key, _)| std::cmp::Reverse(key.len()));
        let Results {
            scores, declared, ..
        } = &mut self.results;
        for (key, unit) in self.units.drain(..).take(limits::NESTING) {
            let names = Vec::from_iter(scores.keys().skip(first).map(String::as_str));
            for place in units::spoken_for(&key, &unit, &names) {
                declared
                    .entry(names[place].to_owned())
                    .or_default()
                    .unit
                    .get_or_insert(unit.clone());
            }
        }
    }

    /// Gives the units that the document names to its scores and its rows, once it has them all.
    pub fn declare_outer_units(&mut self) {
        let Results {
            scores,
            cases,
            declared,
            ..
        } = &mut self.results;
        let columns = cases.iter().flat_map(|cases| cases.metrics.keys());
        let names = Vec::from_iter(scores.keys().chain(columns).map(String::as_str));
        let near = self.units.iter().map(|it| (it, self.own_scores));
        let distant = self.distant_units.iter().map(|it| (it, 0));
        let mut all = Vec::from_iter(
            near.take(limits::NESTING)
                .chain(distant.take(limits::NESTING)),
        );
        all.sort_by_key(|((key, _), _)| std::cmp::Reverse(key.len()));
        // The first `beside` of the names stand in the unit's own object.
        let mut declare = |key: &str, unit: &String, names: &[&str], beside: usize| {
            // No word of a row's name says what a sweep's column holds.
            let column = |name: &&str| match declared.get(*name).and_then(|it| it.row.as_ref()) {
                Some(row) => row.column.clone(),
                None => (*name).to_owned(),
            };
            let columns = Vec::from_iter(names.iter().map(column));
            let columns = Vec::from_iter(columns.iter().map(String::as_str));
            for place in units::spoken_for(key, unit, &columns) {
                if place < beside || units::reaches(key, unit, columns[place]) {
                    let declared = declared.entry(names[place].to_owned()).or_default();
                    declared.unit.get_or_insert(unit.clone());
                }
            }
        };
        let rows_at = folded_name(self.rows_at.as_deref().unwrap_or_default());
        for (key, unit) in self.list_units.iter().take(limits::NESTING) {
            let own_key = columns::last_key(key);
            let object = folded_name(&key[..key.len() - own_key.len()]);
            let key = if rows_at.starts_with(&object) {
                own_key
            } else {
                key
            };
            declare(key, unit, &names[self.own_scores..], 0);
        }
        for ((key, unit), beside) in all {
            declare(key, unit, &names, beside);
        }
    }

    fn score(&mut self, line: usize, name: &str, cell: Cell) -> Result<()> {
        if let (Cell::Text(unit), Some(key)) = (cell, units::key_of_an_entry(name))
            && spelt(unit) == Spelt::Text
        {
            self.distant_units.push((key, unit.trim().to_owned()));
            return Ok(());
        }
        let key = name.to_lowercase();
        if key == "id" || columns::is_bookkeeping(&key) {
            if !matches!(cell, Cell::Number(..) | Cell::Bool(_)) {
                return Ok(());
            } else if !is_a_score(name) {
                self.left_out.add(name, BOOKKEEPING);
                return Ok(());
            }
        }
        match cell {
            _ if reports_failure(&key, cell) => {
                let fix =
                    format!("Check the eval's log. If the scores stand, do not write `{name}`.");
                bail!(self.notice(line, name, "says that the run failed").fix(fix))
            }
            Cell::Number(..) | Cell::Bool(_) => self.keep(line, name, cell),
            Cell::Text(text) if units::is_a_unit_key(name) => {
                self.units.push((name.to_owned(), text.trim().to_owned()));
                Ok(())
            }
            // `"error": null` says that nothing went wrong.
            _ if among("error name", &key)
                || (columns::is_free_text(&key) && !is_a_score(name)) =>
            {
                Ok(())
            }
            _ => self.keep(line, name, cell),
        }
    }

    fn notice(&self, line: usize, name: &str, what: &str) -> Notice {
        (self.file.at(line, format!("`{name}` {what}"))).fix("Write a plain number, like 0.75.")
    }

    fn keep(&mut self, line: usize, name: &str, cell: Cell) -> Result<()> {
        let written = match cell {
            Cell::Number(value, _) => Spelt::Number(value, Mark::None),
            Cell::Bool(value) => Spelt::Number(value.into(), Mark::None),
            Cell::Null => Spelt::Blank,
            Cell::Other => Spelt::Text,
            Cell::Text(text) => spelt(text),
        };
        let value = match written {
            Spelt::Number(_, Mark::DoubtfulComma) | Spelt::Measure(_, Mark::DoubtfulComma, _) => {
                bail!(self.notice(
                    line,
                    name,
                    "is ambiguous: its comma may mark decimals or thousands"
                ))
            }
            Spelt::Number(value, _) => value,
            Spelt::Measure(value, _, unit) => {
                self.results.declare(name).unit = Some(unit.to_owned());
                value
            }
            Spelt::Word(value) if !value.is_finite() => value,
            Spelt::Blank => f64::NAN,
            Spelt::Word(_) | Spelt::Grade(_) | Spelt::Text => {
                let is_printed = |text: &str| {
                    ["tensor(", "np.", "array("]
                        .iter()
                        .any(|it| text.starts_with(it))
                };
                let is_a_message = columns::may_be_text(name) || has_word("error", name);
                if (is_a_score(name) && !is_a_message)
                    || matches!(cell, Cell::Text(text) if is_printed(text))
                {
                    self.results
                        .warnings
                        .push(self.notice(line, name, NO_NUMBER).fix(NO_NUMBER_FIX));
                }
                return Ok(());
            }
        };
        if self.results.scores.len() >= limits::SCORES {
            let what = format!("more than the limit of {} scores", limits::SCORES);
            bail!((self.file.at(line, what)).fix("Write per-case values as rows under `cases`."));
        }
        let earlier = self.results.scores.insert(name.to_owned(), value);
        if earlier.is_some_and(|earlier| earlier.to_bits() != value.to_bits()) {
            bail!(
                self.notice(line, name, "has two different values")
                    .fix("Remove or rename one of them.")
            );
        }
        Ok(())
    }
}

fn reports_failure(key: &str, cell: Cell) -> bool {
    match (key, cell) {
        ("status", Cell::Text(text)) => among(FAILED, &text.trim().to_lowercase()),
        ("error", Cell::Text(text)) => {
            spelt(text) == Spelt::Text
                && !among(
                    "ok success no_error no_errors",
                    &plain_name(text).to_lowercase(),
                )
        }
        _ => false,
    }
}

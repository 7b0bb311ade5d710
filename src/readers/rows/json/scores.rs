//! An object of whole-run scores, with what it says about the run.

use anyhow::{Result, bail};

use super::scanner::Scanner;
use crate::io::limits;
use crate::model::{Results, among, plain_name};
use crate::notice::Notice;
use crate::readers::rows::cell::Cell;
use crate::readers::rows::file::File;
use crate::readers::rows::names::{self, NO_NUMBER, NO_NUMBER_FIX};
use crate::readers::rows::number::{HAS_UNIT, Mark, Spelt, UNIT_FIX, spelt};

/// Keys that only a scores object has.
const ABOUT_THE_RUN: &str = "suite commit n tolerance cases kind";
/// What evals call their list of cases, when not `cases`.
const LIKE_CASES: &str = "results samples examples rows records items predictions details";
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
    let is_id = |key: &String| key.ends_with("id") && names::id_rank(key).is_some();
    keys.iter().any(is_id) && !keys.iter().any(|key| among(ABOUT_THE_RUN, key))
}

pub struct Summary<'a> {
    file: &'a File<'a>,
    results: Results,
    n_line: usize,
    has_cases: bool,
    unread_rows: Option<Notice>,
}

impl<'a> Summary<'a> {
    pub fn new(file: &'a File) -> Self {
        Self {
            file,
            results: Results::default(),
            n_line: 1,
            has_cases: false,
            unread_rows: None,
        }
    }

    /// Reads to the end of the object, or to just inside its list of cases.
    pub fn open(&mut self, json: &mut Scanner) -> Result<()> {
        json.expect(b'{', "an object")?;
        let more = !json.eat(b'}');
        self.members(json, more)
    }

    /// Reads the members that follow the list of cases.
    pub fn resume(&mut self, json: &mut Scanner) -> Result<()> {
        let more = json.more(b'}')?;
        self.members(json, more)
    }

    pub fn finish(self, rows: Results) -> Result<Results> {
        let mut results = self.results;
        if let (Some(n), Some(cases)) = (results.n, &rows.cases)
            && n != cases.ids.len() as u64
        {
            let what = format!("`n` is {n}, but there are {} cases", cases.ids.len());
            let fix = "Check that the eval logged every case, or leave `n` out.";
            bail!(self.file.at(self.n_line, what).fix(fix));
        }
        if !self.has_cases {
            results.warnings.extend(self.unread_rows);
        }
        results.cases = rows.cases;
        results.warnings.extend(rows.warnings);
        Ok(results)
    }

    fn members(&mut self, json: &mut Scanner, mut more: bool) -> Result<()> {
        while more {
            let raw = json.key()?;
            let name = plain_name(&raw.decoded());
            let key = name.to_lowercase();
            match (key.as_str(), json.peek()) {
                ("cases", Some(b'[')) if !self.has_cases && raw.text.len() == key.len() => {
                    self.has_cases = true;
                    return json.expect(b'[', "a list");
                }
                ("cases", Some(b'[' | b'{')) | ("id", Some(b'[' | b'{')) => {
                    let fix = "Write one list of objects, each with its `id`. \
                        In pandas: to_json(orient=\"records\").";
                    return Err(json.error("the cases are not one list of rows", fix));
                }
                ("n" | "tolerance", _) | (_, Some(b'"' | b'-' | b'0'..=b'9' | b'n'))
                    if among(ABOUT_THE_RUN, &key) || among("model gpu driver", &key) =>
                {
                    json_cell(json, 1, |json, cell| self.describe(json, &key, cell))?;
                }
                ("model", Some(b'{')) => self.model(json, &name)?,
                _ if names::names_settings(&key) || among("model gpu", &key) => json.skip(1)?,
                (_, Some(b'[')) if among(LIKE_CASES, &key) => self.other_list(json, &name)?,
                _ => self.value(json, &name, 1)?,
            }
            more = json.more(b'}')?;
        }
        Ok(())
    }

    /// An object under `model` is mostly settings, but may hold the model's scores.
    fn model(&mut self, json: &mut Scanner, name: &str) -> Result<()> {
        let mut more = json.enter(b'}', 1)?;
        while more {
            let inner = plain_name(&json.key()?.decoded());
            if names::names_a_score(&inner) && !among("precision loss", &inner) {
                self.value(json, &format!("{name}.{inner}"), 2)?;
            } else {
                json.skip(2)?;
            }
            more = json.more(b'}')?;
        }
        Ok(())
    }

    fn other_list(&mut self, json: &mut Scanner, name: &str) -> Result<()> {
        let line = json.line;
        let mut more = json.enter(b']', 1)?;
        if more && json.peek() == Some(b'{') {
            let what = format!("the rows of `{name}` are not read as cases");
            let fix = "Call the list `cases`, and give each row an `id`, to have them paired.";
            self.unread_rows = Some(self.file.at(line, what).fix(fix));
        }
        while more {
            json.skip(2)?;
            more = json.more(b']')?;
        }
        Ok(())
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

    fn value(&mut self, json: &mut Scanner, name: &str, depth: usize) -> Result<()> {
        if name.len() > limits::NAME_BYTES {
            let what = format!("a key is over the limit of {} bytes", limits::NAME_BYTES);
            return Err(json.error(&what, "Write text as a value, not as a key."));
        }
        if json.peek() != Some(b'{') {
            let name = names::unwrapped(name);
            return json_cell(json, depth, |json, cell| self.score(json.line, name, cell));
        }
        let mut more = json.enter(b'}', depth)?;
        while more {
            let inner = format!("{name}.{}", plain_name(&json.key()?.decoded()));
            self.value(json, &inner, depth + 1)?;
            more = json.more(b'}')?;
        }
        Ok(())
    }

    fn score(&mut self, line: usize, name: &str, cell: Cell) -> Result<()> {
        let key = name.to_lowercase();
        if key == "id" || names::is_bookkeeping(&key) {
            return Ok(());
        }
        let notice = |what: &str| -> Notice {
            (self.file.at(line, format!("`{name}` {what}"))).fix("Write a plain number, like 0.75.")
        };
        if reports_failure(&key, cell) {
            let fix = format!("Check the eval's log. If the scores stand, do not write `{name}`.");
            bail!(notice("says that the run failed").fix(fix));
        }
        let printed_array = |text: &str| {
            ["tensor(", "np.", "array("]
                .iter()
                .any(|it| text.starts_with(it))
        };
        let meant_as_number = matches!(cell, Cell::Text(text) if printed_array(text));
        let mut left_out = || {
            if names::names_a_score(&key) || meant_as_number {
                (self.results.warnings).push(notice(NO_NUMBER).fix(NO_NUMBER_FIX));
            }
            Ok(())
        };
        let value = match cell {
            Cell::Number(value, _) => value,
            Cell::Bool(value) => value.into(),
            // `"error": null` says that nothing went wrong.
            _ if names::is_free_text(&key) || among("error name", &key) => return Ok(()),
            Cell::Null => f64::NAN,
            Cell::Other => return left_out(),
            Cell::Text(text) => match spelt(text) {
                Spelt::Number(_, Mark::DoubtfulComma) => {
                    bail!(notice(
                        "is ambiguous: its comma may mark decimals or thousands"
                    ))
                }
                Spelt::Number(value, _) => value,
                Spelt::Word(value) if !value.is_finite() => value,
                Spelt::Blank => f64::NAN,
                Spelt::Measure => {
                    self.results.warnings.push(notice(HAS_UNIT).fix(UNIT_FIX));
                    return Ok(());
                }
                Spelt::Word(_) | Spelt::Text => return left_out(),
            },
        };
        if self.results.scores.len() >= limits::SCORES {
            let what = format!("more than the limit of {} scores", limits::SCORES);
            bail!((self.file.at(line, what)).fix("Write per-case values as rows under `cases`."));
        }
        let earlier = self.results.scores.insert(name.to_owned(), value);
        if earlier.is_some_and(|earlier| earlier.to_bits() != value.to_bits()) {
            bail!(notice("has two different values").fix("Remove or rename one of them."));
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

fn json_cell(
    json: &mut Scanner,
    depth: usize,
    take: impl FnOnce(&Scanner, Cell) -> Result<()>,
) -> Result<()> {
    let decoded;
    let cell = match json.peek() {
        Some(b'"') => {
            decoded = json.string()?.decoded();
            Cell::Text(&decoded)
        }
        Some(b'[' | b'{') => json.skip(depth).map(|()| Cell::Other)?,
        _ => json.literal()?,
    };
    take(json, cell)
}

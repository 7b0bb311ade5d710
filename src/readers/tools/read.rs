//! Reading the files of any described tool. Each number of each row is a score of its own.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use indexmap::IndexMap;
use serde_json::Value;

use super::description::{Case, Is, Repeats, Tool, any_matches};
use super::recognise::recognise;
use super::row::{self, Contents, Row};
use crate::config::Reading;
use crate::io::{limits, source};
use crate::metric::columns::unwrapped;
use crate::metric::is_a_score;
use crate::model::series::percentile;
use crate::model::{
    Better, CasesBuilder, Declared, Format, Results, Role, SweepRow, Unit, plain_name,
};
use crate::notice::Notice;
use crate::readers::harness::file_name;
use crate::readers::left_out::{LIST, Omissions};
use crate::readers::{rows, settings};
use crate::secrets;

const UNUSED: &str = "a setting, a spread or a detail; name it under `metrics` to have it read";

/// The results of each tool among the files, and the files that are no tool's.
pub fn read<'a>(files: &'a [PathBuf], reading: &Reading) -> Result<(Vec<Results>, Vec<&'a Path>)> {
    let mut tools: Vec<(&Tool, Vec<&Path>)> = Vec::new();
    let mut others = Vec::new();
    // With `rows` or `id`, the config says how the file is read.
    let is_described = reading.rows.is_some() || reading.id.is_some();
    for path in files {
        let head = if is_described {
            None
        } else {
            source::head(path).ok()
        };
        let Some(tool) = head.and_then(|head| recognise(path, &head)) else {
            others.push(path.as_path());
            continue;
        };
        match tools
            .iter_mut()
            .find(|(known, _)| std::ptr::eq(*known, tool))
        {
            Some((_, paths)) => paths.push(path),
            None => tools.push((tool, vec![path])),
        }
    }
    let accompanies =
        |tool: &Tool, path: &Path| any_matches(tool.companions, &file_name(path).to_lowercase());
    let mut left_out = Omissions::default();
    let mut read = Vec::new();
    for (place, (tool, paths)) in tools.iter().enumerate() {
        let is_summed_up = |(other, (summary, _)): (usize, &(&Tool, _))| {
            other != place
                && summary.name == tool.name
                && paths.iter().all(|path| accompanies(summary, path))
        };
        let mut pass_over = |path: &Path| {
            left_out.add(
                &path.display().to_string(),
                &format!("{} writes it beside its results", tool.name),
            )
        };
        if tools.iter().enumerate().any(is_summed_up) {
            paths.iter().for_each(|path| pass_over(path));
            continue;
        }
        others
            .extract_if(.., |path| accompanies(tool, path))
            .for_each(pass_over);
        read.push(read_tool(tool, paths, reading)?);
    }
    if let Some(first) = read.first_mut() {
        first.left_out.extend(left_out.finish());
    }
    Ok((read, others))
}

struct Reader<'a> {
    tool: &'a Tool,
    reading: &'a Reading,
    results: Results,
    left_out: Omissions,
    /// The messages of its failures, which a row's repeats would give again.
    failed: HashSet<String>,
}

fn read_tool(tool: &Tool, paths: &[&Path], reading: &Reading) -> Result<Results> {
    let (mut rows, mut cases) = (Vec::new(), Vec::new());
    let mut added = Vec::new();
    for path in paths {
        let Contents {
            rows: more,
            cases: more_cases,
            beside,
        } = row::read(tool, path)?;
        added.extend(beside.into_iter().map(|(key, value)| (*path, key, value)));
        if more.is_empty() || (tool.cases.is_some() && more_cases.is_empty()) {
            let what = format!(
                "{}: {} recorded no results in it",
                path.display(),
                tool.name
            );
            bail!(Notice::new(what).fix("Check the tool's log, and any filter that it was given."));
        }
        rows.extend(more);
        cases.extend(more_cases);
    }
    let results = Results {
        origin: paths[0].display().to_string(),
        format: Format::Harness(tool.name.to_owned()),
        ..Results::default()
    };
    let mut reader = Reader {
        tool,
        reading,
        results,
        left_out: Omissions::default(),
        failed: HashSet::new(),
    };
    let mut by_name = IndexMap::<String, Vec<&Row>>::new();
    for (name, row) in reader.names(&rows).into_iter().zip(&rows) {
        by_name.entry(name).or_default().push(row);
    }
    for (name, repeats) in &by_name {
        let counted = reader.counted(name, repeats)?;
        reader.add_scores(name, counted)?;
    }
    for (path, key, value) in added {
        reader.add_own_score(path, &key, &value)?;
    }
    reader.add_cases(cases)?;
    reader.results.lineage.model = rows[0].text(tool.model);
    reader.results.left_out = reader.left_out.finish();
    Ok(reader.results)
}

fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Number(number) => number.as_f64(),
        Value::Bool(flag) => Some(f64::from(*flag)),
        Value::String(text) => rows::number_in(text),
        _ => None,
    }
}

/// Words stand for themselves, and a number needs its key. A comma would start a metric's filter.
fn part_of_a_name(row: &Row, keys: &str) -> Option<String> {
    let (key, text) = keys
        .split('|')
        .find_map(|key| Some((key, row.text(key)?)))?;
    let text = match rows::number_in(&text) {
        Some(number) if key != "command" => {
            format!("{}={number}", key.rsplit('.').next().unwrap_or(key))
        }
        _ => text,
    };
    // Before its spaces go, which show where a token ends.
    Some(plain_name(&secrets::masked(&text)).replace(',', ";")).filter(|text| !text.is_empty())
}

impl Reader<'_> {
    /// Each row's name. The settings that are in no name are recorded.
    fn names(&mut self, rows: &[Row]) -> Vec<String> {
        let extended = |names: &[String], key: &str| {
            let parts = |(name, row): (&String, _)| [Some(name.clone()), part_of_a_name(row, key)];
            let joined = |parts: [Option<String>; 2]| {
                Vec::from_iter(parts.into_iter().flatten().filter(|it| !it.is_empty())).join("/")
            };
            Vec::from_iter(names.iter().zip(rows).map(parts).map(joined))
        };
        let distinct = |names: &[String]| HashSet::<&String>::from_iter(names).len();
        let mut names = vec![String::new(); rows.len()];
        for key in self.tool.id.split_whitespace() {
            names = extended(&names, key);
        }
        for key in self.tool.swept.split_whitespace() {
            let longer = extended(&names, key);
            let setting = key.rsplit('.').next().unwrap_or(key);
            if distinct(&longer) > distinct(&names) || self.reading.swept.contains(setting) {
                self.results.swept.insert(setting.to_owned());
                names = longer;
            }
        }
        for key in self
            .tool
            .swept
            .split_whitespace()
            .chain(self.tool.about.split_whitespace())
        {
            let is_shared = rows.iter().all(|row| row.get(key) == rows[0].get(key));
            if let Some(text) = rows[0].text(key)
                && is_shared
                && key != "file"
                && key != self.tool.model
            {
                let value = rows::number_in(&text)
                    .map_or_else(|| plain_name(&text), |number| number.to_string());
                let value = value
                    .parse::<serde_json::Number>()
                    .map_or(value.into(), Value::Number);
                settings::record(
                    &mut self.results.setup,
                    key.rsplit('.').next().unwrap_or(key),
                    &value,
                );
            }
        }
        names
    }

    /// Those of the rows with one name that count.
    fn counted<'r>(&mut self, name: &str, rows: &'r [&'r Row<'r>]) -> Result<&'r [&'r Row<'r>]> {
        let [first, .., last] = rows else {
            return Ok(rows);
        };
        let what = if name.is_empty() { "the run" } else { name };
        let (path, other) = (last.path.display(), first.path.display());
        match self.tool.repeats {
            Repeats::Samples if first.path == last.path => Ok(rows),
            Repeats::History if first.path == last.path => {
                let notice = Notice::new(format!(
                    "{path}: {what} is there {} times, and the last is read",
                    rows.len()
                ));
                self.results
                    .warnings
                    .push(notice.fix("Remove the file before each run."));
                Ok(&rows[rows.len() - 1..])
            }
            _ if first.path == last.path => bail!(
                Notice::new(format!("{path}: {what} is repeated"))
                    .fix("Give each benchmark a name of its own.")
            ),
            _ => bail!(
                Notice::new(format!("{other} and {path} both hold {what}"))
                    .fix("Name the files of one run, of one model.")
            ),
        }
    }

    fn add_scores(&mut self, row_name: &str, rows: &[&Row]) -> Result<()> {
        let mut samples = IndexMap::<String, (Declared, Vec<f64>)>::new();
        for row in rows {
            let is_timed = |(key, value): (&String, &Value)| {
                !value.is_null() && any_matches(self.tool.timed, key)
            };
            let is_timed = row.values.iter().any(is_timed);
            for (key, written) in &row.values {
                let name = if row_name.is_empty() {
                    key.clone()
                } else {
                    format!("{row_name}/{key}")
                };
                let Some((value, declared)) = self.score(row, key, &name, written, is_timed) else {
                    self.results.legacy.scores.insert(key.clone());
                    continue;
                };
                let (first, values) = samples
                    .entry(name)
                    .or_insert((declared.clone(), Vec::new()));
                let factor = (declared.unit.zip(first.unit.as_ref()))
                    .map_or(Some(1.0), |(from, to)| Unit::factor(&from, to));
                values.push(value * factor.unwrap_or(f64::NAN));
            }
        }
        if self.results.scores.len() + samples.len() > limits::SCORES {
            let what = format!(
                "{}: more than the limit of {} scores",
                self.results.origin,
                limits::SCORES
            );
            bail!(Notice::new(what).fix("Split the suite."));
        }
        let is_timed = |(declared, _): &(Declared, _)| declared.role == Some(Role::Environment);
        let is_swept = !row_name.is_empty() && samples.values().any(is_timed);
        // A tool is told to run a benchmark by its own name, where one key holds all of that.
        let has_a_name = !self.tool.id.contains(' ') && self.tool.swept.is_empty();
        let own_name = self.tool.id.split('|').find_map(|key| rows[0].text(key));
        let id = own_name
            .filter(|_| has_a_name)
            .unwrap_or(row_name.to_owned());
        for (name, (mut declared, mut values)) in samples {
            declared.row = is_swept.then(|| SweepRow {
                id: id.clone(),
                column: name[row_name.len() + 1..].to_owned(),
            });
            let median = if values.iter().all(|it| it.is_finite()) {
                percentile(&mut values, 50.0)
            } else {
                f64::NAN
            };
            self.results.scores.insert(name.clone(), median);
            self.declare(name, declared);
        }
        Ok(())
    }

    /// Keeps a score that the user wrote beside the tool's rows, or a number that the config names.
    fn add_own_score(&mut self, path: &Path, key: &str, written: &Value) -> Result<()> {
        let name = unwrapped(key);
        let is_a_score = |value: &f64| match name.split_once('.') {
            Some((_, inner)) => rows::is_a_score_among_settings(inner, *value),
            None => is_a_score(name),
        };
        let is_wanted = |value: &f64| is_a_score(value) || self.reading.names_metric(name);
        let Some(value) = number(written).filter(is_wanted) else {
            return Ok(());
        };
        let earlier = self.results.scores.insert(name.to_owned(), value);
        if earlier.is_some_and(|earlier| earlier.to_bits() != value.to_bits()) {
            let what = format!("{}: {name} is repeated, with another value", path.display());
            bail!(Notice::new(what).fix("Write it in one file only."));
        }
        self.results.legacy.scores.remove(name);
        Ok(())
    }

    fn declare(&mut self, name: String, declared: Declared) {
        if declared != Declared::default() {
            self.results.declared.insert(name, declared);
        }
    }

    /// A key's value and what it is, unless it is left out.
    fn score(
        &mut self,
        row: &Row,
        key: &str,
        name: &str,
        written: &Value,
        is_timed: bool,
    ) -> Option<(f64, Declared)> {
        let folded = key.to_lowercase();
        let is_named = self.reading.names_metric(name) || self.reading.names_metric(key);
        let mut ids = self.tool.id.split([' ', '|']).chain([self.tool.model]);
        if !is_named && ids.any(|id| id == folded) {
            return None;
        }
        let is = self.tool.meaning(&folded);
        let value = match (is, written) {
            (Is::Cases, _) => None,
            (Is::Present, _) => Some(f64::from(
                written.as_str().is_some_and(|text| !text.is_empty()),
            )),
            (Is::Failures, Value::Array(items)) => {
                Some(items.iter().filter(|it| number(it) != Some(0.0)).count() as f64)
            }
            (_, Value::Array(items))
                if items
                    .iter()
                    .any(|it| it.is_number() || it.is_array() || it.is_object()) =>
            {
                self.left_out.add(key, LIST);
                None
            }
            _ => number(written),
        }?;
        let role = |role| Declared {
            role: Some(role),
            ..Declared::default()
        };
        let directed = |better| Declared {
            better: Some(better),
            ..Declared::default()
        };
        let failures = Declared {
            better: Some(Better::Lower),
            ..role(Role::Failures)
        };
        let declared = match is {
            Is::Timing(..) if !is_named && any_matches(self.tool.untimed, name) => {
                role(Role::Bookkeeping)
            }
            Is::Timing(better, unit) => {
                let beside = |sibling| {
                    row.text(&format!(
                        "{}{sibling}",
                        &key[..key.rfind('.').map_or(0, |dot| dot + 1)]
                    ))
                };
                let unit = unit.strip_prefix('@').map_or(Some(unit.to_owned()), beside);
                Declared {
                    better: Some(better),
                    unit,
                    ..role(Role::Environment)
                }
            }
            Is::Score(better) => directed(better),
            Is::Work if is_timed => role(Role::Bookkeeping),
            Is::Work | Is::Present => role(Role::Work),
            // The config's rule decides how many failures are too many.
            Is::Failures if is_named => failures,
            Is::FailureRate => failures,
            Is::Failures | Is::Success if (value != 0.0) == matches!(is, Is::Failures) => {
                self.fail(row, key, name, value);
                role(Role::Bookkeeping)
            }
            // A count under this name is gated in any file, and stored baselines rely on that.
            Is::Failures if key == "failed" => Declared::default(),
            Is::Failures | Is::Success => role(Role::Bookkeeping),
            Is::Named | Is::Cases => Declared::default(),
            _ if is_named => Declared::default(),
            // A tool nests its own details, so a plain score among them is the user's.
            Is::Other | Is::Spread
                if !unwrapped(key).contains(['.', '/'])
                    && !any_matches(self.tool.swept, &folded)
                    && rows::is_a_score_among_settings(key, value) =>
            {
                Declared::default()
            }
            Is::Shown if value.is_finite() => role(Role::Bookkeeping),
            Is::Other if is_a_score(key) => role(Role::Bookkeeping),
            Is::Shown | Is::Other | Is::Spread => {
                self.left_out.add(key, UNUSED);
                return None;
            }
        };
        Some((value, declared))
    }

    fn fail(&mut self, row: &Row, key: &str, name: &str, value: f64) {
        let what = format!(
            "{}: {} reports work that failed: {name} is {value}",
            row.path.display(),
            self.tool.name
        );
        let notice =
            Notice::new(what).cause("Work that fails takes no time, so the timings prove nothing.");
        let notice = notice.fix(format!(
            "Mend the benchmark. If some failures are normal, give `{key}` a `max` under `metrics`."
        ));
        if self.failed.insert(notice.message.clone()) {
            self.results.failures.push(notice);
        }
    }

    fn add_cases(&mut self, cases: Vec<Case>) -> Result<()> {
        if cases.is_empty() {
            return Ok(());
        }
        let mut builder = CasesBuilder::default();
        for (id, values) in cases {
            builder.case(&id);
            for (name, value) in values {
                builder.metric(name, value);
                if let Is::Score(better) = self.tool.meaning(name) {
                    self.results.declare(name).better = Some(better);
                }
            }
        }
        self.results.cases = Some(builder.finish(&self.results.origin)?);
        Ok(())
    }
}

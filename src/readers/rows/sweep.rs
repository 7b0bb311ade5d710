//! A table of settings and timings. Each number of each row is a score of its own, since a mean
//! would hide the one shape that broke.

use anyhow::Result;
use indexmap::IndexMap;

use super::columns::Columns;
use super::file::{File, Syntax};
use super::sweep_columns::{Column, Part, Rows, choose_settings, names_a_provider};
use super::table::Table;
use super::units;
use crate::config::Reading;
use crate::io::limits;
use crate::metric::columns::{names_cases, names_the_value};
use crate::metric::sweep_words::{SPARE_ROOM, direction_of_a_check};
use crate::metric::{
    Key, Kind, direction_of_a_measure, is_a_numeric_error, is_a_score, is_memory, of_name,
    scoped_name,
};
use crate::model::series::percentile;
use crate::model::{
    Better, Declared, Ids, Results, Role, SweepRow, Unit, folded_name, has_word, is_absent,
};
use crate::notice::Notice;
use crate::readers::settings;

/// Spares most files a second reading. `usual` is how they read as any other rows.
pub fn is_possible(usual: &Result<Results>, reading: &Reading) -> bool {
    let is_of_cases = |usual: &Results| {
        usual.cases.as_ref().is_some_and(|cases| {
            let is_measured = |name: &String| {
                direction_of_a_measure(name).is_some()
                    || names_a_provider(name)
                    || usual.declared.get(name).is_some_and(|it| it.unit.is_some())
            };
            let is_scored = |name: &String| {
                !is_measured(name)
                    && is_a_score(name)
                    && name != "precision"
                    && !is_a_numeric_error(name)
                    && direction_of_a_check(name).is_none()
                    && !has_word(SPARE_ROOM, name)
            };
            let mut names = cases.metrics.keys();
            cases.ids.len() > limits::SCORES
                || names.clone().any(is_scored)
                || !names.any(is_measured)
        })
    };
    let is_another_kind =
        |it: &Results| is_of_cases(it) || !it.curves.is_empty() || !it.logprobs.is_empty();
    let asks_for_cases = reading.needs_cases
        || !reading.score.is_empty()
        || reading
            .cluster
            .as_ref()
            .or(reading.weight.as_ref())
            .is_some();
    !asks_for_cases && !usual.as_ref().is_ok_and(is_another_kind)
}

/// Whether the config names a row as it is usually called, and the sweep would call it otherwise.
pub fn loses_a_rule(sweep: &Results, usual: &Results, file: &File) -> bool {
    let has = |results: &Results, key: &String| {
        let key = Key::new(key);
        results.scores.keys().any(|it| key.covers(it))
    };
    // One of several lists in a file counts by its means, as `runs.latency`.
    let is_a_mean = |key: &String| {
        let column = file
            .found_at
            .and_then(|list| key.strip_prefix(list)?.strip_prefix('.'));
        column.is_some_and(|column| usual.cases.iter().any(|it| it.metrics.contains_key(column)))
    };
    let mut keys = file.reading.metrics.iter();
    keys.any(|key| (has(usual, key) || is_a_mean(key)) && !has(sweep, key))
}

/// None where the table is no sweep. `usual_ids` are what its rows would otherwise be called.
pub fn read(mut table: Table, usual_ids: Option<&Ids>) -> Option<Result<Results>> {
    let (reading, rows) = (table.file.reading, table.lines.len());
    if rows == 0 {
        // The rows that were asked for may all be in another file.
        return (!reading.swept.is_empty()).then(|| Ok(Results::default()));
    }
    let columns = table.fields.iter_mut().map(|it| Column::of(it, reading));
    let mut columns = columns.collect::<Option<Vec<_>>>()?;
    let is_measured = columns
        .iter()
        .any(|it| it.part == Part::Value && direction_of_a_measure(&it.name).is_some());
    match choose_settings(&mut columns, rows, reading) {
        Rows::Named => {}
        Rows::Repeated(row) if is_measured && usual_ids.is_none() => {
            let settings = columns.iter().filter(|it| it.part == Part::Setting);
            let name = Vec::from_iter(settings.filter_map(|it| it.label(row))).join("/");
            let fix = "Time each shape once, or number the repeats in a column `trial`.";
            return Some(Err(table
                .at(row, format!("the row {name} is repeated"))
                .fix(fix)
                .into()));
        }
        Rows::Repeated(_) | Rows::NoSweep => return None,
    }
    let is_read = |name: &str| {
        columns.iter().any(|it| {
            let is_named = it.part == Part::Ignored && reading.names_metric(name);
            it.name == name
                && (matches!(it.part, Part::Value | Part::Check | Part::Spare) || is_named)
        })
    };
    table.fields.retain(|field| is_read(&field.role.name));
    match Columns::take(&mut table) {
        Ok(found) => Sweep::new(table.file, &columns, &found)
            .read(rows, usual_ids)
            .map(|results| {
                Ok(Results {
                    left_out: found.left_out.finish(),
                    ..results
                })
            }),
        Err(error) => is_measured.then_some(Err(error)),
    }
}

struct Sweep<'a> {
    file: &'a File<'a>,
    columns: &'a [Column],
    found: &'a Columns,
    own_name: Option<&'a Column>,
    /// The row's own name, and then its settings.
    naming: Vec<&'a Column>,
    /// What each column is, in each unit that it has.
    kinds: IndexMap<(String, Option<&'a str>), Declared>,
    samples: IndexMap<String, (Declared, Vec<f64>)>,
    results: Results,
}

impl<'a> Sweep<'a> {
    fn new(file: &'a File, columns: &'a [Column], found: &'a Columns) -> Self {
        let of_part = |part| columns.iter().filter(move |it| it.part == part);
        let own_name = of_part(Part::Name).next();
        Self {
            file,
            columns,
            found,
            own_name,
            naming: own_name.into_iter().chain(of_part(Part::Setting)).collect(),
            kinds: IndexMap::new(),
            samples: IndexMap::new(),
            results: Results::default(),
        }
    }

    fn read(mut self, rows: usize, usual_ids: Option<&Ids>) -> Option<Results> {
        let lacks_a_unit =
            |it: &String| names_a_provider(it) && direction_of_a_measure(it).is_none();
        let is_tritons = self.found.metrics.keys().any(lacks_a_unit);
        for row in 0..rows {
            self.add_row(row, usual_ids.map(|ids| ids.get(row)), is_tritons);
        }
        let (reading, mut results) = (self.file.reading, self.results);
        let are_cases = self.own_name.is_some_and(|it| names_cases(&it.name));
        let is_measured = |declared: &Declared| declared.role == Some(Role::Environment);
        let belongs = |((column, _), declared): (&(String, _), &Declared)| {
            let may_be_a_score = is_a_score(column)
                || names_the_value(column)
                || (declared.role.is_none() && (are_cases || reading.names_metric(column)));
            let is_a_check = is_a_numeric_error(column) || direction_of_a_check(column).is_some();
            is_measured(declared) || is_a_check || has_word(SPARE_ROOM, column) || !may_be_a_score
        };
        let kinds = &self.kinds;
        // In `name,value,unit`, a row such as `free_memory` has a direction of its own.
        let is_spare_room = self
            .samples
            .keys()
            .any(|it| !it.contains('/') && has_word(SPARE_ROOM, it));
        if is_spare_room
            || !kinds.values().any(is_measured)
            || !kinds.iter().all(belongs)
            || self.samples.len() > limits::SCORES
        {
            return None;
        }

        for (name, (declared, mut values)) in self.samples {
            // Repeats count by their median, which must not hide one that died.
            let is_unsound = |it: &f64| !it.is_finite() || (*it == 0.0 && is_measured(&declared));
            let unsound = values.iter().copied().find(is_unsound);
            let value = unsound.unwrap_or_else(|| percentile(&mut values, 50.0));
            results.scores.insert(name.clone(), value);
            results.declared.insert(name, declared);
        }
        results.swept = self.naming.iter().map(|it| it.name.clone()).collect();
        // A baseline then knows its rows, should one of these come to name them.
        for column in self
            .columns
            .iter()
            .filter(|it| it.part == Part::Spare && it.texts.names.len() == 1)
        {
            settings::record(
                &mut results.setup,
                &column.name,
                &column.texts.names[0].as_str().into(),
            );
        }
        let undirected = kinds.iter().filter(|((column, _), it)| {
            is_measured(it) && it.better.is_none() && !reading.names_metric(column)
        });
        let undirected = Vec::from_iter(undirected.map(|((column, _), _)| column.as_str()));
        results.warnings = self.found.warnings.clone();
        results
            .warnings
            .extend(without_direction(&undirected, self.file));
        Some(results)
    }

    fn id(&self, row: usize, label: &str) -> String {
        let counter = self.columns.iter().find(|it| it.part == Part::Counter);
        match (self.own_name.or(counter), &self.file.reading.id) {
            (Some(own), _) => own.text(row).unwrap_or_default().to_owned(),
            (None, Some(id)) => {
                let column =
                    |name: &String| self.naming.iter().find(|it| it.name == folded_name(name));
                Vec::from_iter(id.iter().filter_map(|name| column(name)?.text(row))).join("/")
            }
            (None, None) => label.to_owned(),
        }
    }

    fn add_row(&mut self, row: usize, usual_id: Option<&str>, is_tritons: bool) {
        let label = Vec::from_iter(self.naming.iter().filter_map(|it| it.label(row))).join("/");
        let label = scoped_name(&label, "");
        let label = &label[..label.len() - 1];
        let (id, usual_id) = (self.id(row, label), usual_id.map(|id| scoped_name(id, "")));
        let metric_name = self.columns.iter().find(|it| it.part == Part::MetricName);
        let metric_name = metric_name.and_then(|it| it.text(row)).map(folded_name);
        for (heading, metric) in &self.found.metrics {
            let (value, unit) = (metric.values[row], units::of_row(&metric.units, row));
            let is_the_value = names_the_value(heading) || heading == "y_value_50";
            let column = match &metric_name {
                Some(name) if is_the_value => name.clone(),
                Some(name) => format!("{name}.{heading}"),
                None => heading.clone(),
            };
            let kind = self.kinds.entry((column.clone(), unit));
            // pandas writes NaN as an empty cell.
            let may_be_nan = self.file.syntax == Syntax::Csv
                && metric_name.is_none()
                && metric.units.names.is_empty();
            if is_absent(value) && !may_be_nan {
                continue;
            }
            let declared = kind.or_insert_with(|| describe(&column, unit, is_tritons));
            let value = match is_absent(value) {
                true if declared.role == Some(Role::Environment) => f64::NAN,
                true => continue,
                false => value,
            };
            // In `name,value,unit` the row's name is the metric's.
            let (name, column) = match (column.as_str(), declared.better) {
                ("value", Some(better))
                    if self.own_name.is_some_and(|it| !names_cases(&it.name)) =>
                {
                    (label.to_owned(), quantity(unit, better).to_owned())
                }
                _ => (format!("{label}/{column}"), column),
            };
            if let Some(prefix) = &usual_id {
                let row_alone = is_the_value.then(|| prefix[..prefix.len() - 1].to_owned());
                let by_metric = metric_name.as_ref().map(|_| format!("{prefix}{column}"));
                let usual = [format!("{prefix}{heading}")]
                    .into_iter()
                    .chain(row_alone)
                    .chain(by_metric);
                let renamed = usual.map(|old| (old, name.clone()));
                self.results.legacy.rows.extend(renamed);
            }
            let id = id.clone();
            let declared = Declared {
                row: Some(SweepRow { id, column }),
                ..declared.clone()
            };
            let (first, values) = self.samples.entry(name).or_insert((declared, Vec::new()));
            let factor = match unit.zip(first.unit.as_deref()) {
                Some((from, to)) if from != to => Unit::factor(from, to).unwrap_or(f64::NAN),
                _ => 1.0,
            };
            values.push(value * factor);
        }
    }
}

/// The column decides, so that no word of a row's name is taken for what it measures.
fn describe(column: &str, unit: Option<&str>, is_tritons: bool) -> Declared {
    let kind = of_name(column, None).kind;
    let by_unit = unit.and_then(Unit::parse).and_then(Unit::better);
    let better = by_unit.or_else(|| direction_of_a_measure(column));
    let check = direction_of_a_check(column).filter(|_| better.is_none());
    if check.is_some() || has_word(SPARE_ROOM, column) {
        return Declared {
            better: check,
            unit: unit.map(str::to_owned),
            ..Declared::default()
        };
    }
    let role = match kind {
        Kind::Bookkeeping => Some(Role::Bookkeeping),
        _ if better.is_some() || (is_tritons && kind == Kind::Unknown) => Some(Role::Environment),
        _ => None,
    };
    Declared {
        better: better.filter(|_| role == Some(Role::Environment)),
        role,
        unit: unit.map(str::to_owned),
        ..Declared::default()
    }
}

fn quantity(unit: Option<&str>, better: Better) -> &'static str {
    match better {
        Better::Higher => "throughput",
        Better::Lower if is_memory("", unit) => "memory",
        Better::Lower => "time",
    }
}

fn without_direction(columns: &[&str], file: &File) -> Option<Notice> {
    let what = format!(
        "nothing says whether `{}` is a time or a throughput",
        columns.first()?
    );
    let line = |column: &&str| {
        let key = serde_json::Value::from(*column);
        format!("\n  {key}: {{better: higher}}  # lower for a time")
    };
    let lines = String::from_iter(columns.iter().map(line));
    let notice = file
        .whole(what)
        .fix("Put a unit in its name, or set this for the suite:");
    Some(notice.snippet(format!("metrics:{lines}")))
}

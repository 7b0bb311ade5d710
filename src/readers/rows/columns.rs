//! Sorting a table's fields into metrics, labels and what is left out.

use anyhow::{Result, bail};
use indexmap::IndexMap;

use super::classes::ERROR;
use super::field::Field;
use super::number::{Mark, Marks};
use super::role::Content;
use super::table::Table;
use super::{metric_labels, tokens, units};
use crate::io::limits;
use crate::metric::columns::{
    id_name, is_bookkeeping, is_free_text, may_be_text, names_the_metric, names_the_value,
};
use crate::metric::{is_a_score, of_name};
use crate::model::Better::Higher;
use crate::model::{ABSENT, Cases, Labels, folded_name};
use crate::notice::Notice;
use crate::readers::left_out::{FREE_TEXT, LIST, MIXED, NO_NUMBER, NO_NUMBER_FIX, Omissions};

/// A column of strings is free text when they outnumber its numbers by more than this.
const TEXTS_A_NUMBER: usize = 9;

#[derive(Default)]
pub struct Metric {
    /// One for each row.
    pub values: Vec<f64>,
    pub units: Labels,
    /// Its words, such as `correct`, say that higher is better.
    pub is_graded: bool,
}

/// A table's columns, with the rows in the file's order.
#[derive(Default)]
pub struct Columns {
    /// The ids and labels.
    pub cases: Cases,
    pub metrics: IndexMap<String, Metric>,
    /// In a long table, the metric that each row gives.
    pub metric_names: Option<Labels>,
    /// The column that does so, where only its values show it.
    pub metric_label: Option<String>,
    pub left_out: Omissions,
    pub warnings: Vec<Notice>,
}

impl Columns {
    pub fn take(table: &mut Table) -> Result<Self> {
        match Self::take_with_text_in_values(table)? {
            (_, Some(text_in_values)) => bail!(text_in_values),
            (columns, None) => Ok(columns),
        }
    }

    /// Text in a column such as `value` is absent there, and the caller decides if it is an error.
    pub fn take_with_text_in_values(table: &mut Table) -> Result<(Self, Option<Notice>)> {
        let mut fields = std::mem::take(&mut table.fields);
        fields.sort_by(|a, b| (a.position, &a.role.name).cmp(&(b.position, &b.role.name)));
        let numeric = fields.iter().filter(|field| field.seen.texts == 0);
        let marks = numeric.fold(Marks::default(), |all, field| all.with(field.seen.marks));
        let id = table.id_columns.keys().next().map(|&rank| id_name(rank));

        let mut columns = Self {
            warnings: std::mem::take(&mut table.warnings),
            ..Self::default()
        };
        let label = metric_labels::find(table, &fields);
        let (mut unit_columns, mut text_in_values) = (Vec::new(), None);
        for mut field in fields {
            let labels = std::mem::take(&mut field.labels).finish();
            let name = field.role.name.clone();
            if field.role.is_label() {
                columns.add_labels(table, &field, &labels)?;
            }
            if label.as_ref() == Some(&name) {
                (columns.metric_names, columns.metric_label) = (Some(labels), Some(name));
                continue;
            }
            if field.seen.lists {
                columns.left_out.add(
                    &name,
                    if name == tokens::COLUMN {
                        tokens::UNGATED
                    } else {
                        LIST
                    },
                );
            }
            if let Content::LeftOut(reason) = field.role.content {
                if field.seen.typed > 0 && (id.is_none() || field.role.id_rank.map(id_name) != id) {
                    columns.left_out.add(&name, reason);
                }
            } else if columns.is_metric(table, &field, &mut text_in_values)? {
                settle_thousands(table, &mut field, marks)?;
                let is_graded = field.seen.verdicts
                    && (field.seen.typed + field.seen.spelt == 0 || field.role.is_a_status);
                let (values, units) = (field.values, field.units.finish());
                columns.metrics.insert(
                    name,
                    Metric {
                        values,
                        units,
                        is_graded,
                    },
                );
            } else if names_the_metric(&name) && !labels.names.is_empty() {
                columns.metric_names.get_or_insert(labels);
            } else if units::is_a_unit_key(&name) {
                unit_columns.push((name, labels));
            }
        }
        columns.add_classes(table);
        for metric in columns.metrics.values_mut() {
            metric.values.resize(table.lines.len(), ABSENT);
        }
        // `time_unit` says more than `unit`, so it speaks first.
        unit_columns.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        unit_columns
            .iter()
            .for_each(|(name, units)| columns.add_units(name, units));
        if let Some(wanted) = &table.file.reading.slices {
            let place = |name: &String| wanted.iter().position(|slice| slice == name);
            columns.cases.slices.sort_by_key(|name, _| place(name));
        }
        columns.cases.references = std::mem::take(&mut table.references);
        columns.cases.ids = std::mem::take(&mut table.ids);
        Ok((columns, text_in_values))
    }

    /// A column of the file's own outranks the score that its classes give.
    fn add_classes(&mut self, table: &mut Table) {
        let own_scores = |name: &str| {
            let is_an_error = name == ERROR;
            self.metrics.iter().filter(move |(own, metric)| {
                let is_alike = is_an_error || of_name(own, None).better == Some(Higher);
                // Beside a predicted class, a `score` with fractions is the model's confidence.
                let is_confidence = !is_an_error
                    && *own == "score"
                    && metric.values.iter().any(|it| it.fract() > 0.0);
                metric.is_graded || (is_a_score(own) && is_alike && !is_confidence)
            })
        };
        let is_scored = |name: &str| own_scores(name).next().is_some();
        let Some((name, values)) = std::mem::take(&mut table.classes).metric(is_scored) else {
            return;
        };
        if !own_scores(name).any(|(_, metric)| metric.values == values) {
            (self.metrics.entry(name.to_owned())).or_insert(Metric {
                values,
                ..Metric::default()
            });
        }
    }

    fn add_units(&mut self, key: &str, units: &Labels) {
        let names = Vec::from_iter(self.metrics.keys().map(String::as_str));
        let spoken_for = units
            .names
            .iter()
            .take(limits::COLUMNS)
            .flat_map(|unit| units::spoken_for(key, unit, &names));
        for place in Vec::from_iter(spoken_for) {
            if self.metrics[place].units.names.is_empty() {
                self.metrics[place].units = units.clone();
            }
        }
    }

    fn add_labels(&mut self, table: &Table, field: &Field, labels: &Labels) -> Result<()> {
        let Field { role, seen, .. } = field;
        match (&role.slice, seen.long_label) {
            (Some(name), Some(row)) => {
                let limit = limits::LABEL_BYTES;
                let what =
                    format!("`{name}` is not used as a slice: it holds text of over {limit} bytes");
                let notice = (table.at(row, what))
                    .fix("Set the suite's `slices` to columns of short names.");
                if table.file.reading.slices.is_some() {
                    bail!(notice);
                }
                self.warnings.push(notice);
            }
            (Some(name), None) if !labels.names.is_empty() => {
                if let (Some(row), true) = (seen.padded, seen.unpadded) {
                    let what =
                        format!("`{name}` has spaces around its value, and is read without them");
                    self.warnings.push(
                        table
                            .at(row, what)
                            .fix("Write each slice's name in one way."),
                    );
                }
                self.cases.slices.insert(name.clone(), labels.clone());
            }
            _ => {}
        }
        if let Some(name) = &role.cluster
            && !labels.names.is_empty()
        {
            self.cases.cluster = Some((name.clone(), labels.clone()));
        }
        Ok(())
    }

    fn is_metric(
        &mut self,
        table: &Table,
        field: &Field,
        text_in_values: &mut Option<Notice>,
    ) -> Result<bool> {
        let Field { role, seen, .. } = field;
        let name = &role.name;
        let numbers = seen.typed + seen.spelt;
        // Grades are scores only in a column of words, and `error` alone grades nothing.
        let is_graded = (numbers + seen.measures == 0 || role.is_a_status)
            && (seen.verdicts || field.values.contains(&1.0));
        let (texts, text) = match is_graded {
            true => (seen.texts, seen.text),
            false => (
                seen.texts + seen.grades,
                seen.text.into_iter().chain(seen.grade).min(),
            ),
        };
        let Some(row) = text else {
            return Ok(!field.values.is_empty());
        };
        let finite = field
            .values
            .iter()
            .filter(|value| value.is_finite())
            .count();
        let has_values = seen.typed > 0 || finite > texts - seen.texts;
        if !has_values {
            if is_a_score(name) && !may_be_text(name) && !name.contains("error") {
                self.warnings.push(
                    table
                        .at(row, format!("`{name}` {NO_NUMBER}"))
                        .fix(NO_NUMBER_FIX),
                );
            }
            return Ok(false);
        }
        let has_a_text_name = is_free_text(name) || is_bookkeeping(name);
        if may_be_text(name) && (seen.typed == 0 || has_a_text_name) {
            self.left_out.add(name, FREE_TEXT);
            return Ok(false);
        }
        let fix = format!(
            "Write a number, true or false there, or leave it blank. If the column is free text, \
             name it `{name}_text`."
        );
        let is_mostly_scores = seen.typed > 0
            || seen.spelt * TEXTS_A_NUMBER >= texts
            || seen.measures.max(seen.grades * usize::from(is_graded)) > texts;
        if is_mostly_scores
            && (table.file.found_at.is_none() || is_a_score(name) || is_long(table, name))
        {
            let what = format!("`{name}` is not a number here, but is one in other rows");
            if !names_the_value(name) || text_in_values.is_some() {
                bail!(table.at(row, what).fix(fix));
            }
            let fix = "Write a number, true or false there, or leave it blank.";
            *text_in_values = Some(table.at(row, what).fix(fix));
            return Ok(true);
        }
        let what = format!("`{name}` is taken as text, though some of its values could be scores");
        self.warnings.push(table.at(row, what).fix(fix));
        self.left_out.add(name, MIXED);
        Ok(false)
    }
}

/// Whether this is the column of values of a table whose rows are named by their metric.
fn is_long(table: &Table, column: &str) -> bool {
    let id = table.file.id_columns().last();
    names_the_value(column) && id.is_some_and(|name| names_the_metric(&folded_name(name)))
}

/// Decides what `1,234` and `1.234` mean from the decimal marks of the other numbers.
fn settle_thousands(table: &Table, field: &mut Field, in_file: Marks) -> Result<()> {
    let Field {
        role, values, seen, ..
    } = field;
    let mark = seen.marks.settled().or(in_file.settled());
    let doubt = match mark {
        Some(Mark::Comma) => seen.doubtful_point.map(|row| (row, ".")),
        Some(_) => {
            for &row in &seen.doubtful_commas {
                values[row] = (values[row] * 1000.0).round();
            }
            None
        }
        None => seen.doubtful_commas.first().map(|&row| (row, ",")),
    };
    if let Some((row, mark)) = doubt {
        let decimal = format!("{:.3}", values[row]);
        let (written, whole) = (decimal.replace('.', mark), decimal.replace('.', ""));
        let name = &role.name;
        let what = format!("`{name}` is ambiguous: {written} may mean {decimal} or {whole}");
        bail!(
            (table.at(row, what)).fix("Save numbers with a decimal point and no thousands mark.")
        );
    }
    Ok(())
}

//! Long tables, in which a row gives one metric and not one case.

use anyhow::{Result, bail};
use indexmap::{IndexMap, IndexSet};

use super::columns::{Columns, Metric};
use super::file::Naming;
use super::table::Table;
use super::units;
use crate::io::limits;
use crate::metric::columns::{id_name, names_cases, names_the_metric, names_the_value};
use crate::metric::{are_metrics, is_a_spread, says_nothing, scoped_name};
use crate::model::{ABSENT, Cases, Labels, UNLABELLED, folded_name, is_absent, plain_name};
use crate::readers::sparse::too_sparse;

/// More rows than this are cases, unless a column says that they are metrics.
pub const MOST_ROWS: usize = 1000;

pub enum Layout {
    Cases,
    /// Each row is a whole-run score.
    Scores,
    /// Each row has scores of its own, one in each column.
    Summaries,
    /// Each row is one metric of one case.
    CaseAndMetric,
}

pub fn layout(table: &Table, columns: &Columns) -> Layout {
    let mut id = Vec::from_iter(table.file.id_columns().iter().map(|name| folded_name(name)));
    id.extend(
        table
            .id_columns
            .keys()
            .map(|&rank| id_name(rank).to_owned()),
    );
    if matches!(table.file.naming, Naming::Groups(_)) {
        return Layout::Summaries;
    }
    let of_cases = id.iter().any(|name| names_cases(name));
    if id.last().is_some_and(|name| names_the_metric(name)) && columns.metric_names.is_some() {
        return if of_cases {
            Layout::CaseAndMetric
        } else {
            Layout::Scores
        };
    }
    if id.len() > 1 && columns.metric_label.is_some() && id.last() == columns.metric_label.as_ref()
    {
        return Layout::CaseAndMetric;
    }
    let Some((value, metric)) = value_column(columns) else {
        return Layout::Cases;
    };
    let is_plain = |name: &String| names_the_value(name) || is_a_spread(name);
    if of_cases || table.lines.len() > MOST_ROWS || !names_the_value(value) {
        return Layout::Cases;
    }
    let are_metrics = are_metrics(columns.cases.ids.iter(), value);
    let are_benchmarks = value == "value" && !metric.units.names.is_empty();
    if are_benchmarks || (are_metrics && columns.metrics.keys().all(is_plain)) {
        Layout::Scores
    } else {
        Layout::Cases
    }
}

/// The column that holds the rows' values: the one that is named so, or the only one.
pub fn value_column(columns: &Columns) -> Option<(&String, &Metric)> {
    let named = columns
        .metrics
        .iter()
        .find(|(name, _)| names_the_value(name));
    named.or(if columns.metrics.len() == 1 {
        columns.metrics.first()
    } else {
        None
    })
}

/// A score's name, from its row and column. Several columns with no `value` among them hold the
/// same metric of several models.
pub fn score_name(row: &str, column: &str, value: Option<&str>) -> String {
    let row = match row.rsplit_once('/') {
        Some((task, metric)) => scoped_name(task, &plain_name(metric)),
        None => plain_name(row),
    };
    match value {
        Some(value) if value == column => row,
        None if !is_a_spread(column) => scoped_name(column, &row),
        _ => format!("{row}.{column}"),
    }
}

/// Makes one case of the rows that differ only in their metric, which ends their ids.
pub fn widen(table: &Table, columns: &mut Columns) -> Result<()> {
    let value = value_column(columns).map(|(name, _)| name.clone());
    let names = columns.metric_names.take().unwrap_or_default();
    let (long, metrics) = (
        std::mem::take(&mut columns.cases),
        std::mem::take(&mut columns.metrics),
    );
    let mut ids = IndexSet::<&str, foldhash::fast::RandomState>::default();
    let (mut case_of, mut first_rows) = (Vec::new(), Vec::new());
    for (row, id) in long.ids.iter().enumerate() {
        let metric = units::of_row(&names, row).unwrap_or_default();
        let id = id.strip_suffix(metric).and_then(|id| id.strip_suffix('/'));
        let (Some(id), false) = (id, metric.is_empty()) else {
            bail!(
                table
                    .at(row, "the row names no metric")
                    .fix("Write a short name, such as accuracy.")
            );
        };
        let (case, is_new) = ids.insert_full(id);
        case_of.push(case);
        first_rows.extend(is_new.then_some(row));
    }
    let width = names.names.len() * metrics.len();
    if width > limits::COLUMNS || limits::is_too_sparse(ids.len() * width, case_of.len()) {
        bail!(too_sparse(&table.file.path.display().to_string()));
    }
    let mut wide = IndexMap::<String, Metric>::new();
    for (column, metric) in &metrics {
        let named = |name: &String| match table.file.reading.names_metric(column) {
            // A rule in the config goes on covering the column that it names.
            true => scoped_name(&name.to_lowercase(), column),
            false => score_name(&name.to_lowercase(), column, value.as_deref()),
        };
        let places = Vec::from_iter(names.names.iter().map(|name| {
            let entry = wide.entry(named(name));
            let place = entry.index();
            let units = Labels {
                names: metric.units.names.clone(),
                codes: Vec::new(),
            };
            entry.or_insert_with(|| Metric {
                values: vec![ABSENT; ids.len()],
                units,
                is_graded: column == "score" && says_nothing(name),
            });
            place
        }));
        for (row, &case) in case_of.iter().enumerate() {
            let to = &mut wide[places[names.codes[row] as usize]];
            if !is_absent(std::mem::replace(&mut to.values[case], metric.values[row])) {
                let what = format!("the id {} is repeated", long.ids.get(row));
                bail!(table.at(row, what).fix("Write each metric of a case once."));
            }
            if let Some(&unit) = metric.units.codes.get(row) {
                to.units.codes.resize(ids.len(), UNLABELLED);
                to.units.codes[case] = unit;
            }
        }
    }
    let narrowed = |(name, labels): &(String, Labels)| {
        let codes = first_rows
            .iter()
            .map(|&row| labels.codes.get(row).copied().unwrap_or(UNLABELLED));
        (
            name.clone(),
            Labels {
                names: labels.names.clone(),
                codes: codes.collect(),
            },
        )
    };
    let references = first_rows.iter().map_while(|&row| long.references.get(row));
    columns.cases = Cases {
        references: references.copied().collect(),
        cluster: long.cluster.as_ref().map(narrowed),
        ..Cases::default()
    };
    columns.cases.slices.extend(
        long.slices
            .clone()
            .into_iter()
            .map(|slice| narrowed(&slice)),
    );
    ids.iter().for_each(|id| columns.cases.ids.push(id));
    columns.metrics = wide;
    Ok(())
}

//! From a file's table to its results: the decisions that need every row.

use anyhow::{Result, bail};

use super::columns::{Columns, Metric};
use super::file::Naming;
use super::long::{self, Layout};
use super::table::{ADD_IDS, Misnamed, Table};
use super::{by_metric, units};
use crate::io::limits;
use crate::metric::columns::{id_name, names_cases};
use crate::metric::{is_a_score, says_nothing};
use crate::model::order::arrange;
use crate::model::{Better, Ids, Results, is_absent, plain_name};
use crate::readers::left_out::{NO_NUMBER, NO_NUMBER_FIX};
use crate::readers::text_scores;

pub fn finish(mut table: Table) -> Result<Results> {
    if table.lines.is_empty() {
        let fix = "The eval scored nothing. Check its log, its data set and any filter.";
        bail!(table.file.whole("the list of cases is empty").fix(fix));
    }
    check_id_columns(&table)?;
    let (mut columns, text_in_values) = Columns::take_with_text_in_values(&mut table)?;
    let layout = long::layout(&table, &columns);
    // Only a row that is a score of its own can be text, as `model,gpt2` is.
    let has_text_rows = match text_in_values {
        Some(notice) if !matches!(layout, Layout::Scores) => bail!(notice),
        notice => notice.is_some(),
    };
    check_one_metric(&table, &columns)?;
    let mut results = Results::default();
    match layout {
        Layout::CaseAndMetric => long::widen(&table, &mut columns)?,
        Layout::Cases | Layout::Summaries => by_metric::split(&table, &mut columns, &mut results)?,
        Layout::Scores => {}
    }
    let value = long::value_column(&columns).map(|(name, _)| name.clone());
    results.warnings = columns.warnings;
    let mut cases = columns.cases;
    for (column, mut metric) in columns.metrics {
        let in_its_name = |id: &str| format!("{}/{column}", plain_name(id));
        if matches!(layout, Layout::Scores) {
            // A rule in the config goes on covering the column that it names.
            let name = |id: &str| match table.file.reading.names_metric(&column) {
                true => in_its_name(id),
                false => long::score_name(id, &column, value.as_deref()),
            };
            let is_the_value = value.as_ref().is_none_or(|value| *value == column);
            let required = is_the_value && !has_text_rows;
            add_scores(&table, &cases.ids, &metric, required, name, &mut results)?;
            let names = || cases.ids.iter().map(name);
            if is_the_value && has_text_rows {
                warn_of_unread_scores(&table, names(), &mut results);
            }
            if column == "score" {
                declare_higher(names(), &mut results);
            }
            continue;
        }
        let is_a_column = !matches!(layout, Layout::Summaries)
            && unify(
                &table,
                &cases.ids,
                (&column, &mut metric),
                value.as_deref(),
                &mut results,
            )?;
        if is_a_column {
            cases.metrics.insert(column, metric.values.into());
        } else {
            add_scores(
                &table,
                &cases.ids,
                &metric,
                false,
                in_its_name,
                &mut results,
            )?;
        }
    }
    let cases = arrange(cases).map_err(|repeated| {
        let ([first, second], id) = (repeated.places, repeated.id);
        let first = table.file.place(table.lines[first] as usize);
        Misnamed(
            (table.at(second, format!("the id {id} is repeated from {first}"))).fix(
                "Give each case an id of its own. If the eval appends to this file, \
             have it start a new one.",
            ),
        )
    })?;
    if results.scores.is_empty() || !cases.metrics.is_empty() {
        results.cases = Some(cases);
    }
    declare_weights(&table, &mut results);
    results.quotes = table.quotes.into_iter().collect();
    results.logprobs = table.logprobs.into_iter().collect();
    results.left_out = columns.left_out.finish();
    Ok(results)
}

/// Brings a column into one unit. Says whether it could: rows in units that do not convert are
/// never averaged, and a few of them are scores of their own.
fn unify(
    table: &Table,
    ids: &Ids,
    (column, metric): (&str, &mut Metric),
    value_column: Option<&str>,
    results: &mut Results,
) -> Result<bool> {
    let row = match units::unify(&mut metric.values, &metric.units) {
        Ok(unit) => {
            let conversions = |unit| units::conversions(column, &metric.units, unit, ids);
            (results.legacy.units).extend(unit.as_deref().into_iter().flat_map(conversions));
            declare(column, unit, metric, results);
            return Ok(true);
        }
        Err(row) => row,
    };
    let unit = units::of_row(&metric.units, row);
    let lost_its_unit =
        unit.is_none() && metric.units.names.len() == 1 && value_column != Some("value");
    if ids.len() > long::MOST_ROWS || lost_its_unit {
        let what = format!(
            "`{column}` has {} in the case {}, which does not convert to the other rows' unit",
            unit.unwrap_or("no unit"),
            ids.get(row)
        );
        let fix = "Write the column in one unit, or make two columns of it.";
        bail!(table.file.whole(what).fix(fix));
    }
    Ok(false)
}

/// A `score` is better higher, unless its row's name says what it is.
fn declare_higher(names: impl Iterator<Item = String>, results: &mut Results) {
    for name in names {
        if says_nothing(&name) && results.scores.contains_key(&name) {
            let declared = results.declare(&name);
            declared.better = declared.unit.is_none().then_some(Better::Higher);
        }
    }
}

/// `names` has one for each row.
fn warn_of_unread_scores(
    table: &Table,
    names: impl Iterator<Item = String>,
    results: &mut Results,
) {
    for (row, name) in names.enumerate() {
        if !results.scores.contains_key(&name) && is_a_score(&name) {
            let notice = table.at(row, format!("`{name}` {NO_NUMBER}"));
            results.warnings.push(notice.fix(NO_NUMBER_FIX));
        }
    }
}

/// Each column's mean, as a whole-run score, for rows that are not cases.
pub fn means(mut table: Table) -> Result<Results> {
    let mut columns = Columns::take(&mut table)?;
    let mut results = Results::default();
    by_metric::split(&table, &mut columns, &mut results)?;
    results.left_out = columns.left_out.finish();
    results.warnings = columns.warnings;
    for (name, mut metric) in columns.metrics {
        let unit = units::unify(&mut metric.values, &metric.units).map_err(|row| {
            table
                .at(row, format!("`{name}` is in units that do not convert"))
                .fix(ADD_IDS)
        })?;
        declare(&name, unit, &metric, &mut results);
        let present = || metric.values.iter().filter(|value| !is_absent(**value));
        results
            .scores
            .insert(name, present().sum::<f64>() / present().count() as f64);
    }
    Ok(results)
}

/// Error rates that were scored earlier, and have no weights, count alike.
fn declare_weights(table: &Table, results: &mut Results) {
    for &metric in &table.file.reading.score {
        let weight = text_scores::weight_name(metric);
        let has = |name: &&str| {
            results
                .cases
                .iter()
                .any(|cases| cases.metrics.contains_key(*name))
        };
        if let Some(weight) = weight.filter(has) {
            results.declare(text_scores::name(metric)).weight = Some(weight.to_owned());
        }
    }
}

pub fn declare(name: &str, unit: Option<String>, metric: &Metric, results: &mut Results) {
    if unit.is_some() {
        results.declare(name).unit = unit;
    }
    if metric.is_graded && !is_a_score(name) {
        results.declare(name).better = Some(Better::Higher);
    }
}

/// Makes a score of each row. Where a value is `required`, a row without one has failed.
fn add_scores(
    table: &Table,
    ids: &Ids,
    metric: &Metric,
    required: bool,
    name: impl Fn(&str) -> String,
    results: &mut Results,
) -> Result<()> {
    if results.scores.len() + ids.len() > limits::SCORES {
        let what = format!("more than the limit of {} scores", limits::SCORES);
        bail!(
            table
                .file
                .whole(what)
                .fix("Give the rows of each case an `id`.")
        );
    }
    for (row, (id, &value)) in ids.iter().zip(&metric.values).enumerate() {
        if is_absent(value) && !required {
            continue;
        }
        let name = name(id);
        declare(
            &name,
            units::of_row(&metric.units, row).map(str::to_owned),
            metric,
            results,
        );
        results
            .scores
            .insert(name, if is_absent(value) { f64::NAN } else { value });
    }
    Ok(())
}

fn check_id_columns(table: &Table) -> Result<()> {
    let mut columns = table.id_columns.iter();
    let best = columns.next().map_or(0, |(&rank, _)| rank);
    if let Some(&row) = columns.map(|(_, row)| row).min() {
        let what = format!("the row has no `{}`, which other rows have", id_name(best));
        bail!(table.at(row, what).fix(ADD_IDS));
    }
    for (part, name) in table.file.id_columns().iter().enumerate() {
        if table
            .fields
            .iter()
            .all(|field| field.role.id_part != Some(part))
        {
            let what = format!("there is no column {name}, which `id` names");
            bail!(Misnamed(
                table
                    .file
                    .whole(what)
                    .fix("Have the eval write it, or correct `id`.")
            ));
        }
    }
    Ok(())
}

/// Rows such as `name,metric,value` hold different metrics, whose mean says nothing.
fn check_one_metric(table: &Table, columns: &Columns) -> Result<()> {
    let of_cases = table
        .id_columns
        .keys()
        .any(|&rank| names_cases(id_name(rank)));
    let several = columns
        .metric_names
        .as_ref()
        .is_some_and(|it| it.names.len() > 1);
    if table.file.naming == Naming::Usual
        && several
        && columns.metric_label.is_none()
        && !of_cases
        && long::value_column(columns).is_some()
    {
        let notice = table.file.whole("the rows hold different metrics");
        bail!(Misnamed(notice.fix(
            "Set `id` to the columns that name a row, with the metric's last."
        )));
    }
    Ok(())
}

//! Rows that a step counts, and no id names.

use anyhow::{Result, bail};

use super::columns::Columns;
use super::curve_names::{self, count_on};
use super::finish::declare;
use super::table::Table;
use super::units;
use crate::metric::columns::{STEPS, names_cases, names_the_value};
use crate::model::{Labels, Results, among, is_absent};
use crate::readers::curve_log::{self, Log, Logged};
use crate::readers::left_out::BOOKKEEPING;

/// `None` for rows that are no curve: a lone row, or rows that have an id as well.
pub fn finish(mut table: Table) -> Result<Option<Results>> {
    let counts = |axis: &&str| {
        table
            .fields
            .iter()
            .any(|it| it.role.name == *axis && !it.values.is_empty())
    };
    let has_ids = table
        .fields
        .iter()
        .any(|it| it.role.name != "run_id" && names_cases(&it.role.name));
    let Some(axis) = STEPS
        .split(' ')
        .find(counts)
        .filter(|_| table.lines.len() > 1 && !has_ids)
    else {
        return Ok(None);
    };
    let parts = curve_names::parts(&mut table, axis)?;
    let mut columns = Columns::take(&mut table)?;
    let Some(mut steps) = columns.metrics.shift_remove(axis).map(|it| it.values) else {
        return Ok(None);
    };
    if let Some(epochs) = columns.metrics.get("epoch") {
        count_on(&mut steps, &epochs.values);
    }
    let (mut results, mut log) = (Results::default(), Log::default());
    let has_every_step = steps.iter().all(|step| step.is_finite());
    for (column, mut metric) in columns.metrics {
        if among(STEPS, &column) {
            columns.left_out.add(&column, BOOKKEEPING);
            continue;
        }
        let unit = units::unify(&mut metric.values, &metric.units).map_err(|row| {
            table
                .at(row, format!("`{column}` is in units that do not convert"))
                .fix("Write it in one unit.")
        })?;
        if parts.is_empty() && has_every_step && !metric.values.iter().any(|it| is_absent(*it)) {
            declare(&column, unit, &metric, &mut results);
            log.insert(
                column,
                Logged {
                    steps: steps.clone(),
                    values: metric.values,
                    ..Logged::default()
                },
            );
            continue;
        }
        for (row, &value) in metric
            .values
            .iter()
            .enumerate()
            .filter(|(_, it)| !is_absent(**it))
        {
            let name = name_in(row, &parts, &column);
            let is_new = !log.contains_key(&name) && !results.scores.contains_key(&name);
            if is_new {
                declare(&name, unit.clone(), &metric, &mut results);
            }
            if steps[row].is_finite() {
                let logged = log.entry(name).or_default();
                logged.push(steps[row], value);
                logged.times.push(row);
            } else if is_new {
                // A closing line, such as the score on the test set.
                results.scores.insert(name, value);
            } else {
                bail!(
                    table
                        .at(row, format!("the row has no `{axis}`"))
                        .fix("Give every row of a curve its step.")
                );
            }
        }
    }
    results.left_out = columns.left_out.finish();
    results.warnings = columns.warnings;
    curve_log::add(
        log,
        axis,
        &table.file.path.display().to_string(),
        &mut results,
    )?;
    Ok(Some(results))
}

fn name_in(row: usize, parts: &[Labels], column: &str) -> String {
    let mut name = Vec::from_iter(
        parts
            .iter()
            .filter(|it| row < it.codes.len())
            .filter_map(|it| it.of(row)),
    );
    if name.is_empty() || !names_the_value(column) {
        name.push(column);
    }
    name.join("/")
}

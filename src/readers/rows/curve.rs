//! Rows that a step counts, and no id names.

use anyhow::{Result, bail};

use super::columns::Columns;
use super::finish::declare;
use super::names::{PHASES, RUNS, STEPS, names_cases, names_the_value};
use super::table::Table;
use super::units;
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
    let parts = name_parts(&mut table, axis);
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

/// The columns whose text says which curve a row is of, as `split` and `metric` do.
fn name_parts(table: &mut Table, axis: &str) -> Vec<Labels> {
    for place in 0..table.fields.len() {
        if table.fields[place].may_name_curves() {
            let labels = std::mem::take(&mut table.fields[place].labels).finish();
            if separates_curves(&labels, table, axis) {
                let field = &mut table.fields[place];
                (field.labels, field.role.describes) = (labels.into(), true);
            }
        }
    }
    let fields = table.fields.iter_mut();
    let mut fields = Vec::from_iter(
        fields.filter(|it| it.role.describes && !units::is_a_unit_key(&it.role.name)),
    );
    fields.retain(|it| !among(RUNS, &it.role.name) || it.labels.distinct() > 1);
    // The metric's own name comes last, where it decides the direction.
    fields.sort_by_key(|it| {
        let name = it.role.name.clone();
        (!among(RUNS, &name), !among(PHASES, &name), name)
    });
    let labels = fields
        .into_iter()
        .map(|it| std::mem::take(&mut it.labels).finish());
    labels.filter(|it| !it.names.is_empty()).collect()
}

/// Whether a metric has values at one step under two of these labels. Taking the later for a resumed
/// run's would hide the earlier.
fn separates_curves(labels: &Labels, table: &Table, axis: &str) -> bool {
    let Some(steps) = table.fields.iter().find(|it| it.role.name == axis) else {
        return false;
    };
    // Text that changes every few rows, such as the time of day, names no curve.
    if labels.names.len() * 3 > labels.codes.len() || steps.values.is_sorted_by(|a, b| a < b) {
        return false;
    }
    let mut metrics = table
        .fields
        .iter()
        .filter(|it| !among(STEPS, &it.role.name));
    metrics.any(|metric| {
        let mut first_labels = foldhash::HashMap::default();
        let rows = metric.values.iter().zip(&steps.values).zip(&labels.codes);
        let mut rows = rows.filter(|((value, step), _)| !is_absent(**value) && step.is_finite());
        rows.any(|((_, step), code)| *first_labels.entry(step.to_bits()).or_insert(code) != code)
    })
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

/// Steps that start again in each epoch would look like a resumed run, which drops the earlier ones.
fn count_on(steps: &mut [f64], epochs: &[f64]) {
    let (mut done, mut last_step, mut last_epoch) = (0.0, f64::NAN, f64::NAN);
    for (step, &epoch) in steps
        .iter_mut()
        .zip(epochs)
        .filter(|(step, _)| step.is_finite())
    {
        if *step < last_step && epoch > last_epoch {
            done += last_step + f64::from(*step == 0.0);
        }
        (last_step, last_epoch) = (*step, if epoch.is_nan() { last_epoch } else { epoch });
        *step += done;
    }
}

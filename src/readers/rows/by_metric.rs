//! A column for each metric that the rows name. Different metrics are never averaged.

use anyhow::{Result, bail};

use super::columns::{Columns, Metric};
use super::table::Table;
use super::units;
use crate::io::limits;
use crate::metric::columns::names_the_value;
use crate::metric::{of_name, says_nothing, scoped_name};
use crate::model::{ABSENT, LegacyColumn, Results, folded_name, is_absent};
use crate::readers::sparse::too_sparse;

/// Makes a column of each metric that the rows name, in place of their column of values.
pub fn split(table: &Table, columns: &mut Columns, results: &mut Results) -> Result<()> {
    let place = columns.metrics.keys().position(|it| names_the_value(it));
    let Some((labels, place)) = columns.metric_names.take().zip(place) else {
        return Ok(());
    };
    let (column, all) = (
        columns.metrics.keys()[place].clone(),
        &columns.metrics[place],
    );
    let is_configured = table.file.reading.names_metric(&column);
    let rows = all.values.len();
    let label = |row| units::of_row(&labels, row).map(folded_name);
    let is_one =
        labels.names.len() == 1 && (0..rows).all(|row| units::of_row(&labels, row).is_some());
    if is_one && (is_configured || of_name(&labels.names[0], None).better.is_none()) {
        return Ok(());
    }
    let width = labels.names.len();
    if width > limits::COLUMNS || limits::is_too_sparse(rows * width, rows) {
        bail!(too_sparse(&table.file.path.display().to_string()));
    }
    let all = std::mem::take(&mut columns.metrics[place]);
    columns.metrics.shift_remove_index(place);
    let present = || (0..rows).filter(|&row| !is_absent(all.values[row]));
    let mut former = LegacyColumn::Pooled(
        present().map(|row| all.values[row]).sum::<f64>() / present().count() as f64,
    );
    let own = Vec::from_iter(columns.metrics.keys().cloned());
    for row in present() {
        let name = match label(row) {
            // A rule in the config goes on covering the column that it names.
            Some(label) if is_configured || own.contains(&label) => scoped_name(&label, &column),
            Some(label) => label,
            None => column.clone(),
        };
        if is_one {
            former = LegacyColumn::Renamed(name.clone());
        }
        let metric = columns
            .metrics
            .entry(name)
            .or_insert_with_key(|name| Metric {
                values: vec![ABSENT; rows],
                units: all.units.clone(),
                is_graded: all.is_graded || (column == "score" && says_nothing(name)),
            });
        metric.values[row] = all.values[row];
    }
    if !columns.metrics.contains_key(&column) {
        results.legacy.columns.insert(column, former);
    }
    Ok(())
}

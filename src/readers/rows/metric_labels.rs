//! Finding the column that says which metric a row's value is of.

use super::field::Field;
use super::table::{MOST_METRICS, Table};
use crate::metric::are_metrics;
use crate::metric::columns::{id_name, id_rank, last_key, names_the_metric, names_the_value};
use crate::model::has_word;

/// A column such as `name` or `metric_type` whose values name metrics, in a table with no `metric`.
pub fn find(table: &Table, fields: &[Field]) -> Option<String> {
    let file = table.file;
    let is_the_value = |it: &&Field| names_the_value(&it.role.name) && !it.values.is_empty();
    let value = &fields.iter().find(is_the_value)?.role.name;
    if (fields.iter()).any(|it| names_the_metric(&it.role.name) && it.labels.distinct() > 0) {
        return None;
    }
    let list = file.found_at.or(file.reading.rows.as_deref());
    let lists_metrics = list.is_some_and(|it| last_key(it).to_lowercase().contains("metric"));
    let usual_id = table.id_columns.keys().next().map(|&rank| id_name(rank));
    let names_metrics = |field: &&Field| {
        let (name, count) = (field.role.name.as_str(), field.labels.distinct());
        let is_the_id = usual_id == Some(name)
            || (field.role.id_part.is_some() && file.id_columns().len() == 1);
        let says_so = has_word("metric score measure", name);
        let labels = || field.labels.names();
        field.role.may_name_metrics
            && !is_the_id
            && (1..=MOST_METRICS).contains(&count)
            && (says_so || count > 1)
            && (says_so || lists_metrics || are_metrics(labels(), value))
    };
    Some(fields.iter().find(names_metrics)?.role.name.clone())
}

/// The columns that name the rows of a survey, if those are a usual id and the metric.
pub fn id(table: &Table, proposal: impl Fn() -> Option<Vec<String>>) -> Option<Vec<String>> {
    let label = find(table, &table.fields)?;
    let mut id = proposal()?;
    id.retain(|column| *column != label);
    matches!(&id[..], [only] if id_rank(only).is_some()).then(|| [id, vec![label]].concat())
}

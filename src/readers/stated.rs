//! Whole-run scores that an eval states beside the cases that they sum up.

use crate::model::Results;

/// Gives such a score its column's name. Columns are named in lower case, and scores as written.
pub fn reconcile(results: &mut Results) {
    let Some(cases) = &results.cases else { return };
    for (name, stated) in std::mem::take(&mut results.scores) {
        let column = cases.metrics.get_key_value(&name.to_lowercase());
        results
            .scores
            .insert(column.map_or(name, |(column, _)| column.clone()), stated);
    }
}

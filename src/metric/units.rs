//! Bringing a run into the units of another.

use std::borrow::Cow;

use crate::model::{Results, Unit};

/// `results`, with each metric in the unit that `other` gives it, where the two convert. The
/// config's bounds and tolerances are in the baseline's units, so it is the run that moves.
pub fn in_units_of<'a>(other: &Results, results: &'a Results) -> Cow<'a, Results> {
    let mut converted = Cow::Borrowed(results);
    for (name, declared) in &results.declared {
        let wanted = other.declared.get(name).and_then(|it| it.unit.as_ref());
        if let (Some(from), Some(to)) = (&declared.unit, wanted)
            && from != to
            && let Some(factor) = Unit::factor(from, to)
        {
            let results = converted.to_mut();
            multiply(results, name, factor);
            results.declare(name).unit = Some(to.clone());
        }
    }
    converted
}

fn multiply(results: &mut Results, name: &str, factor: f64) {
    let slices = results
        .slice_scores
        .get_mut(name)
        .into_iter()
        .flat_map(|it| it.values_mut());
    let column = results
        .cases
        .as_mut()
        .and_then(|it| it.metrics.get_mut(name));
    let curve = results.curves.get_mut(name).map(|it| &mut it.column);
    let cases = column
        .into_iter()
        .chain(curve)
        .flat_map(|it| it.runs.iter_mut().chain([&mut it.values]))
        .flatten();
    let values = results
        .scores
        .get_mut(name)
        .into_iter()
        .chain(slices)
        .chain(cases);
    // An absent value is a NaN of its own, which arithmetic need not keep.
    values
        .filter(|value| !value.is_nan())
        .for_each(|value| *value *= factor);
}

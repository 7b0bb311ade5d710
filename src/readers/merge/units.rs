//! One unit for each metric, across the parts.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{Result, bail};

use crate::metric::in_units_of;
use crate::model::{Results, Unit, series};
use crate::notice::Notice;

/// Converts each metric to the unit of the first part that has it.
pub fn unify(parts: &mut [Results]) -> Result<()> {
    let mut first = BTreeMap::<String, (String, Option<String>)>::new();
    let mut wanted = Results::default();
    for part in parts {
        for name in series::all(part).into_keys() {
            let unit = part.declared.get(name).and_then(|it| it.unit.clone());
            let (origin, known) = first
                .entry(name.to_owned())
                .or_insert((part.origin.clone(), unit.clone()));
            let converts = (unit.as_ref().zip(known.as_ref()))
                .map_or(unit == *known, |(from, to)| {
                    Unit::factor(from, to).is_some()
                });
            if !converts {
                let [known, unit] =
                    [&*known, &unit].map(|unit| unit.as_deref().unwrap_or("no unit"));
                let what = format!(
                    "`{name}` has {known} in {origin}, and {unit} in {}",
                    part.origin
                );
                bail!(Notice::new(what).fix("Write it in one unit in every part."));
            }
            wanted.declare(name).unit.clone_from(known);
        }
        if let Cow::Owned(converted) = in_units_of(&wanted, part) {
            *part = converted;
        }
    }
    Ok(())
}

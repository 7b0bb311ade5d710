//! Which numbers a `unit` key speaks for, and bringing a column into one unit.

use crate::metric::columns::{OUTCOMES, last_key, names_the_value};
use crate::metric::{is_a_score, is_a_summary, is_measured_in, may_have_a_unit};
use crate::model::{Conversion, Ids, Labels, UNLABELLED, Unit, among, has_word};

pub fn is_a_unit_key(name: &str) -> bool {
    subject(name).is_some()
}

/// What a unit key names besides: `time` of `time_unit`, and nothing of `unit`.
fn subject(name: &str) -> Option<String> {
    let key = last_key(name).to_lowercase();
    let subject = key.strip_suffix("units").or(key.strip_suffix("unit"))?;
    let is_a_word = subject.is_empty()
        || subject.ends_with(['_', '-'])
        || subject == "time"
        || subject == "score";
    (is_a_word && !subject.ends_with("per_"))
        .then(|| subject.trim_end_matches(['_', '-']).to_owned())
}

/// The places among `names` of the numbers that are in the unit which the key `key` gives.
/// `unit` is one of its values. What is no known unit may be a textbook's, and speaks only for a
/// `value`.
pub fn spoken_for(key: &str, unit: &str, names: &[&str]) -> Vec<usize> {
    let outer = &key[..key.len() - last_key(key).len()];
    let subject = subject(key).unwrap_or_default();
    let beside = |test: &dyn Fn(&str) -> bool| {
        let fits = |place: &usize| {
            names[*place]
                .strip_prefix(outer)
                .is_some_and(|name| test(&name.to_lowercase()))
        };
        Vec::from_iter((0..names.len()).filter(fits))
    };
    if Unit::parse(unit).is_none() {
        return beside(&|name| {
            if subject.is_empty() {
                name == "value"
            } else {
                name == subject
            }
        });
    }
    let is_an_amount = |name: &str| is_measured_in(unit, name) && may_have_a_unit(name);
    let mut found = beside(&|name| {
        !subject.is_empty()
            && (name == subject || (has_word(&subject, name) && may_have_a_unit(name)))
    });
    if found.is_empty() {
        found = beside(&is_an_amount);
        if found.is_empty() {
            found = beside(&|name| among(OUTCOMES, name));
        }
        found.extend(beside(&is_a_summary));
    }
    if found.is_empty() {
        found =
            beside(&|name| names_the_value(name) || (!name.contains('.') && may_have_a_unit(name)));
    }
    // `load_time_s` has a unit of its own.
    found.retain(|&place| {
        !names[place]
            .rsplit_once('_')
            .is_some_and(|(_, end)| Unit::factor(end, "s").is_some() && end != "min")
    });
    found
}

/// Whether a number may take a unit that stands outside its own object. Its name must bear that out.
pub fn reaches(key: &str, unit: &str, name: &str) -> bool {
    let name = name.to_lowercase();
    let is_named = subject(key).is_some_and(|it| !it.is_empty() && name.contains(&it));
    let fits = is_named || is_measured_in(unit, &name) || is_a_summary(&name);
    fits && !is_a_score(&name)
}

/// `latency_unit` for `units.latency`, an entry of an object of units.
pub fn key_of_an_entry(name: &str) -> Option<String> {
    let (object, metric) = name.rsplit_once('.')?;
    let key = last_key(object);
    let outer = &object[..object.len() - key.len()];
    among("unit units", &key.to_lowercase()).then(|| format!("{outer}{metric}_unit"))
}

/// The unit of a row, or nothing.
pub fn of_row(units: &Labels, row: usize) -> Option<&str> {
    let code = units.codes.get(row).copied().unwrap_or(UNLABELLED);
    units.names.get_index(code as usize).map(String::as_str)
}

/// Converts values to the unit that most of them have, and gives that. Where some do not convert
/// it changes nothing, and gives the first such row.
pub fn unify(values: &mut [f64], units: &Labels) -> Result<Option<String>, usize> {
    let rows = || (0..values.len()).filter(|&row| !values[row].is_nan());
    let code = |row: usize| {
        units
            .codes
            .get(row)
            .map_or(usize::MAX, |&code| code as usize)
    };
    let mut counts = vec![0; units.names.len()];
    for row in rows() {
        counts
            .get_mut(code(row))
            .into_iter()
            .for_each(|count| *count += 1);
    }
    let used = counts
        .iter()
        .zip(&units.names)
        .filter(|(count, _)| **count > 0);
    let Some((_, common)) = used.max() else {
        return Ok(None);
    };
    let factors = Vec::from_iter(units.names.iter().map(|unit| Unit::factor(unit, common)));
    let factor = |row| factors.get(code(row)).copied().flatten();
    if let Some(row) = rows().find(|&row| factor(row).is_none()) {
        return Err(row);
    }
    // An absent value is a NaN of its own, which arithmetic need not keep.
    for (row, value) in values
        .iter_mut()
        .enumerate()
        .filter(|(_, value)| !value.is_nan())
    {
        *value *= factor(row).unwrap_or(1.0);
    }
    Ok(Some(common.clone()))
}

/// What [`unify`] did to the rows that were not in `common`.
pub fn conversions(metric: &str, units: &Labels, common: &str, ids: &Ids) -> Vec<Conversion> {
    let of_unit = |unit: &String| Conversion {
        metric: metric.to_owned(),
        factor: Unit::factor(unit, common).unwrap_or(1.0),
        cases: Ids::default(),
    };
    let mut all = Vec::from_iter(units.names.iter().map(of_unit));
    for (id, &code) in ids.iter().zip(&units.codes) {
        if let Some(conversion) = all.get_mut(code as usize).filter(|it| it.factor != 1.0) {
            conversion.cases.push(id);
        }
    }
    all.retain(|it| !it.cases.is_empty());
    all
}

//! Telling apart the curves that share a log. Taking a later one for a resumed run would hide the
//! earlier.

use foldhash::{HashMap, HashSet};

use super::field::Field;
use super::table::Table;
use super::units;
use crate::metric::columns::{PHASES, RUNS, STEPS, names_the_value};
use crate::metric::{Kind, is_a_score, is_a_width, of_name};
use crate::model::{Labels, LabelsBuilder, UNLABELLED, among, has_word, is_absent};
use crate::notice::Notice;
use crate::readers::digest::{digest, is_prose};

/// The columns that say which curve a row is of, as `split`, `metric` and `lr` do.
pub fn parts(table: &mut Table, axis: &str) -> Result<Vec<Labels>, Notice> {
    let mut parts = named_parts(table, axis);
    let steps = values_of(table, axis);
    if steps.is_sorted_by(|a, b| a < b) {
        return Ok(parts);
    }
    let mut rivals = Rivals::of(table, axis, &parts);
    let mut places = Vec::from_iter(0..table.fields.len());
    // By name, so that the order of a row's keys never changes a curve's name.
    places.sort_by_key(|place| &table.fields[*place].role.name);
    let (mut settings, mut schedule) = (Vec::new(), None);
    for place in places {
        let field = &mut table.fields[place];
        let Some(labels) = (!rivals.groups.is_empty())
            .then(|| setting(field))
            .flatten()
        else {
            continue;
        };
        if !rivals.differ_in(&labels) {
            continue;
        }
        if labels.names.len() * 2 <= labels.codes.len() + 1 && rivals.each_hold(&labels) {
            rivals.split_by(&labels);
            field.values.clear();
            settings.push(labels);
        } else if is_a_learning_rate(&field.role.name) {
            schedule = Some((field.role.name.clone(), labels));
        }
    }
    if let Some((name, _)) = schedule.filter(|(_, labels)| rivals.differ_in(labels)) {
        let what = format!("the log holds several runs, with another `{name}` at the same {axis}");
        let fix = "Name each row's run in a `run` column, or start a new log for each.";
        return Err(table.file.whole(what).fix(fix));
    }
    settings.append(&mut parts);
    Ok(settings)
}

fn values_of<'a>(table: &'a Table, column: &str) -> &'a [f64] {
    let field = table.fields.iter().find(|it| it.role.name == column);
    field.map_or(&[], |field| &field.values)
}

fn is_a_learning_rate(column: &str) -> bool {
    has_word("lr", column) || column.contains("learning_rate")
}

/// Each row's label, as `lr=0.01`, unless the column is a measurement.
fn setting(field: &mut Field) -> Option<Labels> {
    let name = &field.role.name;
    let meaning = of_name(name, None);
    let is_measured = is_a_score(name) || meaning.better.is_some() || meaning.kind == Kind::Machine;
    let counts_bits = || {
        let mut values = field.values.iter().filter(|it| !is_absent(**it));
        !field.values.is_empty() && values.all(|value| is_a_width(name, *value))
    };
    if among(STEPS, name) || names_the_value(name) || (is_measured && !counts_bits()) {
        return None;
    }
    let mut labels = LabelsBuilder::default();
    let values = field.values.iter().enumerate();
    for (row, value) in values.filter(|(_, value)| value.is_finite()) {
        labels.set(row, &format!("{name}={value}"));
    }
    if field.values.is_empty() && field.may_name_curves() {
        let texts = std::mem::take(&mut field.labels).finish();
        for (row, text) in (0..texts.codes.len()).filter_map(|row| Some((row, texts.of(row)?))) {
            let text = if is_prose(text) { &digest(text) } else { text };
            labels.set(row, &format!("{name}={text}"));
        }
    }
    Some(labels.finish()).filter(|labels| labels.names.len() > 1)
}

fn code(labels: &Labels, row: usize) -> u32 {
    labels.codes.get(row).copied().unwrap_or(UNLABELLED)
}

/// The rows that would replace one another: those of one step that hold the same columns.
struct Rivals {
    groups: Vec<Vec<usize>>,
    /// The rows in the first quarter of the steps. A resumed run does not do those again.
    is_early: Vec<bool>,
}

impl Rivals {
    fn of(table: &Table, axis: &str, parts: &[Labels]) -> Self {
        let (steps, epochs) = (values_of(table, axis), values_of(table, "epoch"));
        let mut counted = steps.to_vec();
        count_on(&mut counted, epochs);
        let restart = counted
            .iter()
            .zip(steps)
            .any(|(counted, own)| counted > own);
        let mut groups = HashMap::<_, Vec<usize>>::default();
        for (row, step) in steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.is_finite())
        {
            let has = |field: &Field| field.values.get(row).is_some_and(|it| !is_absent(*it));
            let columns = table.fields.iter().map(|field| u32::from(has(field)));
            let marks = columns.chain(parts.iter().map(|labels| code(labels, row)));
            let kind = marks.fold(0_u64, |hash, mark| {
                (hash ^ u64::from(mark))
                    .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                    .rotate_left(23)
                    ^ 1
            });
            let epoch = epochs.get(row).filter(|_| restart).map(|it| it.to_bits());
            groups
                .entry((step.to_bits(), epoch, kind))
                .or_default()
                .push(row);
        }
        let finite = || steps.iter().copied().filter(|step| step.is_finite());
        let (first, last) = (
            finite().fold(f64::MAX, f64::min),
            finite().fold(f64::MIN, f64::max),
        );
        Self {
            groups: groups.into_values().filter(|rows| rows.len() > 1).collect(),
            is_early: Vec::from_iter(
                steps
                    .iter()
                    .map(|step| *step <= first + (last - first) / 4.0),
            ),
        }
    }

    /// Whether the labels differ at most of the repeated steps, and from the start.
    fn differ_in(&self, labels: &Labels) -> bool {
        let differs = |rows: &&Vec<usize>| {
            rows.iter()
                .any(|row| code(labels, *row) != code(labels, rows[0]))
        };
        let differing = || self.groups.iter().filter(differs);
        differing().count() * 4 > self.groups.len() * 3
            && differing().any(|rows| self.is_early[rows[0]])
    }

    /// Whether the same labels meet at nearly every step, which those of a schedule do not.
    fn each_hold(&self, labels: &Labels) -> bool {
        let meeting = |rows: &Vec<usize>| {
            let mut codes = Vec::from_iter(rows.iter().map(|row| code(labels, *row)));
            codes.sort_unstable();
            codes
        };
        let meetings = HashSet::from_iter(self.groups.iter().map(meeting));
        meetings.len() <= 1 + self.groups.len() / 10
    }

    fn split_by(&mut self, labels: &Labels) {
        for mut rows in std::mem::take(&mut self.groups) {
            rows.sort_by_key(|row| code(labels, *row));
            let alike = rows.chunk_by(|a, b| code(labels, *a) == code(labels, *b));
            (self.groups).extend(alike.filter(|rows| rows.len() > 1).map(<[usize]>::to_vec));
        }
    }
}

/// Those of text, and those that are known by their name.
fn named_parts(table: &mut Table, axis: &str) -> Vec<Labels> {
    for place in 0..table.fields.len() {
        if table.fields[place].may_name_curves() && !table.fields[place].role.tags_curves {
            let labels = std::mem::take(&mut table.fields[place].labels).finish();
            if separates_curves(&labels, table, axis) {
                let field = &mut table.fields[place];
                (field.labels, field.role.describes) = (labels.into(), true);
            } else {
                table.fields[place].labels = labels.into();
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

/// Whether a metric has values at one step under two of these labels.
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

/// Steps that start again in each epoch would look like a resumed run, which drops the earlier ones.
pub fn count_on(steps: &mut [f64], epochs: &[f64]) {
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

//! From a file's table to its cases: the decisions that need every row.

use anyhow::{Result, bail};

use super::field::Field;
use super::names::{NO_NUMBER, NO_NUMBER_FIX, id_name, may_be_text, names_a_score};
use super::number::{HAS_UNIT, Mark, Marks, UNIT_FIX};
use super::table::{ADD_IDS, Table};
use crate::io::limits;
use crate::model::order::arrange;
use crate::model::{Cases, Results};
use crate::notice::Notice;

/// A column of strings is free text when they outnumber its numbers by more than this.
const TEXTS_A_NUMBER: usize = 9;
const SAMPLED_IDS: usize = 20;

pub fn finish(mut table: Table) -> Result<Results> {
    if table.lines.is_empty() {
        let fix = "The eval scored nothing. Check its log, its data set and any filter.";
        bail!(table.file.whole("the list of cases is empty").fix(fix));
    }
    check_one_id_column(&table)?;
    let mut fields = std::mem::take(&mut table.fields);
    fields.sort_by(|a, b| (a.position, &a.role.name).cmp(&(b.position, &b.role.name)));
    let numeric = fields.iter().filter(|field| field.seen.texts == 0);
    let marks = numeric.fold(Marks::default(), |all, field| all.with(field.seen.marks));

    let (mut cases, mut warnings) = (Cases::default(), std::mem::take(&mut table.warnings));
    for mut field in fields {
        if field.labels.distinct() > 0 || field.seen.long_label.is_some() {
            add_labels(&table, field, &mut cases, &mut warnings)?;
        } else if is_metric(&table, &field, &mut warnings)? {
            settle_thousands(&table, &mut field, marks)?;
            cases.metrics.insert(field.role.name, field.values.into());
        }
    }
    if let Some(wanted) = &table.file.reading.slices {
        let place = |name: &String| wanted.iter().position(|slice| slice == name);
        cases.slices.sort_by_key(|name, _| place(name));
    }
    warnings.extend(scores_as_rows(&table));
    cases.ids = std::mem::take(&mut table.ids);
    let cases = arrange(cases).map_err(|repeated| {
        let ([first, second], id) = (repeated.places, repeated.id);
        let first = table.file.place(table.lines[first] as usize);
        (table.at(second, format!("the id {id} is repeated from {first}"))).fix(
            "Give each case an id of its own. If the eval appends to this file, \
             have it start a new one.",
        )
    })?;
    Ok(Results {
        cases: Some(cases),
        warnings,
        ..Results::default()
    })
}

/// In a table such as `name,score`, the rows may be metrics, whose mean says nothing.
fn scores_as_rows(table: &Table) -> Option<Notice> {
    let first = || table.ids.iter().take(SAMPLED_IDS);
    let named = first().filter(|id| names_a_score(id)).count();
    (named * 2 >= first().count()).then(|| {
        (table
            .file
            .whole("the rows are named like metrics, but are averaged as cases"))
        .fix("Write whole-run scores as one JSON object, like {\"accuracy\": 0.75}.")
    })
}

fn check_one_id_column(table: &Table) -> Result<()> {
    let mut columns = table.id_columns.iter();
    let best = columns.next().map_or(0, |(&rank, _)| rank);
    if let Some(&row) = columns.map(|(_, row)| row).min() {
        let what = format!("the row has no `{}`, which other rows have", id_name(best));
        bail!(table.at(row, what).fix(ADD_IDS));
    }
    Ok(())
}

fn add_labels(
    table: &Table,
    field: Field,
    cases: &mut Cases,
    warnings: &mut Vec<Notice>,
) -> Result<()> {
    let Field {
        mut role,
        labels,
        seen,
        ..
    } = field;
    if let Some(row) = seen.long_label
        && let Some(name) = role.slice.take()
    {
        let limit = limits::LABEL_BYTES;
        let what = format!("`{name}` is not used as a slice: it holds text of over {limit} bytes");
        let notice =
            (table.at(row, what)).fix("Set the suite's `slices` to columns of short names.");
        if table.file.reading.slices.is_some() {
            bail!(notice);
        }
        warnings.push(notice);
    }
    let labels = labels.finish();
    if let Some(name) = role.slice {
        cases.slices.insert(name, labels.clone());
    }
    if let Some(name) = role.cluster {
        cases.cluster = Some((name, labels));
    }
    Ok(())
}

fn is_metric(table: &Table, field: &Field, warnings: &mut Vec<Notice>) -> Result<bool> {
    let Field { role, seen, .. } = field;
    let Some(row) = seen.text else {
        return Ok(!field.values.is_empty());
    };
    let name = &role.name;
    let has_values = seen.typed > 0 || field.values.iter().any(|value| value.is_finite());
    if !has_values && seen.measures == seen.texts {
        warnings.push(table.at(row, format!("`{name}` {HAS_UNIT}")).fix(UNIT_FIX));
    } else if !has_values && names_a_score(name) {
        warnings.push(
            table
                .at(row, format!("`{name}` {NO_NUMBER}"))
                .fix(NO_NUMBER_FIX),
        );
    }
    if !has_values || (seen.typed == 0 && may_be_text(name)) {
        return Ok(false);
    }
    let fix = format!(
        "Write a number, true or false there, or leave it blank. If the column is free text, \
         name it `{name}_text`."
    );
    if seen.typed > 0 || seen.spelt * TEXTS_A_NUMBER >= seen.texts {
        let what = format!("`{name}` is not a number here, but is one in other rows");
        bail!(table.at(row, what).fix(fix));
    }
    let what = format!("`{name}` is taken as text, though some of its values could be scores");
    warnings.push(table.at(row, what).fix(fix));
    Ok(false)
}

/// Decides what `1,234` and `1.234` mean from the decimal marks of the other numbers.
fn settle_thousands(table: &Table, field: &mut Field, in_file: Marks) -> Result<()> {
    let Field {
        role, values, seen, ..
    } = field;
    let mark = seen.marks.settled().or(in_file.settled());
    let doubt = match mark {
        Some(Mark::Comma) => seen.doubtful_point.map(|row| (row, ".")),
        Some(_) => {
            for &row in &seen.doubtful_commas {
                values[row] = (values[row] * 1000.0).round();
            }
            None
        }
        None => seen.doubtful_commas.first().map(|&row| (row, ",")),
    };
    if let Some((row, mark)) = doubt {
        let decimal = format!("{:.3}", values[row]);
        let (written, whole) = (decimal.replace('.', mark), decimal.replace('.', ""));
        let name = &role.name;
        let what = format!("`{name}` is ambiguous: {written} may mean {decimal} or {whole}");
        bail!(
            (table.at(row, what)).fix("Save numbers with a decimal point and no thousands mark.")
        );
    }
    Ok(())
}

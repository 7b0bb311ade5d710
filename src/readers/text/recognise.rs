//! Telling printed text from JSON and CSV. A damaged data file must stay an error, and never be
//! read for the few numbers that can be made out in it.

use std::path::Path;

use super::table::is_a_rule;
use super::{prefix, value};
use crate::config::Reading;
use crate::readers::folder::{is_named_like_data, is_named_like_text};
use crate::readers::rows::{self, Syntax};

pub fn is_printed(path: &Path, head: &str, reading: &Reading) -> bool {
    if is_named_like_data(path) || head.trim().is_empty() || reading.rows.is_some() {
        return false;
    }
    let is_named_like_text = is_named_like_text(path);
    let mut lines = head.lines().map(str::trim).filter(|it| !it.is_empty());
    match Syntax::of(head) {
        Syntax::Json if opens_json(head) => is_named_like_text && lines.any(is_no_json),
        Syntax::Json => true,
        Syntax::Csv if !is_named_like_text && head.lines().any(opens_json) => false,
        Syntax::Csv => {
            !reading.patterns.is_empty() && is_named_like_text
                || !is_a_table(head, reading, is_named_like_text)
        }
        // A log may open with `<frozen importlib…`, or with the backspaces of a progress bar.
        Syntax::Other(..) => {
            let start = head.trim_start();
            let is_markup = start.starts_with('<') && (head.contains("</") || head.contains("/>"));
            is_named_like_text && !is_markup && !head.contains('\0')
        }
        Syntax::Parquet => false,
    }
}

/// Not a Python dict, nor a prefix such as `[12:00:01]`.
fn opens_json(text: &str) -> bool {
    let inside = text
        .trim_start()
        .trim_start_matches(['[', ' ', '\t', '\r', '\n']);
    let is_a_list = inside.len() < text.trim_start().len();
    match inside.strip_prefix('{').map(str::trim_start) {
        Some(rest) => rest.is_empty() || rest.starts_with(['"', '}']),
        None => {
            is_a_list
                && (inside.is_empty()
                    || text.trim_end().ends_with(']') && !text.contains([':', '=']))
        }
    }
}

fn is_no_json(line: &str) -> bool {
    line.starts_with(|it: char| it.is_alphabetic()) || line.contains("%|")
}

/// Whether it is CSV or a relative: a header of plain names, above rows of cells.
fn is_a_table(head: &str, reading: &Reading, is_named_like_text: bool) -> bool {
    let id = reading.id.as_deref().unwrap_or_default();
    let Some((delimiter, header, body)) = rows::header(head, id) else {
        // A header alone is a table that has lost its rows.
        let is_one_line = head.trim().lines().count() == 1;
        return !is_named_like_text
            && is_one_line
            && head.contains([',', ';', '\t'])
            && !has_a_pair(head);
    };
    let rows = Vec::from_iter(body.lines().filter(|it| !it.trim().is_empty()));
    let is_padded = delimiter == '\t' && header.iter().any(|it| it.ends_with("  "));
    let has_borders = header[0].is_empty() && header.last().is_some_and(|it| it.trim().is_empty());
    let is_ruled =
        delimiter == '|' && (has_borders || rows.first().is_some_and(|it| is_a_rule(it)));
    let is_logged =
        header[0].contains(char::is_numeric) && prefix::strip(&header[0]).0 != header[0];
    // fastText prints `N\t3000` above its scores.
    let is_a_pair =
        is_named_like_text && matches!(&header[..], [_, it] if value::whole(it).is_some());
    if is_padded || is_ruled || is_logged || is_a_pair {
        return false;
    }
    let fits = |row: &&&str| header.len() == 1 || row.contains(delimiter);
    let fitting = rows.iter().filter(fits).count();
    if rows::is_evident(head) || !id.is_empty() {
        return !is_named_like_text || fitting * 2 >= rows.len();
    }
    let is_a_number = |cell: &str| rows::number_in(cell.trim_matches('"')).is_some();
    let has_pairs = rows.iter().any(|row| has_a_pair(row));
    let is_regular = match is_named_like_text {
        true => {
            !has_pairs && fitting * 2 + 1 >= head.lines().filter(|it| !it.trim().is_empty()).count()
        }
        false => !(has_pairs && header.iter().any(|it| has_a_pair(it))),
    };
    is_regular && rows.iter().any(|row| row.split(delimiter).any(is_a_number))
}

fn has_a_pair(text: &str) -> bool {
    let ends_a_name = |at: usize| text[..at].chars().rev().take(4).any(char::is_alphabetic);
    let mut marks = text.match_indices([':', '=']);
    marks.any(|(at, _)| {
        value::find(&text[at + 1..]).is_some() && (ends_a_name(at) || text[..at].ends_with(' '))
    })
}

//! Telling a file's layout from its first value, and finding its rows.

use std::cell::RefCell;

use anyhow::{Result, bail};

use super::nested::{TOP, rows_at};
use super::scanner::Scanner;
use super::scores::{self, Gap, Summary};
use super::{cuts, lists, streamed};
use crate::io::chunks::{Chunk, Chunks};
use crate::model::{Results, same_name};
use crate::notice::Notice;
use crate::readers::rows::file::File;
use crate::readers::rows::shape::{self, config_lines};

/// Whether the text starts like an object with a key, or a list of them.
pub fn opens_an_object(head: &str) -> bool {
    let start = head.trim_start().trim_start_matches('[').trim_start();
    (start.strip_prefix('{')).is_some_and(|rest| rest.trim_start().starts_with('"'))
}

pub fn read(file: &File) -> Result<Results> {
    let named = file.reading.rows.as_deref().filter(|path| *path != TOP);
    let mut chunks = Chunks::open(file.path, b'\n')?;
    let mut first = Chunk::default();
    let last_list = RefCell::new(None);
    let holds_rows = |path: &str| {
        last_list.replace(Some(path.to_owned()));
        same_name(path, named.unwrap_or("cases"))
    };
    if let Err(error) = chunks.take(&mut first, |bytes| cuts::opening(bytes, holds_rows)) {
        // A document that is too large to hold is so for the list that it had reached.
        let Some(path) = last_list.take() else {
            return Err(error);
        };
        let mut chunks = Chunks::open(file.path, b'\n')?;
        first = Chunk::default();
        chunks.take(&mut first, |bytes| cuts::opening(bytes, |it| it == path))?;
        if named.is_some() || !first.text().ends_with('[') {
            return Err(error);
        }
        return around_a_list(
            &File {
                found_at: Some(&path),
                ..file.clone()
            },
            &first,
        );
    }
    let opening = first.text();
    let is_a_list = opening.trim_start().starts_with('[');
    if opening.ends_with('[') && !(is_a_list && named.is_some()) {
        return around_a_list(file, &first);
    } else if let Some(path) = &file.reading.rows
        && (named.is_some() || is_alone(&mut chunks)?)
    {
        return at_path(file, path);
    } else if file.reading.rows.is_none() {
        let is_a_row = || {
            opening.ends_with('}')
                && !opening.trim().contains('\n')
                && scores::is_a_row(file, &opening)
        };
        let mut next = Chunk::default();
        if opening.ends_with('}') {
            chunks.take(&mut next, cuts::anything)?;
        }
        if !opens_a_row(&next) && !is_a_row() {
            let results = document(file, &opening, None, None)?;
            return expect_end(&mut Scanner::new(file, &next.text(), next.first_line))
                .map(|()| results);
        }
    }
    let one_line = !opening.trim().contains('\n');
    shape::read(
        file,
        &shape::parser(|file| streamed::sequence(file, one_line)),
    )
}

/// Files that were joined with `cat` have a byte-order mark where each began.
fn opens_a_row(chunk: &Chunk) -> bool {
    let is_between_rows = |c: char| c.is_whitespace() || c == '\u{feff}';
    chunk
        .text()
        .trim_start_matches(is_between_rows)
        .starts_with('{')
}

fn is_alone(chunks: &mut Chunks) -> Result<bool> {
    let mut next = Chunk::default();
    chunks.take(&mut next, cuts::anything)?;
    Ok(!opens_a_row(&next))
}

/// A file whose `opening` ends just inside its list of rows.
fn around_a_list(file: &File, opening: &Chunk) -> Result<Results> {
    let rest = RefCell::new(Chunk::default());
    let rows = shape::read(
        file,
        &shape::parser(|file| {
            let (table, after) = streamed::list(file, opening.length())?;
            rest.replace(after);
            Ok(table)
        }),
    );
    let (start, rest) = (opening.text(), rest.take());
    if start.trim_start() == "[" {
        expect_end(&mut Scanner::new(file, &rest.text(), rest.first_line))?;
        return rows;
    }
    let text = format!("{start}]{}", rest.text());
    let mut after = Scanner::new(file, &text, 1);
    if let Some(path) = &file.reading.rows
        && after.skip(0).is_ok()
        && after.peek() == Some(b'{')
    {
        // The list was only that of the first of several documents.
        return at_path(file, path);
    }
    let gap = Gap {
        position: start.len(),
        line: rest.first_line,
    };
    document(
        &File {
            found_at: None,
            ..file.clone()
        },
        &text,
        Some(gap),
        Some(rows?),
    )
}

/// Rows whose path leads through lists, or that are an object's members. The file is held whole.
fn at_path(file: &File, path: &str) -> Result<Results> {
    let mut whole = Chunk::default();
    Chunks::open(file.path, b'\n')?.take(&mut whole, cuts::remainder)?;
    let text = whole.text();
    let json = Scanner::new(file, &text, 1);
    let rows = shape::read(
        file,
        &shape::parser(|file| {
            let table = rows_at(file, &json, "", path)?;
            if table.lines.is_empty() {
                bail!(no_rows(file, &json, path));
            }
            Ok(table)
        }),
    )?;
    let mut after = json.clone();
    if after.peek() == Some(b'{') && after.skip(0).is_ok() && after.peek().is_none() {
        return document(file, &text, None, Some(rows));
    }
    Ok(rows)
}

fn no_rows(file: &File, json: &Scanner, path: &str) -> Notice {
    let notice = file.whole(format!("there are no rows at {path}, which `rows` names"));
    let summary = Summary::read(file, &mut json.clone(), None, false).ok();
    match summary.as_ref().and_then(|summary| summary.lists.first()) {
        Some(list) => {
            (notice.fix("The file has rows here:")).snippet(config_lines(Some(&list.path), &[]))
        }
        None => notice.fix("Write the keys that lead to the rows, joined by dots."),
    }
}

/// One object of scores. `rows` are its cases, where the file or the config names them.
fn document(file: &File, text: &str, gap: Option<Gap>, rows: Option<Results>) -> Result<Results> {
    let read = |finds_keyed_rows| {
        let mut json = Scanner::new(file, text, 1);
        let summary = Summary::read(file, &mut json, gap, finds_keyed_rows)?;
        expect_end(&mut json).map(|()| summary)
    };
    let mut summary = read(rows.is_none())?;
    let mut rows = rows;
    if summary.lists.iter().any(|list| list.is_keyed) {
        // Unless they are the run's cases, the members are scores like any other.
        let keyed = match &summary.lists[..] {
            [only] => only.read(file).ok(),
            _ => None,
        };
        rows = keyed.filter(|rows| lists::are_the_cases(rows, summary.results.n));
        match rows {
            Some(_) => summary.lists.clear(),
            None => summary = read(false)?,
        }
    }
    if let Some(rows) = rows {
        summary.add_cases(rows)?;
    }
    let Summary {
        results,
        lists,
        left_out,
        rows_at,
        ..
    } = &mut summary;
    match &file.reading.rows {
        Some(path) => {
            (lists.iter().filter(|list| !same_name(&list.path, path)))
                .for_each(|list| left_out.add(&list.path, "`rows` names another list"));
            *rows_at = Some(path.clone());
        }
        None => *rows_at = lists::add(file, lists, results, left_out)?.or(rows_at.take()),
    }
    summary.declare_outer_units();
    summary.results.left_out = summary.left_out.finish();
    Ok(summary.results)
}

fn expect_end(json: &mut Scanner) -> Result<()> {
    match json.peek() {
        None => Ok(()),
        Some(_) => Err(json.error(
            "not valid JSON: more follows the end of the document",
            "Have the eval replace the file, not append to it, and keep its log elsewhere.",
        )),
    }
}

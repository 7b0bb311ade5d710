//! JSON in its three layouts: a list of rows, rows one after another, or an object of scores that
//! may hold `cases`.

mod cuts;
mod row;
mod scanner;
mod scores;
mod strings;

use anyhow::Result;

use self::row::RowReader;
use self::scanner::Scanner;
use self::scores::Summary;
use super::file::File;
use super::finish::finish;
use super::table::Table;
use crate::io::chunks::{Chunk, Chunks};
use crate::model::Results;

/// Whether the text starts like an object with a key, or a list of them.
pub fn opens_an_object(head: &str) -> bool {
    let start = head.trim_start().trim_start_matches('[').trim_start();
    (start.strip_prefix('{')).is_some_and(|rest| rest.trim_start().starts_with('"'))
}

pub fn read(file: &File) -> Result<Results> {
    match document(file)? {
        Start::Document(results) => Ok(*results),
        Start::Row { one_line } => sequence(file, one_line),
    }
}

/// What the file's first value turned out to be.
enum Start {
    Document(Box<Results>),
    Row { one_line: bool },
}

fn document(file: &File) -> Result<Start> {
    let mut chunks = Chunks::open(file.path, b'\n')?;
    let mut chunk = Chunk::default();
    chunks.take(&mut chunk, cuts::opening)?;
    let opening = chunk.text();
    let mut json = Scanner::new(file, &opening, 1);
    let mut summary = Summary::new(file);
    let rows = if json.eat(b'[') {
        let table = Table::gather(file, &mut chunks.rows(cuts::list), list)?;
        end(file, &mut chunks, |_| Ok(()))?;
        finish(table)?
    } else if opening.ends_with('}') {
        let one_line = !opening.trim().contains('\n');
        let mut next = Chunk::default();
        chunks.take(&mut next, cuts::anything)?;
        let rest = next.text();
        let more_rows = rest.trim_start_matches(is_between_rows).starts_with('{');
        if more_rows || (one_line && scores::is_a_row(file, &opening)) {
            return Ok(Start::Row { one_line });
        }
        summary.open(&mut json)?;
        expect_end(&mut Scanner::new(file, &rest, next.first_line))?;
        Results::default()
    } else {
        // An object that was cut at its cases, or one that is truncated and fails here.
        summary.open(&mut json)?;
        let table = Table::gather(file, &mut chunks.rows(cuts::list), list)?;
        end(file, &mut chunks, |json| summary.resume(json))?;
        finish(table)?
    };
    Ok(Start::Document(Box::new(summary.finish(rows)?)))
}

/// Reads what follows a list of rows.
fn end(
    file: &File,
    chunks: &mut Chunks,
    read: impl FnOnce(&mut Scanner) -> Result<()>,
) -> Result<()> {
    let mut chunk = Chunk::default();
    chunks.take(&mut chunk, cuts::remainder)?;
    let text = chunk.text();
    let mut json = Scanner::new(file, &text, chunk.first_line);
    read(&mut json)?;
    expect_end(&mut json)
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

/// A chunk from inside a list: rows with a comma after each, up to the closing bracket.
fn list(chunk: &Chunk, table: &mut Table) -> Result<()> {
    let text = chunk.text();
    let mut json = Scanner::new(table.file, &text, chunk.first_line);
    let mut rows = RowReader::new(table);
    while !json.eat(b']') && (json.peek().is_some() || chunk.ends_file) {
        rows.row(&mut json)?;
        if !json.more(b']')? {
            break;
        }
    }
    Ok(())
}

/// Files that were joined with `cat` have a byte-order mark where each began.
fn is_between_rows(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

fn sequence(file: &File, one_line: bool) -> Result<Results> {
    let cut = if one_line { cuts::lines } else { cuts::objects };
    let mut chunks = Chunks::open(file.path, b'\n')?;
    finish(Table::gather(
        file,
        &mut chunks.rows(cut),
        |chunk, table| {
            let text = chunk.text();
            let mut json = Scanner::new(file, &text, chunk.first_line);
            let mut rows = RowReader::new(table);
            while json.peek().is_some() {
                if !json.eat_text("\u{feff}") {
                    json.one_line = one_line;
                    rows.row(&mut json)?;
                    json.one_line = false;
                }
            }
            Ok(())
        },
    )?)
}

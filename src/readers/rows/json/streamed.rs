//! Rows that are parsed on every core, and never held as text.

use anyhow::Result;

use super::cuts;
use super::row::RowReader;
use super::scanner::Scanner;
use crate::io::chunks::{Chunk, Chunks, Cut};
use crate::readers::rows::file::File;
use crate::readers::rows::table::Table;

/// The rows of the list that opens after `start` bytes, and all that follows the list.
pub fn list<'a>(file: &'a File, start: usize) -> Result<(Table<'a>, Chunk)> {
    let mut chunks = Chunks::open(file.path, b'\n')?;
    let mut chunk = Chunk::default();
    chunks.take(&mut chunk, |bytes| {
        if bytes.len() < start {
            Cut::NeedsMore
        } else {
            Cut::Last(start)
        }
    })?;
    let table = Table::gather(file, &mut chunks.rows(cuts::list), in_list)?;
    chunks.take(&mut chunk, cuts::remainder)?;
    Ok((table, chunk))
}

/// A chunk from inside a list: rows with a comma after each, up to the closing bracket.
fn in_list(chunk: &Chunk, table: &mut Table) -> Result<()> {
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

/// Rows that follow one another, each on `one_line` or on several.
pub fn sequence<'a>(file: &'a File, one_line: bool) -> Result<Table<'a>> {
    let cut = if one_line { cuts::lines } else { cuts::objects };
    let mut chunks = Chunks::open(file.path, b'\n')?;
    Table::gather(file, &mut chunks.rows(cut), |chunk, table| {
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
    })
}

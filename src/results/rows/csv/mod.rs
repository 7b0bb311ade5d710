//! CSV and its relatives with semicolons, tabs or bars.

mod dialect;

use anyhow::{Result, bail};
use csv::StringRecord;

use self::dialect::{Dialect, filled};
use super::File;
use super::cell::Cell;
use super::chunks::{Chunk, Chunks, Cut};
use super::finish::finish;
use super::names::{Content, Role};
use super::parallel::gather;
use super::table::{ADD_IDS, Table};
use super::texts::listed;
use crate::results::{Results, source};

pub fn has_header(head: &str) -> bool {
    Dialect::of(head).is_some()
}

pub fn read(file: &File, head: &str) -> Result<Results> {
    let dialect = Dialect::of(head);
    let mut chunks = Chunks::open(file, dialect.as_ref().map_or(b'\n', |found| found.newline))?;
    let Some(dialect) = dialect else {
        if head.trim().is_empty() {
            bail!(source::empty(file.path));
        }
        let what = "this is not JSON, nor a table whose header has an `id` column and a score";
        bail!(file.at(1, what).fix(ADD_IDS));
    };
    chunks.take(&mut Chunk::default(), |bytes| {
        Cut::Last(dialect.body.min(bytes.len()))
    })?;
    let cut = |bytes: &[u8]| (dialect.last_record_end(bytes).0).map_or(Cut::NeedsMore, Cut::After);
    let roles: Vec<_> = (dialect.header.iter())
        .map(|name| Some(Role::of(name, file.reading)).filter(Role::is_kept))
        .collect();
    let parse = |chunk: &Chunk, table: &mut Table| rows(&dialect, &roles, chunk, table);
    finish(gather(file, &mut chunks.rows(cut), parse)?)
}

fn rows(dialect: &Dialect, roles: &[Option<Role>], chunk: &Chunk, table: &mut Table) -> Result<()> {
    let (file, text) = (table.file, chunk.text());
    let lines_in = |bytes: &[u8]| memchr::memchr_iter(dialect.newline, bytes).count();
    if chunk.ends_file
        && let (_, Some(quote)) = dialect.last_record_end(text.as_bytes())
    {
        let line = chunk.first_line + lines_in(&text.as_bytes()[..quote]);
        let what = "a quote opens here and never closes, so the file may be truncated";
        bail!(
            file.at(line, what)
                .fix("Write the file again, with a CSV library.")
        );
    }
    let fields: Vec<_> = (roles.iter().enumerate())
        .filter_map(|(column, role)| Some((column, table.field(role.clone()?))))
        .collect();
    let header = &dialect.header;
    let width = (0..header.len()).rfind(|&column| !header[column].trim().is_empty());
    let width = width.map_or(0, |last| last + 1);

    let mut reader = dialect::reader(&text, dialect.delimiter);
    let mut record = StringRecord::new();
    let (mut line, mut counted, mut start) = (chunk.first_line, 0, 0);
    while reader.read_record(&mut record)? {
        let breaks = text[start..]
            .bytes()
            .take_while(|byte| b"\r\n".contains(byte));
        start += breaks.count();
        line += lines_in(&text.as_bytes()[counted..start]);
        counted = start;
        start = reader.position().byte() as usize;
        if is_no_row(&record, header) {
            continue;
        }
        let beyond = (header.len()..record.len()).any(|column| !record[column].trim().is_empty());
        if record.len() < width || beyond {
            let unfinished =
                chunk.ends_file && start == text.len() && !text.ends_with(['\n', '\r']);
            if unfinished && !beyond {
                bail!(source::truncated(file.path, line));
            }
            let what = format!("the row has {} cells, and the header {width}", record.len());
            let fix =
                "Give each row a cell for each column, and quote any that holds the delimiter.";
            bail!(file.at(line, what).fix(fix));
        }
        table.start_row(line);
        for &(column, field) in &fields {
            set(table, field, &record[column])?;
        }
        table.end_row()?;
    }
    Ok(())
}

/// A blank row, a comment, or the header of a file that was joined on.
fn is_no_row(record: &StringRecord, header: &StringRecord) -> bool {
    let first = record[0].trim_start_matches('\u{feff}');
    match first.trim_start().as_bytes().first() {
        None if filled(record) == 0 => true,
        Some(b'#') if filled(record) == 1 => true,
        _ => first == &header[0] && record.iter().skip(1).eq(header.iter().skip(1)),
    }
}

fn set(table: &mut Table, field: usize, text: &str) -> Result<()> {
    if table.fields[field].role.content == Content::Reference
        && let Some(mut items) = listed(text)
    {
        items.resize(items.len().max(1), String::new());
        return (items.iter()).try_for_each(|item| table.set(field, Cell::Text(item)));
    }
    table.set(field, Cell::Text(text))
}

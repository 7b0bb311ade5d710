//! From a chunk of CSV to the rows of a table.

use anyhow::{Result, bail};
use csv::StringRecord;

use super::dialect::{self, Dialect, filled};
use crate::io::chunks::Chunk;
use crate::io::source;
use crate::model::among;
use crate::notice::Notice;
use crate::readers::rows::cell::Cell;
use crate::readers::rows::file::File;
use crate::readers::rows::role::{Content, Role};
use crate::readers::rows::table::Table;
use crate::readers::rows::texts::listed;

const TOTALS: &str = "total totals sum average avg mean overall";

pub struct Records<'a> {
    file: &'a File<'a>,
    dialect: &'a Dialect,
    /// The columns, by their place in a record.
    roles: Vec<(usize, Role)>,
    /// The header's cells, without unnamed ones at its end.
    width: usize,
}

impl<'a> Records<'a> {
    pub fn new(file: &'a File, dialect: &'a Dialect) -> Self {
        let header = &dialect.header;
        let roles = header.iter().map(|name| Role::of(name, file));
        let last = (0..header.len()).rfind(|&column| !header[column].trim().is_empty());
        Self {
            file,
            dialect,
            roles: roles.enumerate().collect(),
            width: last.map_or(0, |last| last + 1),
        }
    }

    pub fn read(&self, chunk: &Chunk, table: &mut Table) -> Result<()> {
        let text = chunk.text();
        let bytes = text.as_bytes();
        let lines_in = |bytes: &[u8]| memchr::memchr_iter(self.dialect.newline, bytes).count();
        if chunk.ends_file
            && let (_, Some(quote)) = self.dialect.last_record_end(bytes)
        {
            let line = chunk.first_line + lines_in(&bytes[..quote]);
            let what = "a quote opens here and never closes, so the file may be truncated";
            bail!((self.file.at(line, what)).fix("Write the file again, with a CSV library."));
        }
        let fields: Vec<_> = (self.roles.iter())
            .map(|(column, role)| (*column, table.field(role.clone())))
            .collect();
        let is_blank = |byte: &u8| byte.is_ascii_whitespace() || *byte == self.dialect.delimiter;
        let filled_bytes = bytes.len() - bytes.iter().rev().take_while(|b| is_blank(b)).count();

        let mut reader = dialect::reader(&text, self.dialect.delimiter);
        let mut record = StringRecord::new();
        let (mut line, mut start, mut end) = (chunk.first_line, 0, 0);
        while reader.read_record(&mut record)? {
            // The reader passes over blank lines without counting them into a record's position.
            let breaks = bytes[end..]
                .iter()
                .take_while(|byte| b"\r\n".contains(byte));
            let next_start = end + breaks.count();
            line += lines_in(&bytes[start..next_start]);
            (start, end) = (next_start, reader.position().byte() as usize);
            let last = chunk.ends_file && end >= filled_bytes;
            if self.is_no_row(&record) {
                continue;
            } else if last
                && self.is_total(&record)
                && (!table.lines.is_empty() || chunk.first_line > self.dialect.first_line)
            {
                let notice = self.file.at(line, "the last row is left out as a total");
                (table.warnings)
                    .push(notice.fix("Remove it, or give it another id if it is a case."));
                continue;
            }
            self.check_width(&record, line, last && !text.ends_with(['\n', '\r']))?;
            table.start_row(line);
            for &(column, field) in &fields {
                set(table, field, record.get(column).unwrap_or_default())?;
            }
            table.end_row()?;
        }
        Ok(())
    }

    /// A blank row, a comment, or the header of a file that was joined on.
    fn is_no_row(&self, record: &StringRecord) -> bool {
        let header = &self.dialect.header;
        let first = record[0].trim_start_matches('\u{feff}');
        match first.trim_start().as_bytes().first() {
            None if filled(record) == 0 => true,
            Some(b'#') if filled(record) == 1 => true,
            _ => first == &header[0] && record.iter().skip(1).eq(header.iter().skip(1)),
        }
    }

    /// A spreadsheet's label stands in the id column, or beside an empty one.
    fn is_total(&self, record: &StringRecord) -> bool {
        let ids = (self.roles.iter())
            .filter_map(|(column, role)| Some((role.id_rank.or(role.id_part)?, *column)));
        let id = ids.min().and_then(|(_, column)| record.get(column));
        let label = id
            .into_iter()
            .chain(record)
            .find(|cell| !cell.trim().is_empty());
        let label = label.unwrap_or_default().trim().to_lowercase();
        among(
            TOTALS,
            label.trim_start_matches("grand ").trim_end_matches(':'),
        )
    }

    fn check_width(&self, record: &StringRecord, line: usize, unended: bool) -> Result<(), Notice> {
        let (cells, width) = (record.len(), self.width);
        let mut beyond = self.dialect.header.len()..cells;
        if cells < width && unended {
            return Err(source::truncated(self.file.path, line));
        } else if cells < width || beyond.any(|column| !record[column].trim().is_empty()) {
            let what = format!("the row has {cells} cells, and the header {width}");
            let fix =
                "Give each row a cell for each column, and quote any that holds the delimiter.";
            return Err(self.file.at(line, what).fix(fix));
        }
        Ok(())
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

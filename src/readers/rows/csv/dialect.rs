//! Finding a table's delimiter and header in the start of its file.

use std::cmp::Reverse;

use csv::{Reader, ReaderBuilder, StringRecord};

use crate::readers::rows::names::id_rank;
use crate::readers::rows::number::{Spelt, spelt};

/// The records in which a header is looked for, and against which it is measured.
const SAMPLE: usize = 100;

pub struct Dialect {
    pub delimiter: u8,
    pub newline: u8,
    pub header: StringRecord,
    /// Where the rows begin, in bytes.
    pub body: usize,
}

pub fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true);
    builder.from_reader(text.as_bytes())
}

impl Dialect {
    /// `None` when no line names an id column.
    pub fn of(head: &str) -> Option<Self> {
        let delimiters = b",;\t|"
            .iter()
            .filter(|mark| head.as_bytes().contains(mark));
        let found = delimiters.filter_map(|&delimiter| Self::with(head, delimiter));
        let best =
            found.min_by_key(|(dialect, fitting)| Reverse((*fitting, filled(&dialect.header))));
        best.map(|(dialect, _)| dialect)
    }

    /// The header is the first record that names an id column and is about as full as the rows:
    /// a title such as `Name,nightly run` above it is not. It comes with how many rows fit it.
    fn with(head: &str, delimiter: u8) -> Option<(Self, usize)> {
        let records = sample(head, delimiter);
        let mut widths: Vec<_> = records.iter().map(|(record, _)| filled(record)).collect();
        widths.sort_unstable();
        let usual = *widths.get(widths.len() / 2)?;
        let mut candidates = (0..records.len()).filter(|&place| {
            let mut names = records[place].0.iter();
            // A row such as `test,0.75` is no header, though `test` may name an id column.
            let is_row = place > 0
                && names
                    .clone()
                    .any(|name| matches!(spelt(name), Spelt::Number(..)));
            !is_row && names.any(|name| id_rank(name).is_some())
        });
        let first = candidates.clone().next()?;
        // A first column of row numbers has no name.
        let width = |record: &StringRecord| filled(record) + usize::from(record[0].is_empty());
        let place = (candidates.find(|&place| width(&records[place].0) >= usual)).unwrap_or(first);
        let ((header, body), rows) = records[place..].split_first()?;
        let has_line_feeds = head[..*body].contains('\n') || head[*body..].starts_with('\n');
        let dialect = Self {
            delimiter,
            newline: if has_line_feeds { b'\n' } else { b'\r' },
            header: header.clone(),
            body: *body,
        };
        let fitting = rows.iter().filter(|(row, _)| row.len() == header.len());
        Some((dialect, fitting.count()))
    }

    /// Where the last whole record ends, and where a quoted cell opens that never closes.
    pub fn last_record_end(&self, bytes: &[u8]) -> (Option<usize>, Option<usize>) {
        let (mut end, mut at) = (None, 0);
        loop {
            let quote = memchr::memchr(b'"', &bytes[at..]).map(|more| at + more);
            let unquoted = &bytes[at..quote.unwrap_or(bytes.len())];
            end = memchr::memrchr(self.newline, unquoted).map_or(end, |more| Some(at + more + 1));
            let Some(quote) = quote else {
                return (end, None);
            };
            at = quote + 1;
            // A quote anywhere but at the start of a cell is an ordinary character.
            if quote == 0 || [self.delimiter, b'\n', b'\r'].contains(&bytes[quote - 1]) {
                match closing_quote(bytes, at) {
                    Some(close) => at = close + 1,
                    None => return (end, Some(quote)),
                }
            }
        }
    }
}

/// The first records of several cells, each with where it ends.
fn sample(head: &str, delimiter: u8) -> Vec<(StringRecord, usize)> {
    let mut reader = reader(head, delimiter);
    let (mut records, mut record) = (Vec::new(), StringRecord::new());
    while records.len() < SAMPLE && reader.read_record(&mut record).unwrap_or(false) {
        if filled(&record) > 1 {
            records.push((record.clone(), reader.position().byte() as usize));
        }
    }
    records
}

fn closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

pub fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !cell.trim().is_empty()).count()
}

//! Finding a table's delimiter and header in the start of its file.

use std::cmp::Reverse;

use csv::{Reader, ReaderBuilder, StringRecord};

use crate::results::rows::names::id_rank;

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
        found.min_by_key(|dialect| (Reverse(filled(&dialect.header)), dialect.body))
    }

    /// The header is the first record that names an id column and is about as full as the rows:
    /// a title such as `Name,nightly run` above it is not.
    fn with(head: &str, delimiter: u8) -> Option<Self> {
        let mut reader = reader(head, delimiter);
        let mut records = Vec::new();
        let mut record = StringRecord::new();
        while records.len() < SAMPLE && reader.read_record(&mut record).unwrap_or(false) {
            if filled(&record) > 1 {
                records.push((record.clone(), reader.position().byte() as usize));
            }
        }
        let mut widths: Vec<_> = records.iter().map(|(record, _)| filled(record)).collect();
        widths.sort_unstable();
        let usual = *widths.get(widths.len() / 2)?;
        let has_id = |record: &StringRecord| record.iter().any(|name| id_rank(name).is_some());
        // A first column of row numbers has no name.
        let width = |record: &StringRecord| filled(record) + usize::from(record[0].is_empty());
        let mut candidates = records.iter().filter(|(record, _)| has_id(record));
        let first = candidates.clone().next()?;
        let (header, body) =
            (candidates.find(|(record, _)| width(record) >= usual)).unwrap_or(first);
        Some(Self {
            delimiter,
            newline: if head[..*body].contains('\n') || head[*body..].starts_with('\n') {
                b'\n'
            } else {
                b'\r'
            },
            header: header.clone(),
            body: *body,
        })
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

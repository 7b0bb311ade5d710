//! Finding a table's delimiter and header in the start of its file.

use std::cmp::Reverse;

use csv::{Reader, ReaderBuilder, StringRecord};

use crate::metric::columns::id_rank;
use crate::metric::is_a_score;
use crate::model::same_name;
use crate::readers::rows::number::{Spelt, spelt};

/// The records in which a header is looked for, and against which it is measured.
const SAMPLE: usize = 100;

pub struct Dialect {
    pub delimiter: u8,
    pub newline: u8,
    pub header: StringRecord,
    /// Where the rows begin, in bytes.
    pub body: usize,
    /// The line on which they begin.
    pub first_line: usize,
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
    pub fn with_id(head: &str, id: &[String]) -> Option<Self> {
        let is_id = |name: &str| match id {
            [] => id_rank(name).is_some(),
            _ => id.iter().any(|id| same_name(id, name)),
        };
        Self::best(head, &|names| names.iter().any(is_id))
    }

    /// For a table with no id column. `None` when no line of names stands above a number.
    pub fn without_id(head: &str) -> Option<Self> {
        let has_name = |names: &StringRecord| {
            names
                .iter()
                .any(|name| !is_number(name) && !name.is_empty())
                || names[0].is_empty()
        };
        let found = Self::best(head, &has_name).or_else(|| Self::one_column(head))?;
        let rows = sample(&head[found.body..], found.delimiter, 1);
        let is_table = rows
            .first()
            .is_some_and(|(row, _)| row.len() >= filled(&found.header));
        let is_a_pair = matches!(Vec::from_iter(&found.header)[..], [name, value] if is_a_score(name) && is_number(value));
        if is_a_pair && head[..found.body].trim().lines().count() == 1 {
            // Lines such as `accuracy,0.9`, with no header above them.
            return Some(Self {
                header: vec!["metric", "value"].into(),
                body: 0,
                first_line: 1,
                ..found
            });
        }
        is_table.then_some(found)
    }

    fn one_column(head: &str) -> Option<Self> {
        let [(header, body), (row, _)] = &sample(head, b',', 1)[..] else {
            return None;
        };
        (header.len() == 1 && is_number(&row[0])).then(|| Self::new(head, b',', header, *body))
    }

    fn new(head: &str, delimiter: u8, header: &StringRecord, body: usize) -> Self {
        let has_line_feeds = head[..body].contains('\n') || head[body..].starts_with('\n');
        let newline = if has_line_feeds { b'\n' } else { b'\r' };
        let first_line = 1 + memchr::memchr_iter(newline, &head.as_bytes()[..body]).count();
        Self {
            delimiter,
            newline,
            header: header.clone(),
            body,
            first_line,
        }
    }

    fn best(head: &str, is_header: &dyn Fn(&StringRecord) -> bool) -> Option<Self> {
        let delimiters = b",;\t|"
            .iter()
            .filter(|mark| head.as_bytes().contains(mark));
        let found = delimiters.filter_map(|&delimiter| Self::with(head, delimiter, is_header));
        let best =
            found.min_by_key(|(dialect, fitting)| Reverse((*fitting, filled(&dialect.header))));
        best.map(|(dialect, _)| dialect)
    }

    /// The header is the first record that may be one and is about as full as the rows:
    /// a title such as `Name,nightly run` above it is not. It comes with how many rows fit it.
    fn with(
        head: &str,
        delimiter: u8,
        is_header: &dyn Fn(&StringRecord) -> bool,
    ) -> Option<(Self, usize)> {
        let records = sample(head, delimiter, 2);
        let mut widths: Vec<_> = records.iter().map(|(record, _)| filled(record)).collect();
        widths.sort_unstable();
        let usual = *widths.get(widths.len() / 2)?;
        let mut candidates = (0..records.len()).filter(|&place| {
            let names = &records[place].0;
            // A row such as `test,0.75` is no header, though `test` may name an id column.
            let is_row = place > 0 && names.iter().any(is_number);
            !is_row && is_header(names)
        });
        let first = candidates.clone().next()?;
        // A first column of row numbers has no name.
        let width = |record: &StringRecord| filled(record) + usize::from(record[0].is_empty());
        let place = (candidates.find(|&place| width(&records[place].0) >= usual)).unwrap_or(first);
        let ((header, body), rows) = records[place..].split_first()?;
        let dialect = Self::new(head, delimiter, header, *body);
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

fn is_number(cell: &str) -> bool {
    matches!(spelt(cell), Spelt::Number(..) | Spelt::Measure(..))
}

/// The first records of at least `cells` cells, each with where it ends.
fn sample(head: &str, delimiter: u8, cells: usize) -> Vec<(StringRecord, usize)> {
    let mut reader = reader(head, delimiter);
    let (mut records, mut record) = (Vec::new(), StringRecord::new());
    while records.len() < SAMPLE && reader.read_record(&mut record).unwrap_or(false) {
        // A header's first column may have no name.
        let unnamed = record.len() == 2 && filled(&record) == 1 && record[0].is_empty();
        if filled(&record) >= cells || unnamed {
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

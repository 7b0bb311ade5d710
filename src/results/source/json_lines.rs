//! A JSON Lines file of a fixed shape, parsed on every core and handed over in its own order.

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use serde::de::DeserializeOwned;

use super::bare_words::Quoted;
use super::json::explain;
use super::{open_text, too_long, unreadable};
use crate::notice::Notice;
use crate::results::limits;

const BATCH_BYTES: usize = 512 << 10;

/// Rows with their line numbers. A failure to read on is the last of them.
type Batch<T> = Vec<Result<(T, usize), Notice>>;

/// Each row with its line number, spelt as in [`super::json`].
pub fn json_lines<T: DeserializeOwned + Send>(
    path: &Path,
    mut each: impl FnMut(T, usize) -> Result<()>,
) -> Result<()> {
    let mut lines = Lines {
        path,
        text: open_text(path)?,
        bytes: Vec::new(),
        line: 0,
        ended: false,
    };
    let mut hand_over = |batch: Batch<T>| {
        (batch.into_iter()).try_for_each(|row| row.map(|(row, line)| each(row, line))?)
    };
    let mut batch = lines.batch();
    while !lines.ended {
        let ready = std::mem::take(&mut batch);
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| batch = lines.batch());
            hand_over(ready)
        })?;
    }
    hand_over(batch)
}

struct Lines<'a> {
    path: &'a Path,
    text: Box<dyn BufRead + Send>,
    bytes: Vec<u8>,
    line: usize,
    ended: bool,
}

impl Lines<'_> {
    fn batch<T: DeserializeOwned + Send>(&mut self) -> Batch<T> {
        let mut rows = Vec::new();
        let failure = self.read(&mut rows).err();
        self.ended |= failure.is_some();
        let (path, bytes) = (self.path, &self.bytes);
        let parsed = rows.into_par_iter().filter_map(|(span, line)| {
            let row = parse(&bytes[span])?;
            Some(
                row.map(|row| (row, line))
                    .map_err(|error| explain(path, line, error)),
            )
        });
        let mut batch: Batch<T> = parsed.collect();
        batch.extend(failure.map(Err));
        batch
    }

    fn read(&mut self, rows: &mut Vec<(Range<usize>, usize)>) -> Result<(), Notice> {
        self.bytes.clear();
        while self.bytes.len() < BATCH_BYTES && !self.ended {
            self.line += 1;
            let start = self.bytes.len();
            let mut bounded = self.text.by_ref().take(limits::ROW_BYTES as u64 + 1);
            match bounded.read_until(b'\n', &mut self.bytes) {
                Ok(0) => self.ended = true,
                Ok(count) if count > limits::ROW_BYTES => {
                    return Err(too_long(self.path, self.line));
                }
                Ok(count) => rows.push((start..start + count, self.line)),
                Err(error) => return Err(unreadable(self.path, &error)),
            }
        }
        Ok(())
    }
}

/// Nothing for a blank line.
fn parse<T: DeserializeOwned>(line: &[u8]) -> Option<serde_json::Result<T>> {
    let row = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let row = Some(row.trim_ascii()).filter(|row| !row.is_empty())?;
    let with_bare_words = |_| serde_json::from_reader(BufReader::new(Quoted::new(row)));
    Some(serde_json::from_slice(row).or_else(with_bare_words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_of_many_batches_come_in_order_up_to_the_first_damaged_one() {
        let row = |line: usize| match line {
            2500 | 2900 => "[oops]\n".to_owned(),
            _ if line.is_multiple_of(7) => "\n".to_owned(),
            _ => format!("[{line}, \"{}\"]\n", "x".repeat(1000)),
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, (1..3000).map(row).collect::<String>()).unwrap();
        let mut seen = Vec::new();
        let read = json_lines(file.path(), |(written, _): (usize, String), line| {
            assert_eq!(written, line);
            seen.push(line);
            Ok(())
        });
        assert!(
            read.unwrap_err()
                .to_string()
                .contains(":2500: not valid JSON")
        );
        assert!(seen.into_iter().eq((1..2500).filter(|line| line % 7 > 0)));
    }
}

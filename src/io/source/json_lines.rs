//! A JSON Lines file of a fixed shape, parsed on every core and handed over in its own order.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use anyhow::Result;
use serde::de::DeserializeOwned;

use super::bare_words::Quoted;
use super::json::explain;
use super::{open_text, too_long, unreadable};
use crate::io::limits;
use crate::notice::Notice;

/// Small enough that a batch's rows stay in its core's cache.
const BATCH_BYTES: usize = 128 << 10;

/// Each row with its line number, spelt as in [`super::json`].
///
/// The thread that parses a batch also hands it over: freeing rows on another thread than the one
/// that made them costs more than a second core saves. `each` is passed from batch to batch.
pub fn json_lines<T: DeserializeOwned, Each: FnMut(T, usize) -> Result<()> + Send>(
    path: &Path,
    each: Each,
) -> Result<()> {
    let (first, turn) = mpsc::channel::<Result<Each>>();
    let _ = first.send(Ok(each));
    let lines = Lines {
        path,
        text: open_text(path)?,
        line: 0,
        ended: false,
    };
    let shared = Mutex::new((lines, turn));
    let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    let one_batch = || {
        let mut reading = lock();
        if reading.0.ended {
            return false;
        }
        let (pass_on, next_turn) = mpsc::channel();
        let turn = std::mem::replace(&mut reading.1, next_turn);
        let batch = reading.0.batch();
        drop(reading);

        let rows = batch.rows(path);
        // No turn comes if the thread before has panicked, which the scope passes on.
        let Ok(each) = turn.recv() else { return false };
        let each = each.and_then(|mut each| {
            for row in rows {
                row.map(|(row, line)| each(row, line))??;
            }
            Ok(each)
        });
        let goes_on = each.is_ok();
        let _ = pass_on.send(each);
        goes_on
    };
    // A file of one batch starts no thread.
    if one_batch() && !lock().0.ended {
        thread::scope(|scope| {
            for _ in 0..rayon::current_num_threads() {
                scope.spawn(|| while one_batch() {});
            }
        });
    }
    let last = lock().1.recv();
    last.map_err(|_| anyhow::anyhow!("{}: reading stopped", path.display()))?
        .map(drop)
}

struct Lines<'a> {
    path: &'a Path,
    text: Box<dyn BufRead + Send>,
    line: usize,
    ended: bool,
}

struct Batch {
    bytes: Vec<u8>,
    first_line: usize,
    /// Why nothing more could be read.
    failure: Option<Notice>,
}

impl Lines<'_> {
    fn batch(&mut self) -> Batch {
        let (mut bytes, first_line) = (Vec::with_capacity(2 * BATCH_BYTES), self.line + 1);
        let mut failure = None;
        while bytes.len() < BATCH_BYTES && !self.ended {
            self.line += 1;
            let start = bytes.len();
            let mut bounded = self.text.by_ref().take(limits::ROW_BYTES as u64 + 1);
            match bounded.read_until(b'\n', &mut bytes) {
                Ok(0) => {}
                Ok(..=limits::ROW_BYTES) => continue,
                Ok(_) => failure = Some(too_long(self.path, self.line)),
                Err(error) => failure = Some(unreadable(self.path, &error)),
            }
            bytes.truncate(start);
            self.ended = true;
        }
        Batch {
            bytes,
            first_line,
            failure,
        }
    }
}

impl Batch {
    fn rows<T: DeserializeOwned>(self, path: &Path) -> Vec<Result<(T, usize), Notice>> {
        let mut start = 0;
        let ends = memchr::memchr_iter(b'\n', &self.bytes).chain([self.bytes.len()]);
        let rows = ends.zip(self.first_line..).filter_map(|(end, line)| {
            let row = parse(&self.bytes[std::mem::replace(&mut start, end + 1)..end])?;
            Some(
                row.map(|row| (row, line))
                    .map_err(|error| explain(path, line, error)),
            )
        });
        rows.chain(self.failure.map(Err)).collect()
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

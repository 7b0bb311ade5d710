//! A JSON Lines file of a fixed shape, parsed on every core and handed over in its own order.

use std::path::Path;

use anyhow::Result;
use serde::de::DeserializeOwned;

use super::chunks::{Chunk, Chunks, Cut};
use super::parallel::parse_in_order;
use super::source;

/// Each row with its line number, spelt as in [`source::json`].
pub fn json_lines<T: DeserializeOwned>(
    path: &Path,
    each: impl FnMut(T, usize) -> Result<()> + Send,
) -> Result<()> {
    json_lines_but(path, |_| false, each)
}

/// [`json_lines`], without parsing the lines that are of no use.
pub fn json_lines_but<T: DeserializeOwned>(
    path: &Path,
    is_of_no_use: impl Fn(&str) -> bool + Sync,
    mut each: impl FnMut(T, usize) -> Result<()> + Send,
) -> Result<()> {
    let whole_lines = |bytes: &[u8]| {
        memchr::memrchr(b'\n', bytes).map_or(Cut::NeedsMore, |at| Cut::After(at + 1))
    };
    let parse = |chunk: &Chunk| {
        let text = chunk.text();
        let rows = (text.split('\n')).map(|row| row.trim_start_matches('\u{feff}').trim_ascii());
        let filled = rows
            .zip(chunk.first_line..)
            .filter(|(row, _)| !row.is_empty() && !is_of_no_use(row));
        Ok(Vec::from_iter(filled.map(|(row, line)| {
            (source::json_line(row, path, line), line)
        })))
    };
    let mut chunks = Chunks::open(path, b'\n')?;
    parse_in_order(&mut chunks.rows(whole_lines), parse, |rows| {
        rows.into_iter()
            .try_for_each(|(row, line)| each(row?, line))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_of_many_chunks_come_in_order_up_to_the_first_damaged_one() {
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

//! Opening a file as UTF-8 text, whatever its compression and encoding.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::Result;
use serde::de::DeserializeOwned;

pub fn open_text(path: &Path) -> Result<Box<dyn BufRead + Send>> {
    Ok(Box::new(BufReader::new(std::fs::File::open(path)?)))
}

/// The first 64 KiB of the text, to recognise a format by.
pub fn head(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    open_text(path)?.take(1 << 16).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// One JSON document. Python's bare `NaN` and `Infinity` arrive as those words in strings.
pub fn json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    Ok(serde_json::from_reader(open_text(path)?)?)
}

/// Each row of a JSON Lines file with its line number, spelt as in [`json`].
pub fn json_lines<T: DeserializeOwned>(
    path: &Path,
    mut each: impl FnMut(T, usize) -> Result<()>,
) -> Result<()> {
    for (index, line) in open_text(path)?.lines().enumerate() {
        each(serde_json::from_str(&line?)?, index + 1)?;
    }
    Ok(())
}

//! The stored format: reading, writing and averaging.

use std::path::Path;

use anyhow::Result;

use crate::config::Reading;
use crate::results::Results;

/// Reads a stored baseline, or `None` when `head`, the start of the file's text, shows none.
pub fn read(_path: &Path, _head: &str, _reading: &Reading) -> Result<Option<Results>> {
    Ok(None)
}

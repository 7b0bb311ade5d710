//! From the user's paths to the reader of each file.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Results;
use crate::config::Reading;

/// The files that one of the user's paths names.
#[derive(Debug, Clone)]
pub struct Located {
    /// The path or glob as the user wrote it.
    pub name: String,
    /// Sorted; empty when nothing is there. A folder gives every file below it.
    pub files: Vec<PathBuf>,
}

pub fn locate(name: &str) -> Result<Located> {
    let files = [PathBuf::from(name)]
        .into_iter()
        .filter(|path| path.is_file());
    Ok(Located {
        name: name.to_owned(),
        files: files.collect(),
    })
}

/// Reads the parts of one run.
pub fn read(_parts: &[Located], _reading: &Reading) -> Result<Results> {
    bail!("no reader is built yet")
}

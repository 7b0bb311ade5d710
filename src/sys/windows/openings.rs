//! Windows does not tell an ordinary process which files others open.

use std::path::{Path, PathBuf};

pub struct Openings;

impl Openings {
    pub fn of(_files: impl Iterator<Item = PathBuf>) -> Self {
        Self
    }

    pub fn take(&self) -> Option<&Path> {
        None
    }
}

//! Putting the head's first results back. A later step must not find a recheck's few cases, or
//! the base's figures, in their place.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use tempfile::TempDir;

use super::proposal::copy;
use crate::{log, readers};

pub struct FirstResults {
    /// Each file of the first run, and its copy.
    copies: Vec<(PathBuf, PathBuf)>,
    existing: HashSet<PathBuf>,
    later: Vec<PathBuf>,
    _folder: TempDir,
}

impl FirstResults {
    pub fn keep(files: &[PathBuf], names: &[String]) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("gpu-ci-").tempdir()?;
        let mut copies = Vec::new();
        for (place, file) in files.iter().enumerate() {
            let kept = folder.path().join(place.to_string());
            copy(file, &kept)?;
            copies.push((file.clone(), kept));
        }
        let existing = names.iter().flat_map(|name| readers::locate(name));
        let existing = existing.flat_map(|part| part.files).collect();
        Ok(Self {
            copies,
            existing,
            later: Vec::new(),
            _folder: folder,
        })
    }

    pub fn note_later(&mut self, files: Vec<PathBuf>) {
        let new = files
            .into_iter()
            .filter(|file| !self.existing.contains(file));
        self.later.extend(new);
    }
}

impl Drop for FirstResults {
    fn drop(&mut self) {
        for file in &self.later {
            let _ = fs::remove_file(file);
        }
        for (file, kept) in &self.copies {
            if let Err(error) = copy(kept, file) {
                log::warning(&error.into());
            }
        }
    }
}

//! Telling the results that an eval wrote from those that were already there.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, bail};

use crate::log;
use crate::notice::{Notice, counted};
use crate::readers::{Age, Located, locate};
use crate::sys;

/// Changes whenever a file is written or replaced, but not when only its owner or mode does.
#[derive(PartialEq)]
pub struct Stamp {
    identity: (u64, u64),
    size: u64,
    modified: SystemTime,
}

pub fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    Some(Stamp {
        identity: sys::files::identity(path).ok()?,
        size: metadata.len(),
        modified: metadata.modified().ok()?,
    })
}

pub struct Watch {
    names: Vec<String>,
    existing: RefCell<HashMap<PathBuf, Option<Stamp>>>,
    noted: Cell<Option<SystemTime>>,
}

impl Watch {
    pub fn new(names: Vec<String>) -> Self {
        let (existing, noted) = Default::default();
        Self {
            names,
            existing,
            noted,
        }
    }

    pub fn note_existing(&self) {
        self.noted.set(Some(SystemTime::now()));
        // A path that cannot be listed is reported when the results are read.
        let files = self
            .names
            .iter()
            .flat_map(|name| locate(name))
            .flat_map(|part| part.files);
        self.existing
            .replace(files.map(|file| (file.clone(), stamp(&file))).collect());
    }

    /// The files written since [`Self::note_existing`]. Each path must name at least one.
    pub fn written(&self) -> Result<Vec<Located>> {
        let parts = self.names.iter().map(|name| locate(name));
        let mut parts = parts.collect::<Result<Vec<_>>>()?;
        for Located { name, files, age } in &mut parts {
            let found = files.len();
            files.retain(|file| self.existing.borrow().get(file) != Some(&stamp(file)));
            let was_there = |file| self.existing.borrow().contains_key(file);
            *age = match files.iter().any(was_there) {
                true => self.noted.get().map_or(Age::Unknown, Age::Older),
                false => Age::New,
            };
            let stale = found - files.len();
            if files.is_empty() {
                let absent = Notice::new(format!("{name}: the eval did not write it"))
                    .fix("Make `results` name the path that the eval writes.");
                bail!(match stale {
                    0 => absent,
                    _ => absent.cause(
                        "What is there is stale: it is older than this run, so it was not judged."
                    ),
                });
            } else if stale > 0 {
                log::progress(&format!(
                    "{name}: passed over {} from before this run",
                    counted(stale, "file")
                ));
            }
        }
        Ok(parts)
    }
}

//! A process's log in `--out`. It is written as the output comes, so it survives a killed job.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

use crate::log;
use crate::notice::Notice;

#[derive(Clone)]
pub struct Log(Arc<Shared>);

struct Shared {
    path: PathBuf,
    file: File,
    broken: AtomicBool,
}

impl Log {
    pub fn create(path: PathBuf) -> Result<Self> {
        let file = File::create(&path).map_err(|error| unwritable(&path, &error))?;
        let broken = AtomicBool::new(false);
        Ok(Self(Arc::new(Shared { path, file, broken })))
    }

    pub fn path(&self) -> std::path::Display<'_> {
        self.0.path.display()
    }

    /// A log that cannot be written costs a warning, not the run.
    pub fn append(&self, bytes: &[u8]) {
        if let Err(error) = (&self.0.file).write_all(bytes)
            && !self.0.broken.swap(true, Ordering::Relaxed)
        {
            log::warning(&unwritable(&self.0.path, &error));
        }
    }
}

fn unwritable(path: &Path, error: &std::io::Error) -> Notice {
    Notice::new(format!("{}: cannot write the log: {error}", path.display()))
        .fix("Give --out a writable folder on a disk that has room.")
}

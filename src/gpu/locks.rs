//! File locks that every user of a host can take. The kernel releases one on any exit, and no
//! child inherits it by chance, because Rust opens files close-on-exec.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::sys::locks::{default_folder, open};

pub const FOLDER_VARIABLE: &str = "GPU_CI_LOCK_DIR";

/// Held until dropped.
pub type Lock = File;

pub fn folder() -> PathBuf {
    let chosen = std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty());
    chosen.map_or_else(default_folder, PathBuf::from)
}

/// `None` when someone else holds it. The files stay: removing one would let two jobs lock two
/// files of one name.
pub fn try_lock(folder: &Path, name: &str) -> io::Result<Option<Lock>> {
    let file = open(folder, name).or_else(|_| {
        // Another job may be between creating the file or its folder and opening it to all.
        std::thread::sleep(Duration::from_millis(200));
        open(folder, name)
    })?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

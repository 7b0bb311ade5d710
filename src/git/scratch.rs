//! A temporary folder that the next run clears if this one is killed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use crate::notice::Notice;

const PREFIX: &str = "gpu-ci-trees-";
/// Locked for as long as the folder's owner lives.
const LOCK: &str = "in-use";

pub struct Scratch {
    pub path: PathBuf,
    _lock: File,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        // A runner's own temporary folder is on the workspace's disk, which has room for a tree.
        let runners = std::env::var_os("RUNNER_TEMP").map(PathBuf::from);
        let parent = (runners.filter(|folder| folder.is_dir())).unwrap_or_else(std::env::temp_dir);
        clear_abandoned(&parent);
        Self::create(&parent).map_err(|error| {
            let parent = parent.display();
            Notice::new(format!("{parent}: cannot make a temporary folder: {error}"))
                .fix("Set TMPDIR to a writable folder on a disk that has room.")
                .into()
        })
    }

    fn create(parent: &Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        // It gets its name once it is locked, or another run could find it abandoned.
        let draft = folder.path().join("new");
        let lock = File::create(&draft)?;
        lock.lock()?;
        fs::rename(draft, folder.path().join(LOCK))?;
        let path = folder.keep().canonicalize()?;
        Ok(Self { path, _lock: lock })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        clear(&self.path);
    }
}

fn clear_abandoned(parent: &Path) {
    for entry in parent.read_dir().into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_dir());
        let lock = entry.path().join(LOCK);
        if is_ours
            && lock.is_file()
            && let Ok(lock) = File::open(lock)
            && lock.try_lock().is_ok()
        {
            clear(&entry.path());
        }
    }
}

/// The lock goes last, so that a clearing which is itself killed is taken up again.
fn clear(folder: &Path) {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name() != LOCK) {
        remove(&entry.path());
    }
    remove(folder);
}

/// Some build tools leave folders that cannot be written.
pub fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_ok() {
        return;
    }
    let walk = WalkDir::new(folder).follow_root_links(false);
    let entries = walk.into_iter().flatten();
    for entry in entries.filter(|entry| entry.file_type().is_dir()) {
        let owner_only = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let _ = fs::set_permissions(entry.path(), owner_only);
    }
    let _ = fs::remove_dir_all(folder);
}

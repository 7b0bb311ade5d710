//! File locks that every user of a host can take. The kernel releases one on any exit, and no
//! child inherits it by chance, because Rust opens files close-on-exec.

use std::fs::{self, File, OpenOptions, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub const FOLDER_VARIABLE: &str = "GPU_CI_LOCK_DIR";
/// Not under `TMPDIR`, which runners set for each job.
const DEFAULT_FOLDER: &str = "/tmp/gpu-ci-locks";

/// Held until dropped.
pub type Lock = File;

pub fn folder() -> PathBuf {
    let chosen = std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty());
    chosen.map_or_else(|| DEFAULT_FOLDER.into(), PathBuf::from)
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

fn open(folder: &Path, name: &str) -> io::Result<File> {
    if !folder.is_dir() {
        fs::create_dir_all(folder)?;
        fs::set_permissions(folder, Permissions::from_mode(0o1777))?;
    }
    let path = folder.join(name);
    let mut options = OpenOptions::new();
    // Anyone can write in the folder, so a link is not followed and a pipe is not waited for.
    (options.read(true)).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    // In a sticky folder, Linux refuses O_CREAT on another user's file unless it is exclusive.
    match options.clone().write(true).create_new(true).open(&path) {
        Ok(file) => file
            .set_permissions(Permissions::from_mode(0o666))
            .map(|()| file),
        // Only NFS needs a file to be writable to lock it.
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            (options.clone().write(true).open(&path)).or_else(|_| options.open(&path))
        }
        Err(error) => Err(error),
    }
}

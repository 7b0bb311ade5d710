//! Files that every user of a host can lock.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// Names an open lock to a child that must keep it.
pub type Shared = RawFd;

pub fn shared(lock: &File) -> Shared {
    lock.as_raw_fd()
}

/// Not under `TMPDIR`, which runners set for each job.
pub fn default_folder() -> PathBuf {
    "/tmp/gpu-ci-locks".into()
}

pub fn open(folder: &Path, name: &str) -> io::Result<File> {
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

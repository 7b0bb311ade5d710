//! Paths, names and replacing a file.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access, statvfs};
use walkdir::WalkDir;

/// A Python environment's folder of programs, and a glob for its folders of packages.
pub const PYTHON_PROGRAMS: &str = "bin";
pub const PYTHON_PACKAGES: &str = "lib/python3*/*-packages";

/// Absolute and with its links resolved, in a form that other programs take.
pub fn real(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    fs::canonicalize(path)
}

/// With `/` between its parts, as baselines, reports and GitHub have it on every system.
pub fn portable(path: impl AsRef<Path>) -> String {
    path.as_ref().display().to_string()
}

/// The same for a path that is still to be opened, and so must lose nothing.
pub fn with_slashes(path: PathBuf) -> PathBuf {
    path
}

/// A file's disk, and its number there.
pub fn identity(path: &Path) -> io::Result<(u64, u64)> {
    path.metadata().map(|about| (about.dev(), about.ino()))
}

/// Whether a file of this name is a device in every folder.
pub fn is_device_name(_name: &str) -> bool {
    false
}

/// Refuses a path at which the system would write something other than the file that it names.
pub fn check_name(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

/// Some build tools leave folders that cannot be written.
pub fn remove_folder(folder: &Path) {
    if fs::remove_dir_all(folder).is_ok() {
        return;
    }
    let walk = WalkDir::new(folder).follow_root_links(false);
    let entries = walk.into_iter().flatten();
    for entry in entries.filter(|entry| entry.file_type().is_dir()) {
        let _ = fs::set_permissions(entry.path(), Permissions::from_mode(0o700));
    }
    let _ = fs::remove_dir_all(folder);
}

/// Waits for its turn to read a file and replace it. The turn lasts until the result is dropped.
/// There is none to wait for where there is no file yet.
pub fn lock_for_update(path: &Path) -> io::Result<Option<File>> {
    while path.is_file() {
        // Only NFS needs a file to be writable to lock it.
        let writable = File::options().read(true).write(true).open(path);
        let file = writable.or_else(|_| File::open(path))?;
        file.lock()?;
        // Whoever had the turn before has put another file in this one's place.
        if file.metadata()?.ino() == path.metadata()?.ino() {
            return Ok(Some(file));
        }
    }
    Ok(None)
}

/// Data may be marked executable too, but has an extension.
pub fn is_executable(path: &Path) -> bool {
    path.extension().is_none() && (path.metadata()).is_ok_and(|about| about.mode() & 0o111 != 0)
}

pub fn is_writable(folder: &Path) -> bool {
    access(folder, Access::WRITE_OK).is_ok()
}

pub fn free_bytes(folder: &Path) -> Option<u64> {
    // A file system without a size, such as an unlimited tmpfs, has no blocks.
    let disk = statvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize))
}

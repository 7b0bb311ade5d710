//! Files that every user of a host can lock.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_OPEN_REPARSE_POINT, FILE_SHARE_READ, FILE_SHARE_WRITE,
};

use super::win32::folder_in;

/// No other process holds a lock for gpu-ci here.
#[derive(Clone, Copy)]
pub struct Shared;

pub fn shared(_lock: &File) -> Shared {
    Shared
}

/// Below ProgramData, every user may add a file and read everyone else's.
pub fn default_folder() -> PathBuf {
    let common = folder_in("ProgramData").unwrap_or_else(|| r"C:\ProgramData".into());
    common.join("gpu-ci-locks")
}

pub fn open(folder: &Path, name: &str) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let (path, mut options) = (folder.join(name), File::options());
    // It cannot be deleted while it is open, and a link is not followed.
    options
        .read(true)
        .share_mode(FILE_SHARE_READ | FILE_SHARE_WRITE);
    options.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT);
    // A lock needs only the right to read.
    match options.open(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            options.write(true).create_new(true).open(&path)
        }
        opened => opened,
    }
}

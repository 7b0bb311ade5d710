//! Paths, names and replacing a file.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf, Prefix};
use std::ptr::null_mut;
use std::thread;
use std::time::{Duration, Instant};

use walkdir::WalkDir;
use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_DELETE_ON_CLOSE, GetDiskFreeSpaceExW,
};

use super::win32::{succeeded, wide};

/// A Python environment's folder of programs, and a glob for its folders of packages.
pub const PYTHON_PROGRAMS: &str = "Scripts";
pub const PYTHON_PACKAGES: &str = "Lib/site-packages";

/// How long a virus scanner or an indexer may keep a file open.
const SCAN_LIMIT: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(20);

/// Without the `\\?\` that Windows puts first, which git, bash and Python do not all read.
pub fn real(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let path = match fs::canonicalize(&path) {
        Ok(resolved) => resolved,
        // Some drives, RAM disks among them, cannot give a file's final name.
        Err(_) if path.as_ref().exists() => std::path::absolute(path)?,
        Err(error) => return Err(error),
    };
    let (Some(Component::Prefix(prefix)), Some(text)) = (path.components().next(), path.to_str())
    else {
        return Ok(path);
    };
    Ok(match prefix.kind() {
        Prefix::VerbatimDisk(_) => text[r"\\?\".len()..].into(),
        Prefix::VerbatimUNC(..) => format!(r"\{}", &text[r"\\?\UNC".len()..]).into(),
        _ => path,
    })
}

pub fn portable(path: impl AsRef<Path>) -> String {
    let text = path.as_ref().to_string_lossy();
    match text.starts_with(r"\\?\") {
        true => text.into_owned(),
        false => text.replace('\\', "/"),
    }
}

pub fn with_slashes(path: PathBuf) -> PathBuf {
    path.to_str().map(portable).map_or(path, PathBuf::from)
}

pub fn identity(path: &Path) -> io::Result<(u64, u64)> {
    // With no access asked for, it opens a folder, or a file that another process keeps to itself.
    let mut options = File::options();
    options
        .access_mode(0)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    let about = winapi_util::file::information(options.open(path)?)?;
    Ok((about.volume_serial_number(), about.file_index()))
}

pub fn is_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name);
    let stem = stem.trim_end().to_uppercase();
    let number = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL"].contains(&stem.as_str())
        || number.is_some_and(|it| it.chars().count() == 1 && it.chars().all(char::is_numeric))
}

/// Windows would write `ab:c` to a hidden stream of `ab`, and `con.json` to the console.
pub fn check_name(path: &Path) -> io::Result<()> {
    for part in path.components() {
        let Component::Normal(name) = part else {
            continue;
        };
        let name = name.to_string_lossy();
        let is_forbidden = |c: char| c < ' ' || "<>:\"|?*".contains(c);
        if name.contains(is_forbidden) || name.ends_with(['.', ' ']) || is_device_name(&name) {
            let reason = format!("Windows allows no file or folder to be called \"{name}\"");
            return Err(io::Error::new(io::ErrorKind::InvalidFilename, reason));
        }
    }
    Ok(())
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    patiently(|| fs::rename(from, to))
}

pub fn remove_folder(folder: &Path) {
    if fs::remove_dir_all(folder).is_ok() {
        return;
    }
    // git's objects are read-only, which not every version of Windows overlooks.
    let walk = WalkDir::new(folder).follow_root_links(false);
    for entry in walk
        .into_iter()
        .flatten()
        .filter(|it| it.file_type().is_file())
    {
        if let Ok(mut permissions) = fs::metadata(entry.path()).map(|about| about.permissions()) {
            #[allow(clippy::permissions_set_readonly_false)]
            permissions.set_readonly(false);
            let _ = fs::set_permissions(entry.path(), permissions);
        }
    }
    let _ = patiently(|| fs::remove_dir_all(folder));
}

/// A lock on the file itself would keep its holder from reading it, so the turn is a file beside
/// it, which only one process can have open and which Windows deletes when that one ends.
pub fn lock_for_update(path: &Path) -> io::Result<Option<File>> {
    if !path.is_file() {
        return Ok(None);
    }
    let mut turn = real(path)?.into_os_string();
    turn.push(".gpu-ci-turn");
    let mut options = File::options();
    options.write(true).create(true).share_mode(0);
    options.custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    loop {
        match patiently(|| options.open(&turn)) {
            Err(error) if is(&error, ERROR_SHARING_VIOLATION) => {}
            opened => return opened.map(Some),
        }
    }
}

/// Tries again for as long as another program may only be looking at the file.
fn patiently<T>(attempt: impl Fn() -> io::Result<T>) -> io::Result<T> {
    let busy = [
        ERROR_ACCESS_DENIED,
        ERROR_SHARING_VIOLATION,
        ERROR_LOCK_VIOLATION,
    ];
    let begun = Instant::now();
    loop {
        match attempt() {
            Err(error)
                if busy.iter().any(|code| is(&error, *code)) && begun.elapsed() < SCAN_LIMIT =>
            {
                thread::sleep(POLL);
            }
            outcome => return outcome,
        }
    }
}

fn is(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code as i32)
}

pub fn is_executable(path: &Path) -> bool {
    let Some(ending) = path.extension() else {
        let mut start = [0; 2];
        let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
        return read.is_ok() && start == *b"#!";
    };
    ["exe", "dll", "pyd", "bat", "cmd", "ps1"]
        .iter()
        .any(|known| ending.eq_ignore_ascii_case(known))
}

/// Only an attempt would tell.
pub fn is_writable(_folder: &Path) -> bool {
    true
}

pub fn free_bytes(folder: &Path) -> Option<u64> {
    let (folder, mut free) = (wide(std::path::absolute(folder).ok()?), 0);
    // SAFETY: the name ends in a zero, and one integer is written.
    let asked = unsafe { GetDiskFreeSpaceExW(folder.as_ptr(), &mut free, null_mut(), null_mut()) };
    succeeded(asked).ok().map(|()| free)
}

//! Git's bash where it is installed, and else PowerShell.

use std::env;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::files::portable;
use super::win32::{folder_in, system_folder};
use crate::sys::dialect::{BASH_OPTIONS, Dialect};

pub const PATH_SEPARATOR: &str = ";";

pub fn find() -> (PathBuf, Dialect) {
    match bash() {
        Some(bash) => (bash, Dialect::Posix),
        None => (powershell(), Dialect::PowerShell),
    }
}

fn on_path(program: &str) -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let places = env::split_paths(&path).map(|folder| folder.join(program));
    (places.filter(|place| place.is_absolute() && place.is_file())).collect()
}

/// The `bash.exe` in System32 starts WSL, which is another machine. Git's has MSYS2's library.
fn bash() -> Option<PathBuf> {
    let has_library = |bash: &PathBuf| {
        let places = ["msys-2.0.dll", r"..\usr\bin\msys-2.0.dll"];
        bash.is_file() && places.iter().any(|it| bash.with_file_name(it).is_file())
    };
    // Git's installer puts only its `cmd` folder on PATH.
    let of_git = |git: PathBuf| Some(git.parent()?.parent()?.join(r"bin\bash.exe"));
    let usual = folder_in("ProgramFiles").map(|folder| folder.join(r"Git\bin\bash.exe"));
    (on_path("bash.exe").into_iter())
        .chain(on_path("git.exe").into_iter().filter_map(of_git))
        .chain(usual)
        .find(has_library)
}

fn powershell() -> PathBuf {
    let built_in = || system_folder().join(r"WindowsPowerShell\v1.0\powershell.exe");
    on_path("pwsh.exe")
        .into_iter()
        .next()
        .unwrap_or_else(built_in)
}

pub fn add_script(command: &mut Command, dialect: Dialect, script: &Path) {
    match dialect {
        Dialect::Posix => {
            // Unquoted, MSYS2 would read an apostrophe in the path as a quote.
            let script = format!("\"{}\"", portable(script));
            command.args(BASH_OPTIONS).raw_arg(script)
        }
        Dialect::PowerShell => command
            .args(["-NoProfile", "-NonInteractive"])
            .args(["-ExecutionPolicy", "Bypass", "-File"])
            .arg(script),
    };
    // Into a pipe Python writes the system's code page, and raises on any character outside it.
    if env::var_os("PYTHONIOENCODING").is_none() {
        command.env("PYTHONIOENCODING", "utf-8");
    }
}

/// Git's bash makes a file called NUL, and PowerShell will not write to the device.
pub fn discard(scratch: &Path) -> PathBuf {
    scratch.join("discarded")
}

pub fn users_dialect() -> Dialect {
    // Git's bash sets it, in a terminal and in the action's steps.
    match env::var_os("MSYSTEM") {
        Some(_) => Dialect::Posix,
        None => Dialect::PowerShell,
    }
}

pub fn path_of(word: &str) -> PathBuf {
    // Git's bash calls D:\a by the name /d/a.
    match word.as_bytes() {
        [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => {
            format!("{}:{}", char::from(*drive), &word[2..]).into()
        }
        _ => word.into(),
    }
}

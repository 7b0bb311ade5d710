//! bash where it is installed, and else sh.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::sys::dialect::{BASH_OPTIONS, Dialect};

/// Between the folders of a variable such as PATH.
pub const PATH_SEPARATOR: &str = ":";

fn has_bash() -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join("bash").is_file())
}

/// The shell that runs a suite's commands.
pub fn find() -> (PathBuf, Dialect) {
    let program = if has_bash() { "bash" } else { "/bin/sh" };
    (program.into(), Dialect::Posix)
}

/// Makes that shell run a script, and stop at its first error.
pub fn add_script(command: &mut Command, _dialect: Dialect, script: &Path) {
    let options: &[&str] = if has_bash() { &BASH_OPTIONS } else { &["-e"] };
    command.args(options).arg(script);
}

/// A file that a script can append to with no effect.
pub fn discard(_scratch: &Path) -> PathBuf {
    "/dev/null".into()
}

/// Of the shell in which someone would paste a command that gpu-ci prints.
pub fn users_dialect() -> Dialect {
    Dialect::Posix
}

/// The path that a word of a command stands for.
pub fn path_of(word: &str) -> PathBuf {
    word.into()
}

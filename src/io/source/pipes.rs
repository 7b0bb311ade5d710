//! Pipes and standard input. A format is recognised from a file's start before the file is read,
//! and a pipe gives its bytes only once, so they are kept in a file that has no name.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::progress::Progress;
use crate::io::limits;
use crate::notice::Notice;

/// The path that stands for standard input.
pub const STANDARD_INPUT: &str = "-";

static KEPT: Mutex<Vec<(PathBuf, File)>> = Mutex::new(Vec::new());

pub fn is_a_pipe(path: &Path) -> bool {
    let is_standard_input = [STANDARD_INPUT, "/dev/stdin"]
        .iter()
        .any(|name| path == Path::new(name));
    is_standard_input || path.metadata().is_ok_and(|it| it.file_type().is_fifo())
}

/// Opens a file at its start, or all that a pipe gave.
pub fn open_file(path: &Path) -> io::Result<File> {
    if !is_a_pipe(path) {
        return File::open(path);
    }
    // Opened anew, since a copy of the descriptor would share its position.
    let reopen = |file: &File| File::open(format!("/proc/self/fd/{}", file.as_raw_fd()));
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, file)) = kept.iter().find(|(known, _)| known == path) {
        return reopen(file);
    }
    let file = drained(path)?;
    let opened = reopen(&file);
    kept.push((path.to_owned(), file));
    opened
}

fn drained(path: &Path) -> io::Result<File> {
    let refuse = |what: String| {
        Err(io::Error::other(
            Notice::new(what).fix("Name a file, or pipe one in."),
        ))
    };
    let mut pipe: Box<dyn Read> = match path.to_str() {
        Some(STANDARD_INPUT | "/dev/stdin") if io::stdin().is_terminal() => {
            return refuse("standard input is a terminal".into());
        }
        Some(STANDARD_INPUT | "/dev/stdin") => Box::new(io::stdin()),
        _ => Box::new(File::open(path)?),
    };
    let (mut file, mut bytes) = (tempfile::tempfile()?, 0);
    let mut progress = Progress::new(path, u64::MAX);
    while let count @ 1.. = io::copy(&mut pipe.by_ref().take(1 << 20), &mut file)? {
        progress.advance(0)?;
        bytes += count;
        if bytes > limits::PIPE_BYTES {
            return refuse(format!(
                "the pipe gives more than the limit of {} GiB",
                limits::PIPE_BYTES >> 30
            ));
        }
    }
    Ok(file)
}

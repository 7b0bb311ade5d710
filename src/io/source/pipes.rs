//! Pipes and standard input. A format is recognised from a file's start before the file is read,
//! and a pipe gives its bytes only once, so they are kept in a temporary file.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::progress::Progress;
use crate::io::limits;
use crate::notice::Notice;
use crate::sys::pipe::{self, Spool};

/// The path that stands for standard input.
pub const STANDARD_INPUT: &str = "-";

static KEPT: Mutex<Vec<(PathBuf, Spool)>> = Mutex::new(Vec::new());

pub fn is_a_pipe(path: &Path) -> bool {
    let is_standard_input = [STANDARD_INPUT, "/dev/stdin"]
        .iter()
        .any(|name| path == Path::new(name));
    is_standard_input || pipe::is_named(path)
}

/// Opens a file at its start, or all that a pipe gave.
pub fn open_file(path: &Path) -> io::Result<File> {
    if !is_a_pipe(path) {
        return File::open(path);
    }
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, spool)) = kept.iter().find(|(known, _)| known == path) {
        return spool.reopen();
    }
    let spool = drained(path)?;
    let opened = spool.reopen();
    kept.push((path.to_owned(), spool));
    opened
}

fn drained(path: &Path) -> io::Result<Spool> {
    let refuse = |what: String| {
        Err(io::Error::other(
            Notice::new(what).fix("Name a file, or pipe one in."),
        ))
    };
    let mut source: Box<dyn Read> = match path.to_str() {
        Some(STANDARD_INPUT | "/dev/stdin") if io::stdin().is_terminal() => {
            return refuse("standard input is a terminal".into());
        }
        Some(STANDARD_INPUT | "/dev/stdin") => Box::new(io::stdin()),
        _ => Box::new(File::open(path)?),
    };
    let (spool, mut bytes) = (Spool::new()?, 0);
    let mut progress = Progress::new(path, u64::MAX);
    while let count @ 1.. = io::copy(&mut source.by_ref().take(1 << 20), &mut spool.file())? {
        progress.advance(0)?;
        bytes += count;
        if bytes > limits::PIPE_BYTES {
            return refuse(format!(
                "the pipe gives more than the limit of {} GiB",
                limits::PIPE_BYTES >> 30
            ));
        }
    }
    Ok(spool)
}

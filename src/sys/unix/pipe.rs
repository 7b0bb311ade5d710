//! Pipes: reading one without blocking, and keeping what one gave.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// The most that one holds.
pub const CAPACITY: usize = 1 << 20;

pub fn new() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    // A wider pipe wakes its two ends less often. The system may refuse, which costs only speed.
    // SAFETY: it takes integers alone.
    unsafe {
        libc::fcntl(
            reader.as_raw_fd(),
            libc::F_SETPIPE_SZ,
            CAPACITY as libc::c_int,
        )
    };
    Ok((reader, writer))
}

/// Whether a read would not block, waiting up to `patience` for that.
pub fn readable(source: &impl AsFd, patience: Duration) -> bool {
    let patience = Timespec::try_from(patience).ok();
    let ready = poll(&mut [PollFd::new(source, PollFlags::IN)], patience.as_ref());
    ready.is_ok_and(|count| count > 0)
}

pub fn is_named(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| it.file_type().is_fifo())
}

/// A file that is gone when the process ends, in whatever way.
pub struct Spool(File);

impl Spool {
    pub fn new() -> io::Result<Self> {
        tempfile::tempfile().map(Self)
    }

    pub fn file(&self) -> &File {
        &self.0
    }

    /// At its start: a copy of the descriptor would share its position.
    pub fn reopen(&self) -> io::Result<File> {
        File::open(format!("/proc/self/fd/{}", self.0.as_raw_fd()))
    }
}

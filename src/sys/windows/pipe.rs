//! Pipes: reading one without blocking, and keeping what one gave.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;
use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_DELETE_ON_CLOSE;
use windows_sys::Win32::System::Pipes::{CreatePipe, PeekNamedPipe};

use super::win32::{owned, succeeded};

/// Such a pipe can only be polled. With the default of 4 KB, that would hold the eval up.
pub const CAPACITY: usize = 1 << 20;
const POLL: Duration = Duration::from_millis(5);

pub fn new() -> io::Result<(PipeReader, PipeWriter)> {
    let (mut reader, mut writer) = (null_mut(), null_mut());
    // SAFETY: it writes two new handles.
    unsafe {
        succeeded(CreatePipe(
            &mut reader,
            &mut writer,
            null(),
            CAPACITY as u32,
        ))?;
        Ok((owned(reader)?.into(), owned(writer)?.into()))
    }
}

pub fn readable(source: &PipeReader, patience: Duration) -> bool {
    let (begun, pipe) = (Instant::now(), source.as_raw_handle());
    loop {
        let mut waiting = 0;
        // SAFETY: it is given no buffer, and writes one integer.
        let open =
            unsafe { PeekNamedPipe(pipe, null_mut(), 0, null_mut(), &mut waiting, null_mut()) };
        if open == 0 || waiting > 0 {
            return true;
        }
        if begun.elapsed() >= patience {
            return false;
        }
        std::thread::sleep(POLL);
    }
}

/// Windows's named pipes are not read: even asking whether one exists uses it up.
pub fn is_named(_path: &Path) -> bool {
    false
}

pub struct Spool(NamedTempFile);

impl Spool {
    pub fn new() -> io::Result<Self> {
        let mut options = File::options();
        options.write(true).create_new(true);
        options.custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
        let made = tempfile::Builder::new().make(|path| options.open(path));
        made.map(Self)
    }

    pub fn file(&self) -> &File {
        self.0.as_file()
    }

    pub fn reopen(&self) -> io::Result<File> {
        File::open(self.0.path())
    }
}

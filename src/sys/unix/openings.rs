//! Learning which of some files any process opens.

use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

/// Sees nothing where the system has no watches to spare.
pub struct Openings {
    events: Option<OwnedFd>,
    files: HashMap<i32, PathBuf>,
}

impl Openings {
    pub fn of(files: impl Iterator<Item = PathBuf>) -> Self {
        let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok();
        let watch = |file: PathBuf| {
            Some((
                inotify::add_watch(events.as_ref()?, &file, WatchFlags::OPEN).ok()?,
                file,
            ))
        };
        let files = files.filter_map(watch).collect();
        Self { events, files }
    }

    /// The first file that was opened since this was last asked.
    pub fn take(&self) -> Option<&Path> {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut reader = inotify::Reader::new(self.events.as_ref()?, &mut buffer);
        let mut first = None;
        while let Ok(event) = reader.next() {
            if event.events().contains(inotify::ReadFlags::OPEN) {
                first = first.or(self.files.get(&event.wd()));
            }
        }
        first.map(PathBuf::as_path)
    }
}

//! One line on a terminal that shows how far a long read has come.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::notice::Notice;
use crate::{cancel, log};

const QUIET_START: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";
/// Keeps the line from wrapping, which would leave a copy behind at each redraw.
const NAME_CHARACTERS: usize = 40;

pub struct Progress {
    name: String,
    done: u64,
    total: u64,
    /// `None` where standard error is no terminal.
    next_draw: Option<Instant>,
    drawn: bool,
}

impl Progress {
    pub fn new(path: &Path, total: u64) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let visible = name.chars().filter(|c| !c.is_control());
        Self {
            name: log::defuse(&visible.take(NAME_CHARACTERS).collect::<String>()),
            done: 0,
            total,
            next_draw: (io::stderr().is_terminal()).then(|| Instant::now() + QUIET_START),
            drawn: false,
        }
    }

    /// Fails once the job is cancelled, so that a long read does not outlive it.
    pub fn advance(&mut self, amount: usize) -> io::Result<()> {
        if cancel::requested() {
            let notice = Notice::new("the job was cancelled during the read");
            return Err(io::Error::other(notice));
        }
        self.done += amount as u64;
        if self.next_draw.is_some_and(|due| Instant::now() >= due) {
            let percent = (100 * self.done / self.total.max(1)).min(100);
            draw(&format!("gpu-ci: reading {} {percent}%", self.name));
            self.next_draw = Some(Instant::now() + REDRAW);
            self.drawn = true;
        }
        Ok(())
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.drawn {
            draw("");
        }
    }
}

fn draw(line: &str) {
    let _ = io::stderr().write_all(format!("{CLEAR_LINE}{line}").as_bytes());
}

pub struct Watched {
    file: File,
    progress: Progress,
}

impl Watched {
    pub fn new(file: File, progress: Progress) -> Self {
        Self { file, progress }
    }
}

impl Read for Watched {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(out)?;
        self.progress.advance(count)?;
        Ok(count)
    }
}

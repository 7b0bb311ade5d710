//! Opening a file as UTF-8 text, whatever its compression and encoding.

mod bare_words;
mod compression;
mod encoding;
mod json;
mod json_lines;
mod progress;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Result, bail};

pub use self::encoding::to_utf8;
pub use self::json::{json, json_from};
pub use self::json_lines::json_lines;
pub use self::progress::Progress;
use super::limits;
use crate::notice::Notice;

const HEAD_BYTES: usize = 1 << 16;
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

type Stream = Box<dyn Read + Send>;

/// The file's text. An empty file and a Git LFS pointer are errors.
pub fn open_text(path: &Path) -> Result<Box<dyn BufRead + Send>> {
    let failed = |error| unreadable(path, &error);
    let text = encoding::Repaired::new(open(path).map_err(failed)?);
    let (start, text) = peek(Box::new(text), 512).map_err(failed)?;
    if start.len() < 512 && start.trim_ascii().is_empty() {
        bail!(empty(path));
    }
    if start.starts_with(LFS_POINTER) {
        bail!(
            Notice::new(format!(
                "{}:1: this is a Git LFS pointer, not the file itself",
                path.display()
            ))
            .fix("Set `lfs: true` on actions/checkout, or run `git lfs pull`.")
        );
    }
    Ok(Box::new(BufReader::new(text)))
}

/// The first 64 KiB of the text, to recognise a format by. Any file that opens has a head: what
/// is wrong with its content is for the reader that claims it to say.
pub fn head(path: &Path) -> Result<String> {
    File::open(path).map_err(|error| unreadable(path, &error))?;
    let mut bytes = Vec::with_capacity(HEAD_BYTES);
    let _ = open(path).and_then(|text| text.take(HEAD_BYTES as u64).read_to_end(&mut bytes));
    Ok(to_utf8(&bytes).into_owned())
}

fn open(path: &Path) -> io::Result<Stream> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let watched = progress::Watched::new(file, Progress::new(path, size));
    encoding::decoded(compression::expanded(Box::new(watched), size)?)
}

/// The first bytes of a stream, and the stream with those bytes still to come.
fn peek(mut stream: Stream, count: u64) -> io::Result<(Vec<u8>, Stream)> {
    let mut start = Vec::with_capacity(count as usize);
    stream.by_ref().take(count).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

/// Words an error from opening or reading a file.
pub fn unreadable(path: &Path, error: &io::Error) -> Notice {
    let advised = error.get_ref().and_then(|inner| inner.downcast_ref());
    let mut notice = advised.cloned().unwrap_or_else(|| {
        Notice::new(format!("cannot read: {error}")).fix("Check the path and its permissions.")
    });
    notice.message = format!("{}: {}", path.display(), notice.message);
    notice
}

pub fn empty(path: &Path) -> Notice {
    Notice::new(format!("{}:1: the file is empty", path.display()))
        .fix("Fill it in, or check that whatever writes it ran to its end.")
}

pub fn truncated(path: &Path, line: usize) -> Notice {
    Notice::new(format!(
        "{}:{line}: the file is truncated: it ends in the middle of a row or value",
        path.display()
    ))
    .fix("Whatever wrote or copied it stopped early. Write or copy it again.")
}

pub fn too_long(path: &Path, line: usize) -> Notice {
    Notice::new(format!(
        "{}:{line}: a row is longer than the limit of {} MiB",
        path.display(),
        limits::ROW_BYTES >> 20
    ))
    .fix("Write a row for each case, and keep bulky data such as logits in another file.")
}

//! A file that a pull request changes.

use std::path::Path;

use serde::Deserialize;

use crate::notice::Notice;

pub const MOST_LINES: usize = 16;

pub const LONGEST_LINE: usize = 120;

#[derive(Deserialize)]
pub struct ChangedFile {
    pub filename: String,
    pub previous_filename: Option<String>,
    #[serde(default)]
    pub status: String,
    /// Absent for a large or binary file.
    pub patch: Option<String>,
}

impl ChangedFile {
    pub fn names(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.filename)
            .chain(&self.previous_filename)
            .map(Path::new)
    }

    pub fn verb(&self) -> &'static str {
        match self.status.as_str() {
            "added" => "adds",
            "removed" => "removes",
            "renamed" => "renames",
            _ => "edits",
        }
    }

    pub fn changed_lines(&self) -> impl Iterator<Item = &str> {
        let lines = self.patch.iter().flat_map(|patch| patch.lines());
        lines.filter(|line| line.starts_with(['+', '-']))
    }

    pub fn flag(&self, what: &str) -> Notice {
        Notice::new(format!(
            "This pull request {} {what}, {}",
            self.verb(),
            self.filename
        ))
    }
}

pub fn with_lines(flag: Notice, lines: impl Iterator<Item = impl AsRef<str>>) -> Notice {
    let cut = |line: &str| line.chars().take(LONGEST_LINE).collect::<String>();
    let mut lines: Vec<_> = lines.map(|line| cut(line.as_ref())).collect();
    if lines.len() > MOST_LINES {
        let more = lines.split_off(MOST_LINES - 1).len();
        lines.push(format!("… and {more} more lines"));
    }
    Notice {
        snippet: (!lines.is_empty()).then(|| lines.join("\n")),
        ..flag
    }
}

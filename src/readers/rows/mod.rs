//! Results that an eval writes for itself: a scores object, or rows in JSON, CSV or Parquet.
//!
//! Each format cuts its file into chunks of whole rows. Threads turn chunks into small tables,
//! which hold no free text, and those are joined into the file's table.

mod cell;
mod chunks;
mod csv;
mod field;
mod finish;
mod json;
mod names;
mod number;
mod parallel;
mod parquet;
mod table;
mod texts;

use std::fmt::Display;
use std::path::Path;

use anyhow::{Result, bail};

pub use self::names::names_settings;
use crate::config::Reading;
use crate::io::source;
use crate::model::{self, Results};
use crate::notice::Notice;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Json,
    Csv,
    Parquet,
    /// Something that is not read: what it is, and what to do.
    Other(&'static str, &'static str),
}

impl Format {
    pub fn of(head: &str) -> Self {
        let start = head.trim_start();
        let in_list = start.strip_prefix('[').map(str::trim_start);
        if head.starts_with("PAR1") {
            Self::Parquet
        } else if start.starts_with('{')
            || in_list.is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
        {
            Self::Json
        } else if head.starts_with("PK\x03\x04") {
            let fix = "Save the sheet as CSV, or unpack the archive and name the results in it.";
            Self::Other("a spreadsheet or zip archive", fix)
        } else if (head.bytes().take(512).take_while(|&byte| byte != b'\n'))
            .any(|byte| byte < b'\t')
        {
            let fix =
                "Write JSON, CSV or Parquet. Text may be UTF-8 or UTF-16, plain, gzip or zstd.";
            Self::Other("binary data of a kind that is not read", fix)
        } else if start.starts_with('<') {
            let fix =
                "Write JSON, CSV or JUnit XML. If it was downloaded, check for an error page.";
            Self::Other("HTML, or XML that is not JUnit", fix)
        } else {
            Self::Csv
        }
    }

    /// Whether the content alone shows a file to be results, and not a log or a note.
    pub fn is_evident(self, head: &str) -> bool {
        match self {
            Self::Json => json::opens_an_object(head),
            Self::Csv => csv::has_header(head),
            Self::Parquet => true,
            Self::Other(..) => false,
        }
    }
}

pub fn read(path: &Path, format: Format, head: &str, reading: &Reading) -> Result<Results> {
    let file = File {
        path,
        reading,
        format,
    };
    let (mut results, syntax) = match format {
        Format::Json => (json::read(&file)?, "JSON"),
        Format::Csv => (csv::read(&file, head)?, "CSV"),
        Format::Parquet => (parquet::read(&file)?, "Parquet"),
        Format::Other(what, fix) => bail!(file.whole(format!("this is {what}")).fix(fix)),
    };
    results.format = model::Format::Plain(syntax);
    Ok(results)
}

/// The file being read, and what to keep of it.
struct File<'a> {
    path: &'a Path,
    reading: &'a Reading,
    format: Format,
}

impl File<'_> {
    /// A notice about one line, or one row where the format has no lines.
    fn at(&self, line: usize, what: impl Display) -> Notice {
        match self.format {
            Format::Parquet => self.whole(format!("row {line}: {what}")),
            _ => Notice::new(format!("{}:{line}: {what}", self.path.display())),
        }
    }

    fn whole(&self, what: impl Display) -> Notice {
        Notice::new(format!("{}: {what}", self.path.display()))
    }

    fn place(&self, line: usize) -> String {
        match self.format {
            Format::Parquet => format!("row {line}"),
            _ => format!("line {line}"),
        }
    }

    fn unreadable(&self, error: std::io::Error) -> Notice {
        source::unreadable(self.path, &error)
    }
}

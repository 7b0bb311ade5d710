//! From a file to the reader of its syntax.

use std::path::Path;

use anyhow::{Result, bail};

use super::file::{File, Naming, Syntax};
use super::{csv, json, parquet};
use crate::config::Reading;
use crate::model::{Format, Results};

/// Whether the content alone shows a file to be results, and not a log or a note.
pub fn is_evident(head: &str) -> bool {
    match Syntax::of(head) {
        Syntax::Json => json::opens_an_object(head),
        Syntax::Csv => csv::has_header(head),
        Syntax::Parquet => true,
        Syntax::Other(..) => false,
    }
}

pub fn read(path: &Path, head: &str, reading: &Reading) -> Result<Results> {
    let file = File {
        path,
        reading,
        syntax: Syntax::of(head),
        naming: reading.id.clone().map_or(Naming::Usual, Naming::Columns),
        found_at: None,
    };
    let (mut results, name) = match file.syntax {
        Syntax::Json => (json::read(&file)?, "JSON"),
        Syntax::Csv => (csv::read(&file, head)?, "CSV"),
        Syntax::Parquet => (parquet::read(&file)?, "Parquet"),
        Syntax::Other(what, fix) => bail!(file.whole(format!("this is {what}")).fix(fix)),
    };
    results.format = Format::Plain(name);
    Ok(results)
}

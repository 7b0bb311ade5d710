//! CSV and its relatives with semicolons, tabs or bars.

mod dialect;
mod records;

use anyhow::{Result, bail};

use self::dialect::Dialect;
use self::records::Records;
use super::file::File;
use super::finish::finish;
use super::table::{ADD_IDS, ROWS_ARE_CASES, Table};
use crate::io::chunks::{Chunk, Chunks, Cut};
use crate::io::source;
use crate::model::Results;
use crate::notice::Notice;

pub fn has_header(head: &str) -> bool {
    Dialect::of(head).is_some()
}

pub fn read(file: &File, head: &str) -> Result<Results> {
    let dialect = Dialect::of(head);
    // Opened first, since it has more to say about an empty or damaged file.
    let mut chunks = Chunks::open(
        file.path,
        dialect.as_ref().map_or(b'\n', |found| found.newline),
    )?;
    let Some(dialect) = dialect else {
        bail!(no_header(file, head));
    };
    let past_header = |bytes: &[u8]| Cut::Last(dialect.body.min(bytes.len()));
    chunks.take(&mut Chunk::default(), past_header)?;
    let cut = |bytes: &[u8]| (dialect.last_record_end(bytes).0).map_or(Cut::NeedsMore, Cut::After);
    let records = Records::new(file, &dialect);
    finish(Table::gather(
        file,
        &mut chunks.rows(cut),
        |chunk, table| records.read(chunk, table),
    )?)
}

fn no_header(file: &File, head: &str) -> Notice {
    let opens_json =
        |line: &str| matches!(line.trim(), "{" | "[") || super::json::opens_an_object(line);
    if head.trim().is_empty() {
        source::empty(file.path)
    } else if let Some(before) = head.lines().position(opens_json) {
        let what = format!("other text comes before the JSON on line {}", before + 1);
        (file.at(1, what)).fix("Remove it: a log line, a comment or a code fence is not JSON.")
    } else {
        (file.at(
            1,
            "this is not JSON, nor a table with an `id` column and a score",
        ))
        .cause(ROWS_ARE_CASES)
        .fix(ADD_IDS)
    }
}

//! Parquet, read column by column: a column of prompts is never decompressed.

mod column;
mod index;
mod map;

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
use parquet::basic::Type;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use self::column::{Batch, Reader};
use self::index::RangeIndex;
use self::map::Map;
use super::cell::Cell;
use super::file::File;
use super::role::{Content, Role};
use super::shape;
use super::table::Table;
use crate::io::parallel::{Chunked, Taken};
use crate::io::source::{self, Progress};
use crate::metric::is_a_score;
use crate::model::Results;
use crate::notice::Notice;
use crate::readers::left_out::{NO_NUMBER, NO_NUMBER_FIX};
use crate::readers::rows::references::ReferenceColumn;

const BATCH_ROWS: usize = 4096;
/// Text that is to be scored is held a batch at a time, and may be long.
const TEXT_BATCH_ROWS: usize = 256;

pub fn read(file: &File) -> Result<Results> {
    shape::read(file, &table)
}

fn table<'a>(file: &'a File<'a>) -> Result<Table<'a>> {
    let opened = source::open_file(file.path).map_err(|error| file.unreadable(error))?;
    let parquet = guarded(file, || SerializedFileReader::new(opened))?;
    let metadata = parquet.metadata().file_metadata();
    let schema = metadata.schema_descr_ptr();
    let maps = map::maps(schema.columns());
    let (mut kept, roles): (Vec<_>, Vec<_>) = (schema.columns().iter().enumerate())
        .filter_map(|(place, column)| Some((place, role(file, column)?)))
        .unzip();
    let index = RangeIndex::of(metadata).map(|index| (Role::of(&index.name, file), index));
    let index = index.filter(|(role, _)| role.id_rank.or(role.id_part).is_some());
    kept.extend(maps.iter().flat_map(|map| map.places));
    let mut groups = Groups {
        file,
        progress: Progress::new(file.path, metadata.num_rows().unsigned_abs()),
        parquet,
        kept,
        readers: Vec::new(),
        next_group: 0,
        left_in_group: 0,
        next_row: 1,
    };
    let parse = |rows: &Rows, table: &mut Table| {
        let fields: Vec<_> = roles.iter().map(|role| table.field(role.clone())).collect();
        let mut columns: Vec<_> = rows.columns.iter().map(Batch::cells).collect();
        let (columns, of_maps) = columns.split_at_mut(fields.len());
        let mut entries: Vec<_> = maps.iter().map(Map::entries).collect();
        let index = (index.as_ref()).map(|(role, index)| (table.field(role.clone()), index));
        for row in rows.first..rows.first + rows.count {
            table.start_row(row);
            if let Some((field, index)) = index {
                table.set(field, Cell::Text(&index.at(row)))?;
            }
            for (cells, &field) in columns.iter_mut().zip(&fields) {
                cells.next_row(|cell| table.set(field, cell))?;
            }
            for (map, [keys, values]) in entries.iter_mut().zip(of_maps.as_chunks_mut().0) {
                map.next_row(keys, values, table)?;
            }
            table.end_row()?;
        }
        Ok(())
    };
    let mut table = Table::gather(file, &mut groups, parse)?;
    let listed = (schema.columns().iter()).filter_map(|column| listed_score(file, column));
    table.warnings.extend(listed);
    note_unread_numbers(schema.columns(), &maps, &mut table);
    Ok(table)
}

/// A column that is not kept is not read either, so its type must say whether it holds numbers.
fn note_unread_numbers(columns: &[ColumnDescPtr], maps: &[Map], table: &mut Table) {
    for (place, column) in columns.iter().enumerate() {
        let is_text = matches!(
            column.physical_type(),
            Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY
        );
        let is_read = role(table.file, column).is_some()
            || maps.iter().any(|map| map.places.contains(&place));
        if is_text || is_read {
            continue;
        }
        let (path, is_list) = (column.path().parts(), column.max_rep_level() > 0);
        let name = if is_list {
            path[0].clone()
        } else {
            path.join(".")
        };
        let field = table.field(Role::of(&name, table.file));
        let seen = &mut table.fields[field].seen;
        seen.lists |= is_list;
        seen.typed += usize::from(!is_list);
    }
}

fn listed_score(file: &File, column: &ColumnDescriptor) -> Option<Notice> {
    let [name, _, item] = column.path().parts() else {
        return None;
    };
    let is_list = column.max_rep_level() > 0 && ["item", "element"].contains(&item.as_str());
    (is_list && is_a_score(name)).then(|| {
        file.whole(format!("`{name}` {NO_NUMBER}"))
            .fix(NO_NUMBER_FIX)
    })
}

/// `None` for a column that is not kept. Of lists, only those of text to score are.
fn role(file: &File, column: &ColumnDescriptor) -> Option<Role> {
    let path = column.path().parts();
    if column.max_rep_level() > 0 {
        let role = Role::of(path.first()?, file);
        let is_text = matches!(
            role.content,
            Content::Prediction | Content::Reference | Content::Logprobs
        ) || role.reference == Some(ReferenceColumn::Answers);
        return ((is_text || role.shown.is_some()) && path.len() <= 3).then_some(role);
    }
    Some(Role::of(&path.join("."), file)).filter(Role::is_kept)
}

/// The crate panics on some damaged pages, which must read as damage and not as a crash.
fn guarded<T>(file: &File, read: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Notice> {
    let damaged = || {
        (file.whole("the Parquet file is truncated or damaged"))
            .fix("Write it again, without compression or with snappy, gzip, lz4 or zstd.")
    };
    match catch_unwind(AssertUnwindSafe(read)) {
        Ok(Err(error)) if error.to_string().contains("brotli") => Err(Notice {
            fix: damaged().fix,
            ..file.whole("Parquet compressed with Brotli is not read")
        }),
        Ok(Ok(read)) => Ok(read),
        Ok(Err(_)) | Err(_) => Err(damaged()),
    }
}

#[derive(Default)]
struct Rows {
    first: usize,
    count: usize,
    columns: Vec<Batch>,
}

struct Groups<'a> {
    file: &'a File<'a>,
    parquet: SerializedFileReader<std::fs::File>,
    progress: Progress,
    kept: Vec<usize>,
    readers: Vec<Reader>,
    next_group: usize,
    left_in_group: usize,
    next_row: usize,
}

impl Groups<'_> {
    fn is_finished(&self) -> bool {
        self.left_in_group == 0 && self.next_group == self.parquet.num_row_groups()
    }

    fn read(&mut self) -> Result<Rows, ParquetError> {
        while self.left_in_group == 0 && !self.is_finished() {
            let group = self.parquet.get_row_group(self.next_group)?;
            let readers = self.kept.iter().map(|&place| Reader::new(&*group, place));
            self.readers = readers.collect::<Result<_, _>>()?;
            self.left_in_group = group.metadata().num_rows().try_into()?;
            self.next_group += 1;
        }
        let scoring = !self.file.reading.score.is_empty();
        let count = (self.left_in_group).min(if scoring { TEXT_BATCH_ROWS } else { BATCH_ROWS });
        let columns = self.readers.iter_mut().map(|reader| reader.read(count));
        let rows = Rows {
            first: self.next_row,
            count,
            columns: columns.collect::<Result<_, _>>()?,
        };
        self.left_in_group -= count;
        self.next_row += count;
        Ok(rows)
    }
}

impl Chunked for Groups<'_> {
    type Chunk = Rows;

    fn next(&mut self, rows: &mut Rows) -> Result<Taken> {
        let file = self.file;
        *rows = guarded(file, || self.read())?;
        (self.progress.advance(rows.count)).map_err(|error| file.unreadable(error))?;
        Ok(Taken {
            bytes: rows.columns.iter().map(Batch::text_bytes).sum(),
            last: self.is_finished(),
        })
    }
}

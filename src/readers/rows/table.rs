//! Rows as they are read: one chunk's, or all of a file's so far.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::cell::Cell;
use super::field::{Conflict, Field};
use super::file::File;
use super::names::{Content, Role};
use super::texts::Texts;
use crate::io::limits;
use crate::io::parallel::{Chunked, parse_in_order};
use crate::model::Ids;
use crate::notice::Notice;
use crate::readers::text_scores;

/// Filled by `start_row`, then `set` for each value, then `end_row`.
pub struct Table<'a> {
    pub file: &'a File<'a>,
    pub ids: Ids,
    /// The line on which each row starts.
    pub lines: Vec<u32>,
    /// For each id column, by rank, the first row that has no better one.
    pub id_columns: BTreeMap<usize, usize>,
    pub fields: Vec<Field>,
    pub warnings: Vec<Notice>,
    places: foldhash::HashMap<String, usize>,
    /// The fields of the scores that are computed from text.
    computed: Vec<usize>,
    row: Row,
    last_id_rank: Option<usize>,
}

#[derive(Default)]
struct Row {
    index: usize,
    cells: usize,
    id_rank: Option<usize>,
    texts: Texts,
}

impl<'a> Table<'a> {
    pub fn new(file: &'a File) -> Self {
        let mut table = Self {
            file,
            ids: Ids::default(),
            lines: Vec::new(),
            id_columns: BTreeMap::new(),
            fields: Vec::new(),
            warnings: Vec::new(),
            places: foldhash::HashMap::default(),
            computed: Vec::new(),
            row: Row::default(),
            last_id_rank: None,
        };
        for &metric in &file.reading.score {
            let field = table.field(Role::of(text_scores::name(metric), file.reading));
            table.computed.push(field);
        }
        table
    }

    /// Parses each chunk into a table of its own, and joins those.
    pub fn gather<Source: Chunked>(
        file: &'a File,
        source: &mut Source,
        parse: impl Fn(&Source::Chunk, &mut Self) -> Result<()> + Sync,
    ) -> Result<Self> {
        let parsed = |chunk: &Source::Chunk| {
            let mut table = Self::new(file);
            parse(chunk, &mut table).map(|()| table)
        };
        let mut whole = Self::new(file);
        parse_in_order(source, parsed, |more| whole.append(more))?;
        Ok(whole)
    }

    /// The place of a column in `fields`, where it is added if new.
    pub fn field(&mut self, role: Role) -> usize {
        *self.places.entry(role.name.clone()).or_insert_with(|| {
            self.fields.push(Field::new(role));
            self.fields.len() - 1
        })
    }

    pub fn start_row(&mut self, line: usize) {
        self.row.index = self.lines.len();
        self.row.cells = 0;
        self.row.id_rank = None;
        self.lines.push(line.try_into().unwrap_or(u32::MAX));
    }

    #[inline]
    pub fn set(&mut self, place: usize, cell: Cell) -> Result<()> {
        let (row, field) = (&mut self.row, &mut self.fields[place]);
        field.position = field.position.min(row.cells);
        row.cells += 1;
        match field.role.content {
            Content::Metric => {
                let scored = field.score(row.index, cell);
                return scored.map_err(|Conflict| self.conflict(place));
            }
            Content::Prediction => row.texts.predict(cell),
            Content::Reference => row.texts.refer(cell),
            Content::Other => {}
        }
        if field.role.is_label() {
            field.label(row.index, cell);
        }
        match field.role.id_rank {
            Some(rank) if row.id_rank.is_none_or(|best| rank <= best) => {
                self.identify(place, rank, cell)
            }
            _ => Ok(()),
        }
    }

    fn identify(&mut self, place: usize, rank: usize, cell: Cell) -> Result<()> {
        let Some(id) = cell.name() else { return Ok(()) };
        if let Some(earlier) = self.row.id_rank.replace(rank) {
            if earlier == rank && self.ids.get(self.row.index) != id {
                return Err(self.conflict(place));
            }
            self.ids.pop();
        }
        self.ids.push(&id);
        Ok(())
    }

    pub fn end_row(&mut self) -> Result<()> {
        let Some(rank) = self.row.id_rank else {
            bail!(
                self.at(self.row.index, "the row has no id")
                    .cause(ROWS_ARE_CASES)
                    .fix(ADD_IDS)
            );
        };
        if self.last_id_rank.replace(rank) != Some(rank) {
            self.id_columns.entry(rank).or_insert(self.row.index);
        }
        if self.ids.get(self.row.index).len() > limits::NAME_BYTES {
            let what = format!("the id is over the limit of {} bytes", limits::NAME_BYTES);
            bail!((self.at(self.row.index, what)).fix("Use a short name or a hash as the id."));
        }
        if self.computed.is_empty() {
            return Ok(());
        }
        self.score_texts()
    }

    /// A row without its texts keeps a score that it already has, as in a baseline scored earlier.
    fn score_texts(&mut self) -> Result<()> {
        let (row, texts) = (self.row.index, std::mem::take(&mut self.row.texts));
        for (&place, &metric) in self.computed.iter().zip(&self.file.reading.score) {
            let field = &mut self.fields[place];
            match texts.lacking() {
                None => {
                    field.values.truncate(row);
                    (field.score(row, texts.score(metric)))
                        .map_err(|Conflict| self.conflict(place))?;
                }
                Some(_) if field.values.len() > row => {}
                Some(column) => bail!(
                    self.at(row, format!("the row has no `{column}` to score"))
                        .fix("`score` needs `prediction` and `reference` in every row.")
                ),
            }
        }
        Ok(())
    }

    /// Adds the rows that follow these in the file.
    fn append(&mut self, more: Self) -> Result<()> {
        let first = self.lines.len();
        self.ids.append(&more.ids);
        self.lines.extend(more.lines);
        self.warnings.extend(more.warnings);
        for (rank, row) in more.id_columns {
            self.id_columns.entry(rank).or_insert(first + row);
        }
        for field in more.fields {
            let place = self.field(field.role.clone());
            self.fields[place].append(first, field);
        }
        self.check_limits()
    }

    fn check_limits(&self) -> Result<()> {
        if self.lines.len() > limits::CASES {
            let what = format!("more than the limit of {} cases", limits::CASES);
            bail!(self.file.whole(what).fix("Split the suite."));
        }
        if self.fields.len() > limits::COLUMNS {
            bail!(too_many_columns(self.file));
        }
        let crowded = |field: &&Field| {
            field.role.slice.is_some()
                && field.seen.long_label.is_none()
                && field.labels.distinct() > limits::SLICES
        };
        if let Some(Field { role, .. }) = self.fields.iter().find(crowded) {
            let (name, limit) = (&role.name, limits::SLICES);
            let what = format!("`{name}` has more than the limit of {limit} slices");
            let fix = "Set the suite's `slices` to columns with fewer values, or to [] for none.";
            bail!(self.file.whole(what).fix(fix));
        }
        Ok(())
    }

    pub fn at(&self, row: usize, what: impl std::fmt::Display) -> Notice {
        self.file.at(self.lines[row] as usize, what)
    }

    #[cold]
    fn conflict(&self, place: usize) -> anyhow::Error {
        let name = &self.fields[place].role.name;
        self.at(self.row.index, format!("`{name}` has two different values"))
            .cause("Names that differ only in case, spacing or an outer `scores` are one column.")
            .fix("Rename one of them.")
            .into()
    }
}

pub const ROWS_ARE_CASES: &str = "A row is one case. Whole-run scores go in one JSON object.";
pub const ADD_IDS: &str = "Give every row an `id` that stays the same from run to run: cases are \
    paired with the baseline's by id, never by position.";

pub fn too_many_columns(file: &File) -> Notice {
    file.whole(format!(
        "more than the limit of {} columns",
        limits::COLUMNS
    ))
    .fix("Every nested key is a column. Write bulky data as a list, or in another file.")
}

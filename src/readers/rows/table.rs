//! Rows as they are read: one chunk's, or all of a file's so far.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::cell::Cell;
use super::classes::{Classes, Scored};
use super::field::{Conflict, Field};
use super::file::{File, Naming};
use super::references::RowReference;
use super::role::{Content, Role};
use super::texts::Texts;
use super::tokens;
use super::wording::Wording;
use crate::io::limits;
use crate::io::parallel::{Chunked, parse_in_order};
use crate::metric::columns;
use crate::metric::columns::is_a_prompt;
use crate::model::{Ids, NO_REFERENCE, Quote, among, excerpt, is_absent};

use crate::notice::Notice;
use crate::readers::digest::{digest, row_digest};
use crate::readers::sparse::too_sparse;
use crate::readers::text_scores;

/// A part of an id that is longer than this and has spaces is a passage, kept as its digest.
const LONGEST_PHRASE: usize = 60;

/// A column with more different values than this names cases, and not metrics.
pub const MOST_METRICS: usize = 200;

/// A log may open with a few lines of settings.
const ROWS_TO_FIND_A_STEP: usize = 100;

/// The rows have no id, or none of their own. Other columns may name them.
#[derive(Debug)]
pub struct Misnamed(pub Notice);

impl std::fmt::Display for Misnamed {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(out)
    }
}

impl std::error::Error for Misnamed {}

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
    pub classes: Scored,
    /// These end at the last row that has one.
    pub references: Vec<u32>,
    pub logprobs: Vec<(String, Vec<f64>)>,
    pub quotes: Vec<(String, Quote)>,
    /// How many values the rows have given.
    values: usize,
    places: foldhash::HashMap<String, usize>,
    /// The fields of the scores that are computed from text, and of their weights.
    computed: Vec<(usize, Option<usize>)>,
    row: Row,
    last_id_rank: Option<usize>,
    /// Which parts of an id are prompts, which no report may show.
    text_parts: Vec<bool>,
    /// Of each part, where the columns were not chosen by the user.
    wordings: Vec<Wording>,
}

#[derive(Default)]
struct Row {
    index: usize,
    cells: usize,
    id_rank: Option<usize>,
    /// The values of the columns that together name the row.
    id_parts: Vec<String>,
    id: String,
    texts: Texts,
    transcript: Texts,
    classes: Classes,
    reference: RowReference,
    tokens: Vec<f64>,
    /// The text of each shown column, kept until the row's id is known.
    shown: Vec<(usize, String)>,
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
            classes: Scored::default(),
            references: Vec::new(),
            logprobs: Vec::new(),
            quotes: Vec::new(),
            values: 0,
            places: foldhash::HashMap::default(),
            computed: Vec::new(),
            row: Row::default(),
            last_id_rank: None,
            wordings: match &file.naming {
                Naming::Texts(id) => id.iter().map(|name| Wording::of(name)).collect(),
                _ => Vec::new(),
            },
            text_parts: file
                .id_columns()
                .iter()
                .map(|name| is_a_prompt(name))
                .collect(),
        };
        table
            .row
            .id_parts
            .resize(file.id_columns().len(), String::new());
        for &metric in &file.reading.score {
            let field = table.field(Role::of(text_scores::name(metric), file));
            let weight =
                text_scores::weight_name(metric).map(|name| table.field(Role::of(name, file)));
            table.computed.push((field, weight));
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

    /// For a list or an object, which is shown as the file has it.
    pub fn show(&mut self, place: usize, text: &str) {
        let column = self.fields[place].role.shown;
        self.row
            .shown
            .extend(column.map(|column| (column, text.to_owned())));
    }

    /// For a list that is not read item by item.
    pub fn refer_to(&mut self, place: usize, list: &str) {
        if let Some(column) = self.fields[place].role.reference {
            self.row.reference.add(column, Cell::Text(list));
        }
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
        if let Some(column) = field.role.shown {
            row.shown
                .extend(cell.text().map(|text| (column, text.into_owned())));
        }
        if field.role.surveyed {
            field.survey(row.index, cell);
            if self.file.naming == Naming::Sweep {
                field.label(row.index, cell);
            }
        }
        if field.role.is_label()
            || (field.role.describes
                && (matches!(cell, Cell::Text(_)) || field.role.content == Content::Name))
        {
            field.label(row.index, cell);
        }
        if field.role.may_name_metrics && field.labels.distinct() <= MOST_METRICS {
            field.label(row.index, cell);
        }
        if let Some(column) = field.role.class {
            row.classes.set(column, cell);
        }
        if let Some(column) = field.role.reference {
            row.reference.add(column, cell);
        }
        row.reference.has_a_prediction |= field.role.is_a_prediction;
        match field.role.content {
            Content::Metric => {
                let scored = field.score(row.index, cell);
                if self.file.naming == Naming::Steps && field.may_name_curves() {
                    field.label(row.index, cell);
                }
                return scored.map_err(|Conflict| self.conflict(place));
            }
            Content::Logprobs if tokens::add(cell, &mut row.tokens) => {}
            Content::Logprobs => bail!(self.at(self.row.index, tokens::FAULT).fix(tokens::FIX)),
            Content::Prediction => row.texts.predict(cell),
            Content::Reference => row.texts.refer(cell),
            Content::Heard => row.transcript.predict(cell),
            Content::Said => row.transcript.refer(cell),
            Content::LeftOut(_) => {
                field.pass_over(cell);
                if field.may_name_curves() {
                    field.label(row.index, cell);
                }
            }
            Content::Name | Content::Truth | Content::Guess => {}
        }
        if let Some(part) = field.role.id_part {
            row.id_parts[part].clear();
            if let Some(name) = cell.name() {
                row.id_parts[part].push_str(&name);
            }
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
        match self.file.naming {
            Naming::Usual => self.check_usual_id()?,
            Naming::Columns(_) | Naming::Texts(_) | Naming::Groups(_) => self.join_id()?,
            Naming::Survey | Naming::Sweep => self.ids.push(""),
            Naming::Steps => self.check_for_steps()?,
        }
        self.values += self.row.cells;
        if self.row.index % 1024 == 1023 {
            self.check_density(self.fields.iter().map(Field::cells).sum(), self.values)?;
        }
        self.row.classes.score(self.row.index, &mut self.classes);
        if self.file.naming == Naming::Steps {
            return Ok(());
        }
        let reference = self.row.reference.take();
        if reference != NO_REFERENCE {
            self.references.resize(self.row.index, NO_REFERENCE);
            self.references.push(reference);
        }
        if !self.row.shown.is_empty() {
            self.quote();
        }
        let tokens = std::mem::take(&mut self.row.tokens);
        if tokens.iter().any(|value| !is_absent(*value)) {
            self.logprobs
                .push((self.ids.get(self.row.index).to_owned(), tokens));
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

    fn check_usual_id(&mut self) -> Result<()> {
        let Some(rank) = self.row.id_rank else {
            let notice = self.at(self.row.index, "the row has no id");
            bail!(Misnamed(notice.cause(ROWS_ARE_CASES).fix(ADD_IDS)));
        };
        if self.last_id_rank.replace(rank) != Some(rank) {
            self.id_columns.entry(rank).or_insert(self.row.index);
        }
        Ok(())
    }

    /// Gives up early on rows that are no curve.
    fn check_for_steps(&self) -> Result<()> {
        let is_a_step = |field: &Field| among(columns::STEPS, &field.role.name);
        if self.row.index == ROWS_TO_FIND_A_STEP && !self.fields.iter().any(is_a_step) {
            bail!(Misnamed(self.at(0, "the rows have no step")));
        }
        Ok(())
    }

    fn quote(&mut self) {
        let (reading, id) = (self.file.reading, self.ids.get(self.row.index));
        if reading.sought.contains(id) {
            let mut quote = Quote::default();
            for (column, name) in reading.show.iter().enumerate() {
                let texts = self.row.shown.iter().filter(|(own, _)| *own == column);
                let texts = Vec::from_iter(texts.map(|(_, text)| text.as_str()));
                if !texts.is_empty() {
                    quote.shown.insert(name.clone(), excerpt(&texts.join(", ")));
                }
            }
            self.quotes.push((id.to_owned(), quote));
        }
        self.row.shown.clear();
    }

    fn join_id(&mut self) -> Result<()> {
        let Row { id_parts, id, .. } = &mut self.row;
        if id_parts.iter().all(String::is_empty) {
            let what = format!("the row has no `{}`", self.file.id_columns().join("` or `"));
            bail!(Misnamed(
                self.at(self.row.index, what)
                    .fix("Have the eval write it, or correct `id`.")
            ));
        }
        id.clear();
        let are_groups = matches!(self.file.naming, Naming::Groups(_));
        let mut is_private = false;
        for (place, (part, column)) in id_parts.iter_mut().zip(self.file.id_columns()).enumerate() {
            // A long table's metric ends the id, and stays readable.
            if is_private && columns::names_the_metric(column) {
                (*id, is_private) = (row_digest(&id[..id.len() - 1]) + "/", false);
            }
            if self.text_parts[place] || (part.len() > LONGEST_PHRASE && part.contains(' ')) {
                id.push_str(&digest(part));
            } else if are_groups && part.parse::<f64>().is_ok() {
                id.extend([column.as_str(), "=", part]);
            } else if are_groups {
                is_private |= Wording::Group.is_private(part);
                // The id starts a metric's name, where a comma would start a filter.
                id.push_str(&part.replace(',', ";"));
            } else {
                is_private |= self
                    .wordings
                    .get(place)
                    .is_some_and(|it| it.is_private(part));
                id.push_str(part);
            }
            id.push('/');
            part.clear();
        }
        id.pop();
        if is_private {
            *id = row_digest(id);
        }
        self.ids.push(id);
        Ok(())
    }

    /// A row without its texts keeps a score that it already has, as in a baseline scored earlier.
    fn score_texts(&mut self) -> Result<()> {
        let (row, texts) = (self.row.index, std::mem::take(&mut self.row.texts));
        let texts = texts.or(std::mem::take(&mut self.row.transcript));
        for (&(place, weight), &metric) in self.computed.iter().zip(&self.file.reading.score) {
            match texts.lacking() {
                None => {
                    for (place, cell) in [place].into_iter().chain(weight).zip(texts.score(metric))
                    {
                        let field = &mut self.fields[place];
                        field.values.truncate(row);
                        (field.score(row, cell)).map_err(|Conflict| self.conflict(place))?;
                    }
                }
                Some(_) if self.fields[place].values.len() > row => {}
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
        let filled = self.fields.iter().filter(|field| field.cells() > 0).count();
        let new = more.fields.iter().filter(|field| field.cells() > 0).count();
        // Before the columns are filled up, which is what would take the memory.
        self.check_density(
            (first + more.lines.len()) * filled.max(new),
            self.values + more.values,
        )?;
        self.ids.append(&more.ids);
        self.lines.extend(more.lines);
        self.values += more.values;
        self.classes.append(first, more.classes);
        if !more.references.is_empty() {
            self.references.resize(first, NO_REFERENCE);
            self.references.extend(more.references);
        }
        self.logprobs.extend(more.logprobs);
        self.quotes.extend(more.quotes);
        for warning in more.warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        for (rank, row) in more.id_columns {
            self.id_columns.entry(rank).or_insert(first + row);
        }
        for field in more.fields {
            let place = self.field(field.role.clone());
            self.fields[place].append(first, field);
        }
        self.check_limits()
    }

    fn check_density(&self, cells: usize, values: usize) -> Result<()> {
        if limits::is_too_sparse(cells, values) {
            bail!(too_sparse(&self.file.path.display().to_string()));
        }
        Ok(())
    }

    pub fn check_limits(&self) -> Result<()> {
        self.check_density(self.fields.iter().map(Field::cells).sum(), self.values)?;
        let most_rows = match self.file.naming {
            Naming::Sweep => limits::SCORES,
            _ => limits::CASES,
        };
        if self.lines.len() > most_rows {
            let what = format!("more than the limit of {most_rows} cases");
            bail!(self.file.whole(what).fix("Split the suite."));
        }
        if self
            .fields
            .iter()
            .filter(|field| field.role.is_kept())
            .count()
            > limits::COLUMNS
        {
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

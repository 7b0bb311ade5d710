//! From JSON objects to the rows of a table.

use anyhow::{Result, bail};

use super::scanner::Scanner;
use super::strings::Raw;
use crate::io::limits;
use crate::readers::rows::cell::Cell;
use crate::readers::rows::names::{Content, Role};
use crate::readers::rows::table::{Table, too_many_columns};

/// Stands for the row itself in `keys`.
const ROOT: usize = 0;

/// Rows mostly repeat their keys in one order. So each key remembers which came after it, and the
/// next row is first compared with that: the usual key costs no search and no hash.
pub struct RowReader<'t, 'a> {
    table: &'t mut Table<'a>,
    keys: Vec<Key>,
    /// Keys by the key of their object and their spelling.
    known: foldhash::HashMap<(usize, &'t str), usize>,
}

#[derive(Default)]
struct Key {
    /// With its quotes and colon.
    spelling: String,
    /// With the keys around it, joined by dots.
    header: String,
    /// `None` for a value that is not kept.
    field: Option<usize>,
    /// A prediction or reference, whose lists are read item by item.
    is_scored_text: bool,
    first_inside: Option<usize>,
    next: Option<usize>,
}

impl<'t, 'a> RowReader<'t, 'a> {
    pub fn new(table: &'t mut Table<'a>) -> Self {
        Self {
            table,
            keys: vec![Key::default()],
            known: foldhash::HashMap::default(),
        }
    }

    pub fn row(&mut self, json: &mut Scanner<'t>) -> Result<()> {
        if json.peek() != Some(b'{') {
            return Err(json.unexpected(r#"a row, an object like {"id": "q1", "correct": true}"#));
        }
        self.table.start_row(json.line);
        self.object(json, ROOT, 0)?;
        self.table.end_row()
    }

    fn object(&mut self, json: &mut Scanner<'t>, outer: usize, depth: usize) -> Result<()> {
        let mut previous: Option<usize> = None;
        let mut more = json.enter(b'}', depth)?;
        while more {
            let likely = previous.map_or(self.keys[outer].first_inside, |key| self.keys[key].next);
            json.peek();
            let key = match likely {
                Some(key) if json.eat_text(&self.keys[key].spelling) => key,
                _ => self.look_up(json, outer, previous)?,
            };
            self.value(json, key, depth + 1)?;
            previous = Some(key);
            more = json.more(b'}')?;
        }
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, json: &mut Scanner<'t>, key: usize, depth: usize) -> Result<()> {
        let decoded;
        let field = self.keys[key].field;
        let cell = match json.peek() {
            Some(b'"') => {
                let string = json.string()?;
                if field.is_none() {
                    return Ok(());
                } else if string.escaped && !self.needs_whole(key, string) {
                    Cell::Other
                } else {
                    decoded = string.decoded();
                    Cell::Text(&decoded)
                }
            }
            Some(b'{' | b'[') if self.keys[key].is_scored_text => {
                return self.texts(json, key, depth);
            }
            Some(b'{') => return self.object(json, key, depth),
            Some(b'[') => json.skip(depth).map(|()| Cell::Other)?,
            _ => json.literal()?,
        };
        field.map_or(Ok(()), |field| self.table.set(field, cell))
    }

    /// A long string in a column that can only be a metric is not worth decoding.
    fn needs_whole(&self, key: usize, string: Raw) -> bool {
        let is_metric = |field: usize| self.table.fields[field].role.content == Content::Metric;
        string.text.len() < 64 || !self.keys[key].field.is_some_and(is_metric)
    }

    fn texts(&mut self, json: &mut Scanner<'t>, key: usize, depth: usize) -> Result<()> {
        if json.peek() == Some(b'{') {
            let what = format!("`{}` holds an object, not text", self.keys[key].header);
            return Err(json.error(&what, "Write a string, or a list of strings."));
        }
        let mut more = json.enter(b']', depth)?;
        if !more && let Some(field) = self.keys[key].field {
            // No acceptable answer, as for SQuAD's unanswerable questions: the right one is empty.
            self.table.set(field, Cell::Text(""))?;
        }
        while more {
            self.value(json, key, depth + 1)?;
            more = json.more(b']')?;
        }
        Ok(())
    }

    #[inline(never)]
    fn look_up(
        &mut self,
        json: &mut Scanner<'t>,
        outer: usize,
        previous: Option<usize>,
    ) -> Result<usize> {
        let name = json.key()?;
        let key = match self.known.get(&(outer, name.text)) {
            Some(&key) => key,
            None => self.add(json, outer, name)?,
        };
        match previous {
            Some(previous) => self.keys[previous].next = Some(key),
            None => self.keys[outer].first_inside = Some(key),
        }
        Ok(key)
    }

    fn add(&mut self, json: &Scanner, outer: usize, name: Raw<'t>) -> Result<usize> {
        let header = match outer {
            ROOT => name.decoded().trim().to_owned(),
            _ => format!("{}.{}", self.keys[outer].header, name.decoded().trim()),
        };
        if header.len() > limits::NAME_BYTES {
            let what = format!("a key is over the limit of {} bytes", limits::NAME_BYTES);
            return Err(json.error(&what, "Write text as a value, not as a key."));
        }
        if self.keys.len() > limits::COLUMNS {
            bail!(too_many_columns(self.table.file));
        }
        let role = Role::of(&header, self.table.file.reading);
        self.known.insert((outer, name.text), self.keys.len());
        self.keys.push(Key {
            spelling: format!("\"{}\":", name.text),
            header,
            is_scored_text: matches!(role.content, Content::Prediction | Content::Reference),
            field: role.is_kept().then(|| self.table.field(role)),
            ..Key::default()
        });
        Ok(self.keys.len() - 1)
    }
}

//! Rows at a path of keys that may lead through lists, or end in an object with a key for each row.

use anyhow::Result;

use super::row::RowReader;
use super::scanner::Scanner;
use crate::metric::columns::last_key;
use crate::model::folded_name;
use crate::readers::rows::file::File;
use crate::readers::rows::role::Role;
use crate::readers::rows::table::Table;

/// The path of the document itself.
pub const TOP: &str = ".";
/// What the items of a document that is a list, or of JSON Lines, are called in a column's name.
const OUTER: &str = "outer";

pub fn joined(outer: &str, key: &str) -> String {
    if outer.is_empty() {
        key.to_owned()
    } else {
        format!("{outer}.{key}")
    }
}

struct Walk<'t, 'a> {
    file: &'a File<'a>,
    path: String,
    rows: RowReader<'t, 'a>,
    /// The plain values of the list items that the walk is inside.
    inherited: Vec<(Role, String)>,
}

/// The rows at `path`, from the values that follow in `json`, which are at `start`.
pub fn rows_at<'a>(
    file: &'a File<'a>,
    json: &Scanner,
    start: &str,
    path: &str,
) -> Result<Table<'a>> {
    let mut table = Table::new(file);
    let mut json = json.clone();
    let mut walk = Walk {
        file,
        path: if path == TOP {
            String::new()
        } else {
            folded_name(path)
        },
        rows: RowReader::new(&mut table),
        inherited: Vec::new(),
    };
    let start = folded_name(start);
    let mut after = json.clone();
    after.skip(0)?;
    if start.is_empty() && after.peek().is_some() {
        while json.peek().is_some() {
            walk.item(&mut json, "", 0)?;
        }
    } else {
        walk.value(&mut json, &start, 0)?;
    }
    table.check_limits()?;
    Ok(table)
}

impl<'t> Walk<'t, '_> {
    fn value(&mut self, json: &mut Scanner<'t>, at: &str, depth: usize) -> Result<()> {
        let leads_on = at.is_empty()
            || self
                .path
                .strip_prefix(at)
                .is_some_and(|rest| rest.starts_with('.'));
        match json.peek() {
            Some(b'[') if at == self.path || leads_on => {
                json.items(depth, |json| self.item(json, at, depth + 1))
            }
            Some(b'{') if at == self.path => json.members(depth, |json, key| self.keyed(json, key)),
            Some(b'{') if leads_on => json.members(depth, |json, key| {
                self.value(json, &joined(at, &folded_name(key)), depth + 1)
            }),
            _ => json.skip(depth),
        }
    }

    fn item(&mut self, json: &mut Scanner<'t>, at: &str, depth: usize) -> Result<()> {
        if at == self.path {
            return self.rows.row_with(json, &self.inherited);
        }
        let before = self.inherited.len();
        if json.peek() == Some(b'{') {
            let outer = if at.is_empty() { OUTER } else { at };
            json.clone().members(depth, |json, key| {
                json.cell(depth + 1, |_, cell| {
                    let role = || Role::inherited(&joined(outer, key), self.file);
                    self.inherited
                        .extend(cell.name().map(|text| (role(), text.into_owned())));
                    Ok(())
                })
            })?;
        }
        self.value(json, at, depth)?;
        self.inherited.truncate(before);
        Ok(())
    }

    fn keyed(&mut self, json: &mut Scanner<'t>, key: &str) -> Result<()> {
        self.inherited
            .push((Role::of("key", self.file), key.to_owned()));
        if json.peek() == Some(b'{') {
            self.rows.row_with(json, &self.inherited)?;
        } else {
            let name = Some(last_key(&self.path)).filter(|name| !name.is_empty());
            self.rows
                .bare_row(json, name.unwrap_or("value"), &self.inherited)?;
        }
        self.inherited.pop();
        Ok(())
    }
}

//! Maps, which Spark and DuckDB write for a dictionary. They read as a JSON object does.

use anyhow::{Result, bail};
use parquet::schema::types::ColumnDescPtr;

use super::column::Cells;
use crate::io::limits;
use crate::metric::columns::is_free_text;
use crate::readers::rows::role::Role;
use crate::readers::rows::table::{Table, too_many_columns};

/// One column of a map's values: a map of structs has several.
pub struct Map {
    /// The columns of its keys and of its values.
    pub places: [usize; 2],
    /// What stands before and after a key in the name of that key's column.
    outer: String,
    inner: String,
}

/// The maps that are not inside a list or another map.
pub fn maps(columns: &[ColumnDescPtr]) -> Vec<Map> {
    let repeated_once = || (columns.iter().enumerate()).filter(|(_, it)| it.max_rep_level() == 1);
    let mut maps = Vec::new();
    for (keys, column) in repeated_once() {
        let [outer @ .., entry, key] = column.path().parts() else {
            continue;
        };
        let is_map = key == "key" && ["key_value", "map", "entries"].contains(&entry.as_str());
        if !is_map || outer.last().is_none_or(|name| is_free_text(name)) {
            continue;
        }
        let value = [outer, &[entry.clone(), "value".to_owned()]].concat();
        maps.extend(repeated_once().filter_map(|(values, column)| {
            let inner = column.path().parts().strip_prefix(value.as_slice())?;
            Some(Map {
                places: [keys, values],
                outer: outer.join("."),
                inner: inner.iter().flat_map(|name| [".", name]).collect(),
            })
        }));
    }
    maps
}

impl Map {
    pub fn entries(&self) -> Entries<'_> {
        Entries {
            map: self,
            fields: foldhash::HashMap::default(),
            in_row: Vec::new(),
        }
    }
}

/// Reads one map into one table.
pub struct Entries<'a> {
    map: &'a Map,
    /// By key; `None` for one that is not kept.
    fields: foldhash::HashMap<String, Option<usize>>,
    in_row: Vec<Option<usize>>,
}

impl Entries<'_> {
    pub fn next_row(
        &mut self,
        keys: &mut Cells,
        values: &mut Cells,
        table: &mut Table,
    ) -> Result<()> {
        keys.next_row(|key| {
            // An empty or null map has one entry, with no key.
            let field = key.name().map(|key| self.field(&key, table)).transpose()?;
            self.in_row.push(field.flatten());
            Ok(())
        })?;
        let mut fields = self.in_row.drain(..);
        values.next_row(|cell| (fields.next().flatten()).map_or(Ok(()), |to| table.set(to, cell)))
    }

    fn field(&mut self, key: &str, table: &mut Table) -> Result<Option<usize>> {
        if let Some(&field) = self.fields.get(key) {
            return Ok(field);
        }
        if self.fields.len() >= limits::COLUMNS {
            bail!(too_many_columns(table.file));
        }
        if key.len() > limits::NAME_BYTES {
            let what = format!("a key is over the limit of {} bytes", limits::NAME_BYTES);
            bail!((table.file.whole(what)).fix("Write text as a value, not as a key."));
        }
        let Map { outer, inner, .. } = self.map;
        let role = Role::of(&format!("{outer}.{key}{inner}"), table.file);
        let field = role.is_kept().then(|| table.field(role));
        self.fields.insert(key.to_owned(), field);
        Ok(field)
    }
}

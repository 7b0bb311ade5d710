//! From a tool's file to flat rows.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail};
use indexmap::IndexMap;
use serde_json::Value;

use super::description::{Case, Is, Tool};
use super::recognise::is_json;
use crate::io::{limits, source};
use crate::model::{among, plain_name};
use crate::notice::Notice;
use crate::readers::harness::file_name;
use crate::readers::rows;

pub struct Row<'a> {
    pub path: &'a Path,
    /// Plain values and lists, by the paths of their keys.
    pub values: IndexMap<String, Value>,
}

impl Row<'_> {
    /// The value of a key, in any letter case.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let alike = || {
            Some(
                self.values
                    .iter()
                    .find(|(own, _)| own.eq_ignore_ascii_case(key))?
                    .1,
            )
        };
        self.values
            .get(key)
            .or_else(alike)
            .filter(|value| !value.is_null())
    }

    pub fn text(&self, key: &str) -> Option<String> {
        if key == "file" {
            return file_name(self.path).split('.').next().map(str::to_owned);
        }
        self.get(key).map(|value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        })
    }
}

pub struct Contents<'a> {
    pub rows: Vec<Row<'a>>,
    pub cases: Vec<Case>,
    /// The values that stand beside the list of rows, where the user may have added scores.
    pub beside: Values,
}

pub fn read<'a>(tool: &Tool, path: &'a Path) -> Result<Contents<'a>> {
    let is_json = is_json(&source::head(path)?);
    let documents = if is_json {
        let items = |document| match document {
            Value::Array(items) => items,
            document => vec![document],
        };
        Vec::from_iter(source::json_sequence(path)?.into_iter().flat_map(items))
    } else {
        table(path)?
    };
    let cases = tool
        .cases
        .iter()
        .flat_map(|cases| documents.iter().flat_map(cases))
        .collect();
    let keys = if is_json { tool.rows } else { "" };
    let keys = Vec::from_iter(keys.split_terminator('.'));
    let (mut found, mut beside) = (Vec::new(), Values::new());
    let repeated = |Repeated(key)| {
        Notice::new(format!("{}: {key} is repeated", path.display()))
            .fix("Give each row a name of its own.")
    };
    for document in (tool.prepare)(documents) {
        if let (Some(rows), Some(members)) = (keys.first(), document.as_object()) {
            for (key, value) in members.iter().filter(|(key, _)| key != rows) {
                flatten(&Tool::USUAL, &plain_name(key), value.clone(), &mut beside)
                    .map_err(repeated)?;
            }
        }
        collect(tool, document, &keys, 0, &IndexMap::new(), &mut found).map_err(repeated)?;
    }
    let rows = found.into_iter().map(|values| Row { path, values });
    let is_wanted = |row: &Row| {
        tool.only
            .is_none_or(|(key, text)| row.get(key).is_none_or(|own| own == text))
    };
    Ok(Contents {
        rows: rows.filter(is_wanted).collect(),
        cases,
        beside,
    })
}

/// Each row of a CSV file, as an object of strings.
fn table(path: &Path) -> Result<Vec<Value>> {
    let mut text = String::new();
    let mut bounded = source::open_text(path)?.take(limits::ROW_BYTES as u64 + 1);
    bounded
        .read_to_string(&mut text)
        .map_err(|error| source::unreadable(path, &error))?;
    if text.len() > limits::ROW_BYTES {
        bail!(source::too_long(path, 1));
    }
    let (header, rows) = rows::records(&text).unwrap_or_default();
    let is_used = |&column: &usize| {
        !header[column].is_empty()
            || rows
                .iter()
                .any(|row| row.get(column).is_some_and(|cell| !cell.is_empty()))
    };
    let width = (0..header.len()).rfind(is_used).map_or(0, |last| last + 1);
    let object = |(place, row): (usize, Vec<String>)| {
        if row.len() < width || row.iter().skip(width).any(|cell| !cell.is_empty()) {
            let what = format!(
                "{}: row {} has {} cells, and the header {width}",
                path.display(),
                place + 1,
                row.len()
            );
            bail!(
                Notice::new(what)
                    .fix("Give the file as its tool wrote it, from a run that finished.")
            );
        }
        Ok(Value::from_iter(header[..width].iter().cloned().zip(row)))
    };
    rows.into_iter().enumerate().map(object).collect()
}

type Values = IndexMap<String, Value>;

/// A key to which two items of one list give different numbers.
struct Repeated(String);

/// Follows `keys` from the `step`th on, into every item of the lists on the way.
fn collect(
    tool: &Tool,
    value: Value,
    keys: &[&str],
    step: usize,
    around: &Values,
    rows: &mut Vec<Values>,
) -> Result<(), Repeated> {
    match (value, keys.get(step)) {
        (Value::Array(items), _) => items
            .into_iter()
            .try_for_each(|item| collect(tool, item, keys, step, around, rows)),
        (Value::Object(mut members), Some(key)) => {
            let inner = members.swap_remove(*key).unwrap_or_default();
            let mut around = around.clone();
            if let Some(outer) = step.checked_sub(1) {
                let texts = members.into_iter().filter(|(_, value)| value.is_string());
                around.extend(texts.map(|(key, value)| (format!("{}.{key}", keys[outer]), value)));
            }
            collect(tool, inner, keys, step + 1, &around, rows)
        }
        (row @ Value::Object(_), None) => {
            let mut values = around.clone();
            flatten(tool, "", row, &mut values)?;
            rows.push(values);
            Ok(())
        }
        _ => Ok(()),
    }
}

fn flatten(tool: &Tool, path: &str, value: Value, values: &mut Values) -> Result<(), Repeated> {
    let inner = |key: &str| match plain_name(key) {
        key if among(tool.wrappers, &key) => path.to_owned(),
        key if path.is_empty() => key,
        key => format!("{path}.{key}"),
    };
    let key_of = |item: &Value| {
        tool.keyed_by
            .split_whitespace()
            .find_map(|key| Some(item[key].as_str()?.to_owned()))
    };
    match value {
        Value::Object(members) => members
            .into_iter()
            .try_for_each(|(key, value)| flatten(tool, &inner(&key), value, values))?,
        Value::Array(items)
            if !items.is_empty() && items.iter().all(|item| key_of(item).is_some()) =>
        {
            let mut listed = Values::new();
            for item in items {
                let mut own = Values::new();
                flatten(
                    tool,
                    &inner(&key_of(&item).unwrap_or_default()),
                    item,
                    &mut own,
                )?;
                for (key, value) in own {
                    if listed.get(&key).is_some_and(|earlier| *earlier != value)
                        && value.is_number()
                        && !matches!(tool.meaning(&key.to_lowercase()), Is::Other | Is::Spread)
                    {
                        return Err(Repeated(key));
                    }
                    listed.insert(key, value);
                }
            }
            values.extend(listed);
        }
        value => _ = values.insert(path.to_owned(), value),
    }
    Ok(())
}

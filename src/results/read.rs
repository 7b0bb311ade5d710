//! From the user's paths to the reader of each file.

use std::path::Path;

use anyhow::{Result, bail};
use serde_json::Value;

use super::{CasesBuilder, Located, Results, harness, source, tensors};
use crate::config::Reading;
use crate::notice::Notice;

/// Reads the parts of one run.
pub fn read(parts: &[Located], reading: &Reading) -> Result<Results> {
    let mut read = Vec::new();
    for part in parts {
        if part.files.is_empty() {
            bail!(Notice::new(format!("{}: no such file", part.name)).fix("Check the path."));
        }
        if let Some(mut results) = harness::read(part, reading)? {
            results.origin.clone_from(&part.name);
            read.push(results);
            continue;
        }
        for path in &part.files {
            let mut results = read_file(path, reading)?;
            results.origin = path.display().to_string();
            read.push(results);
        }
    }
    merge(read)
}

pub fn merge(mut parts: Vec<Results>) -> Result<Results> {
    match parts.pop() {
        Some(only) if parts.is_empty() => Ok(only),
        _ => bail!("give one results file"),
    }
}

fn read_file(path: &Path, reading: &Reading) -> Result<Results> {
    if let Some(results) = tensors::read(path)? {
        return Ok(results);
    }
    if let Some(results) = crate::baseline::read(path, &source::head(path)?, reading)? {
        return Ok(results);
    }
    let mut results = Results::default();
    let mut rows = Vec::new();
    match source::json::<Value>(path) {
        Ok(Value::Array(all)) => rows = all,
        Ok(Value::Object(object)) if !object.contains_key("id") => {
            for (key, value) in object {
                let text = value.as_str().map(str::to_owned);
                match (key.as_str(), value) {
                    ("suite", _) => results.lineage.suite = text,
                    ("model", _) => results.lineage.model = text,
                    ("commit", _) => results.lineage.commit = text,
                    ("gpu", _) => results.lineage.gpu = text,
                    ("driver", _) => results.lineage.driver = text,
                    ("n", n) => results.n = n.as_u64(),
                    ("tolerance", band) => results.tolerance = Some(serde_json::from_value(band)?),
                    ("cases", Value::Array(all)) => rows = all,
                    (_, value) => results.scores.extend(value.as_f64().map(|v| (key, v))),
                }
            }
        }
        _ => source::json_lines(path, |row, _| {
            rows.push(row);
            Ok(())
        })?,
    }
    let mut builder = CasesBuilder::default();
    let usual = ["category", "subject", "task", "slice"].map(str::to_owned);
    let slices = reading.slices.as_deref().unwrap_or(&usual);
    let text = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    for row in &rows {
        builder.case(&text(&row["id"]));
        for (key, value) in row.as_object().into_iter().flatten() {
            if reading.cluster.as_ref() == Some(key) {
                builder.cluster(key, &text(value));
            } else if slices.contains(key) {
                builder.slice(key, &text(value));
            } else if let Some(number) = value.as_f64().or(value.as_bool().map(f64::from))
                && key != "id"
            {
                builder.metric(key, number);
            }
        }
    }
    if !rows.is_empty() {
        results.cases = Some(builder.finish(&path.display().to_string())?);
    }
    Ok(results)
}

//! From a path to the harness that wrote its files.

use std::path::Path;

use anyhow::{Result, bail};

use super::sniff::{self, Opening};
use super::{
    Harness, Input, Role, garak, helm, inspect, junit, lm_eval, promptfoo, pytest_benchmark, value,
};
use crate::config::Reading;
use crate::io::source;
use crate::model::{Format, Results};
use crate::notice::Notice;
use crate::readers::Located;
use crate::readers::left_out::Omissions;

const HARNESSES: [Harness; 8] = [
    garak::HARNESS,
    helm::HARNESS,
    inspect::HARNESS,
    lm_eval::LIGHTEVAL,
    lm_eval::HARNESS,
    promptfoo::HARNESS,
    junit::HARNESS,
    pytest_benchmark::HARNESS,
];

/// Reads the run that `part` holds, or `None` when none of its files is a harness's.
pub fn read(part: &Located, reading: &Reading) -> Result<Option<Results>> {
    let mut found: Option<&Harness> = None;
    let (mut files, mut others) = (Vec::<&Path>::new(), Vec::new());
    for path in &part.files {
        let Some(harness) = recognise(path) else {
            others.push(path.as_path());
            continue;
        };
        if let Some(first) = found.filter(|first| first.name != harness.name) {
            bail!(
                Notice::new(format!(
                    "{} holds both {} output ({}) and {} output ({})",
                    part.name,
                    first.name,
                    files[0].display(),
                    harness.name,
                    path.display()
                ))
                .fix("Name one of them, or give each a suite of its own.")
            );
        }
        found = Some(harness);
        files.push(path);
    }
    let Some(harness) = found else {
        return Ok(None);
    };
    let unread = account_for(harness, &part.name, &others)?;
    let mut results = (harness.read)(&Input {
        name: &part.name,
        files,
        reading,
    })?;
    results.origin.clone_from(&part.name);
    // Not the names of its tasks, which differ from shard to shard and when one is added.
    if !results.is_of_tests() {
        results.lineage.suite = Some(harness.name.to_owned());
        results.format = Format::Harness(harness.name.to_owned());
    }
    results.warnings.extend(unread);
    let mut left_out = Omissions::default();
    left_out.extend(std::mem::take(&mut results.left_out));
    for path in others
        .iter()
        .filter(|path| matches!((harness.role)(&sniff::plain_name(path)), Role::Unrelated))
    {
        left_out.add(
            &path.display().to_string(),
            &format!("not {} output", harness.name),
        );
    }
    results.left_out = left_out.finish();
    Ok(Some(results))
}

fn recognise(path: &Path) -> Option<&'static Harness> {
    let opening = Opening::of(path)?;
    if !opening.is_unstructured() {
        return HARNESSES
            .iter()
            .find(|harness| (harness.recognises)(&opening));
    }
    // No other reader knows these endings, so the harness's says what is wrong with the file.
    match sniff::plain_name(path).rsplit_once('.')?.1 {
        "eval" => Some(&inspect::HARNESS),
        "xml" => Some(&junit::HARNESS),
        _ => None,
    }
}

/// Refuses a damaged file among those that were not recognised, and warns of any that might hold
/// results of another kind.
fn account_for(harness: &Harness, origin: &str, others: &[&Path]) -> Result<Option<Notice>> {
    const DATA: [&str; 6] = [".json", ".jsonl", ".csv", ".tsv", ".parquet", ".npz"];
    let mut unread = Vec::new();
    for path in others {
        let name = sniff::plain_name(path);
        match (harness.role)(&name) {
            Role::Results => {
                // An empty file and a Git LFS pointer have errors of their own.
                source::open_text(path)?;
                bail!(
                    Notice::new(format!(
                        "{}: named like {} output, but it is cut short or something else",
                        path.display(),
                        harness.name
                    ))
                    .fix("Run the eval again, or move the file away if it is no part of this run.")
                );
            }
            Role::Unrelated if DATA.iter().any(|ending| name.ends_with(ending)) => {
                unread.push(path.display());
            }
            _ => {}
        }
    }
    Ok((!unread.is_empty()).then(|| {
        let (name, unread) = (harness.name, value::some_of(unread));
        Notice::new(format!(
            "{origin} was read as {name} output, without {unread}"
        ))
        .fix("To gate another file, give it a suite of its own.")
    }))
}

/// Whether its cases have words that a report gives without `show`: a message, or an id of their own.
pub fn quotes_unasked(format: &Format) -> bool {
    *format == Format::Tests || *format == Format::Harness(lm_eval::HARNESS.name.to_owned())
}

//! An Inspect log in either of its forms, without the transcripts.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use zip::ZipArchive;

use crate::config::Reading;
use crate::io::source;
use crate::notice::Notice;
use crate::readers::harness::metadata::Metadata;
use crate::readers::harness::sniff::Opening;
use crate::readers::harness::value::{count, digest, text};

#[derive(Deserialize)]
pub struct Header {
    /// Absent from the header that a running eval keeps.
    pub status: Option<String>,
    pub eval: Spec,
    /// The solvers, with their templates and system messages.
    #[serde(default)]
    pub plan: Value,
    pub results: Option<Totals>,
    #[serde(default)]
    pub invalidated: bool,
}

#[derive(Deserialize)]
pub struct Spec {
    pub task: String,
    pub model: String,
    pub created: String,
    pub run_id: Option<String>,
    /// Kept by a retry.
    pub task_id: Option<String>,
    pub eval_set_id: Option<String>,
    #[serde(default)]
    pub task_args: Value,
    #[serde(default)]
    pub task_version: Value,
    #[serde(default)]
    pub model_args: Value,
    #[serde(default)]
    pub model_generate_config: Value,
    #[serde(default)]
    pub packages: Value,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Totals {
    #[serde(deserialize_with = "count")]
    pub total_samples: u64,
    #[serde(deserialize_with = "count")]
    pub completed_samples: u64,
    pub early_stopping: Option<IgnoredAny>,
    pub scores: Vec<Scorer>,
}

/// The metrics of one scorer under one reducer of epochs.
#[derive(Deserialize)]
pub struct Scorer {
    /// The scorer's name, or a key of its scores where those are dictionaries.
    pub name: String,
    pub scorer: String,
    pub reducer: Option<String>,
    pub metrics: IndexMap<String, Metric>,
}

#[derive(Deserialize)]
pub struct Metric {
    pub name: String,
    pub group: Option<String>,
    #[serde(default)]
    pub value: Value,
    #[serde(default)]
    pub params: Value,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Body {
    pub samples: Option<Vec<Sample>>,
    pub reductions: Option<Vec<Reduction>>,
}

/// One epoch of one case.
#[derive(Deserialize)]
pub struct Sample {
    pub id: Value,
    #[serde(deserialize_with = "count")]
    pub epoch: u64,
    pub scores: Option<HashMap<String, Score>>,
    #[serde(default)]
    pub metadata: Metadata,
    pub error: Option<IgnoredAny>,
    #[serde(default, deserialize_with = "prompt_digest")]
    pub input: Option<String>,
}

/// Of an input's text alone, since each message has a random id. A summary shortens long text, so
/// only its start counts, and both forms of a log agree.
fn prompt_digest<'de, D: Deserializer<'de>>(source: D) -> Result<Option<String>, D::Error> {
    fn words(input: &Value) -> Vec<&str> {
        match input {
            Value::String(text) => text.split_whitespace().take(100).collect(),
            Value::Array(parts) => parts.iter().flat_map(words).collect(),
            _ => ["content", "text"]
                .iter()
                .filter_map(|key| input.get(key))
                .flat_map(words)
                .collect(),
        }
    }
    Ok(Some(digest(&words(&Value::deserialize(source)?).join(" "))))
}

/// Each case's score over its epochs.
#[derive(Deserialize)]
pub struct Reduction {
    pub scorer: String,
    pub reducer: Option<String>,
    pub samples: Vec<Score>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Score {
    pub sample_id: Value,
    pub value: Value,
}

pub fn header(path: &Path) -> Result<Header> {
    let Some(mut archive) = Archive::open(path)? else {
        return source::json(path);
    };
    match archive.member("header.json")? {
        Some(header) => Ok(header),
        None => Ok(archive
            .member("_journal/start.json")?
            .ok_or_else(|| damaged(path))?),
    }
}

pub fn body(path: &Path, reading: &Reading) -> Result<Body> {
    let Some(mut archive) = Archive::open(path)? else {
        return source::json(path);
    };
    let mut samples: Option<Vec<Sample>> = archive.member("summaries.json")?;
    // A summary leaves out metadata of over 1 KB, which only the sample's own file then has.
    let asked = || reading.slices.iter().flatten().chain(&reading.cluster);
    let lacks = |sample: &&mut Sample| asked().any(|field| sample.metadata.was_removed(field));
    for sample in samples.iter_mut().flatten().filter(lacks) {
        let id = text(&sample.id).unwrap_or_default();
        let whole: Option<Sample> =
            archive.member(&format!("samples/{id}_epoch_{}.json", sample.epoch))?;
        sample.metadata = whole
            .ok_or_else(|| damaged(path))?
            .metadata
            .narrowed(reading, &[]);
    }
    Ok(Body {
        samples,
        reductions: archive.member("reductions.json")?,
    })
}

/// The samples with these ids, transcripts and all, one at a time.
pub fn whole_samples(
    path: &Path,
    is_wanted: &dyn Fn(&Value) -> bool,
    each: &mut dyn FnMut(Value),
) -> Result<()> {
    let Some(mut archive) = Archive::open(path)? else {
        return source::json_items(path, &["samples"], &mut |sample| {
            if is_wanted(&sample["id"]) {
                each(sample);
            }
        });
    };
    let summaries: Vec<Sample> = archive.member("summaries.json")?.unwrap_or_default();
    for Sample { id, epoch, .. } in summaries.iter().filter(|it| is_wanted(&it.id)) {
        let name = format!(
            "samples/{}_epoch_{epoch}.json",
            text(id).unwrap_or_default()
        );
        archive.member(&name)?.into_iter().for_each(&mut *each);
    }
    Ok(())
}

struct Archive<'a> {
    path: &'a Path,
    zip: ZipArchive<BufReader<File>>,
}

impl<'a> Archive<'a> {
    /// `None` for a JSON log.
    fn open(path: &'a Path) -> Result<Option<Self>> {
        if Opening::of(path).is_none_or(|it| it.first_member.is_none()) {
            return Ok(None);
        }
        let file = source::open_file(path).with_context(|| path.display().to_string())?;
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|_| damaged(path))?;
        Ok(Some(Self { path, zip }))
    }

    fn member<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        let Some(index) = self.zip.index_for_name(name) else {
            return Ok(None);
        };
        let member = self.zip.by_index(index).map_err(|_| damaged(self.path))?;
        source::json_from(member, &format!("{}/{name}", self.path.display())).map(Some)
    }
}

fn damaged(path: &Path) -> Notice {
    Notice::new(format!(
        "{}: the log is cut short or damaged",
        path.display()
    ))
    .fix("Inspect probably stopped while writing. Run the eval again.")
}

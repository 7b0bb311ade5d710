//! lm-eval's file names: `results_STAMP.json` and `samples_TASK_STAMP.jsonl`.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::readers::harness::{runs, sniff};

pub struct Name {
    stem: String,
    /// Such as `2026-03-01T12-00-00.123456`, and shared by the files of one run.
    pub stamp: Option<String>,
}

impl Name {
    pub fn of(path: &Path) -> Self {
        Self::parse(&sniff::plain_name(path))
    }

    pub fn parse(name: &str) -> Self {
        let stem = name.strip_suffix(".jsonl").or(name.strip_suffix(".json"));
        let stem = stem.unwrap_or_default();
        let stamped = stem.rsplit_once('_').filter(|(_, end)| time(end).is_some());
        Self {
            stem: stamped.map_or(stem, |(stem, _)| stem).to_owned(),
            stamp: stamped.map(|(_, stamp)| stamp.to_owned()),
        }
    }

    /// Empty for a samples file that was renamed: its rows do not name their task.
    pub fn task(&self) -> &str {
        self.stem.strip_prefix("samples_").unwrap_or_default()
    }

    pub fn time(&self) -> Option<SystemTime> {
        time(self.stamp.as_ref()?)
    }
}

fn time(stamp: &str) -> Option<SystemTime> {
    let (day, clock) = stamp.split_once('T')?;
    runs::instant(&format!("{day}T{}", clock.replace('-', ":")))
}

pub fn samples_of(summary: &Path, task: &str) -> Option<PathBuf> {
    let stamp = Name::of(summary).stamp?;
    sniff::beside(summary, &format!("samples_{task}_{stamp}.jsonl"))
}

/// `--output_path out/mine.json` gives `mine_STAMP.json`, so only the ending is known.
pub fn summary_of(samples: &Path) -> Option<PathBuf> {
    let ending = format!("_{}.json", Name::of(samples).stamp?);
    let entries = samples.with_file_name(".").read_dir().ok()?.flatten();
    let paths = entries.map(|entry| samples.with_file_name(entry.file_name()));
    paths
        .filter(|it| sniff::plain_name(it).ends_with(&ending))
        .min()
}

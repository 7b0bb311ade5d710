//! Finding past reports, and putting them in order.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, bail};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::log;
use crate::notice::Notice;
use crate::report::{self, Report};
use crate::verdict::Verdict;

pub const REPORT: &str = "report.json";

#[derive(Default)]
pub struct Archive {
    /// Oldest first; never empty.
    pub runs: Vec<Run>,
    /// What could not be read, a line each.
    pub skipped: Vec<String>,
    /// A shard has no verdict: the report of the `gate` that joins the shards stands for them.
    pub shard_parts: usize,
    unjudged: usize,
}

pub struct Run {
    pub report: Report,
    pub started: Option<SystemTime>,
    pub path: PathBuf,
}

pub fn read(folders: &[PathBuf]) -> Result<Archive> {
    let mut archive = Archive::default();
    let mut paths = Vec::new();
    for folder in folders {
        archive.find(folder, &mut paths)?;
    }
    let runs: Vec<_> = paths.into_par_iter().map(Run::read).collect();
    let mut seen = HashSet::new();
    for run in runs {
        match run {
            Err(error) => archive.skip(error.into()),
            Ok((_, digest)) if !seen.insert(digest) => {}
            Ok((run, _)) if run.report.shard.is_some() => archive.shard_parts += 1,
            // Neither recording a baseline nor bisecting judges the commit that it ran on.
            Ok((Run { report, .. }, _))
                if report.bisect.is_some() || report.suites.iter().any(|it| it.noise.is_some()) =>
            {
                archive.unjudged += 1
            }
            Ok((run, _)) => archive.runs.push(run),
        }
    }
    if archive.runs.is_empty() {
        bail!(archive.nothing_in(folders));
    }
    archive.runs.sort_by_cached_key(|run| {
        let context = &run.report.context;
        let attempt = (context.run_id, context.run_attempt);
        (run.started, attempt, numbers_in_order(&run.path))
    });
    Ok(archive)
}

impl Archive {
    /// The worst among the jobs of each workflow's last run, so that no model hides another.
    pub fn latest_verdict(&self) -> Option<Verdict> {
        let attempt = |report: &Report| Some((report.context.run_id?, report.context.run_attempt));
        let reports = || self.runs.iter().map(|run| &run.report);
        let by_workflow = reports().map(|report| {
            let key = report.context.comment_key.as_deref();
            let file = key
                .and_then(|key| key.split_once('/'))
                .map(|(file, _)| file);
            ((file, &report.context.directory), report)
        });
        let lasts: HashMap<_, _> = by_workflow.collect();
        let attempts = HashSet::<_>::from_iter(lasts.values().filter_map(|last| attempt(last)));
        let jobs = reports().filter(|job| attempt(job).is_some_and(|it| attempts.contains(&it)));
        jobs.chain(lasts.into_values()).map(|job| job.verdict).max()
    }

    fn find(&mut self, folder: &Path, paths: &mut Vec<PathBuf>) -> Result<()> {
        if let Err(error) = folder.metadata() {
            bail!(
                Notice::new(format!("{}: cannot read: {error}", folder.display()))
                    .fix("Give the folder that `gh run download --dir` wrote.")
            );
        }
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if !entry.file_type().is_file() => {}
                Ok(entry) if entry.depth() > 0 && entry.file_name() != REPORT => {}
                Ok(entry) => paths.push(entry.into_path()),
                Err(error) => self.skip(Notice::new(error.to_string())),
            }
        }
        Ok(())
    }

    fn skip(&mut self, why: Notice) {
        if !self.skipped.contains(&why.message) {
            log::warning(&Notice::new(format!("skipped {}", why.message)));
            self.skipped.push(why.message);
        }
    }

    fn nothing_in(&self, folders: &[PathBuf]) -> Notice {
        let mut place = folders[0].display().to_string();
        if folders.len() > 1 {
            place += " and the other folders";
        }
        if self.shard_parts > 0 {
            return Notice::new(format!("{place}: there are only parts of sharded runs"))
                .fix("Download the artifact of the job that gates the shards.");
        }
        if self.unjudged > 0 {
            return Notice::new(format!(
                "{place}: there are only reports of `baseline` and `bisect`"
            ))
            .fix("Make the page after a run that is gated.");
        }
        Notice::new(format!("{place}: there is no readable {REPORT}"))
            .fix("Download the artifact of each past run into a folder of its own:")
            .snippet("gh run download RUN_ID --dir runs/RUN_ID")
    }
}

impl Run {
    /// With a digest that is the same for a copy of the report.
    fn read(path: PathBuf) -> Result<(Self, u64)> {
        let report = report::read(&path)?;
        let mut digest = DefaultHasher::new();
        serde_json::to_vec(&report)?.hash(&mut digest);
        let started = (report.context.started.as_deref())
            .and_then(|text| humantime::parse_rfc3339_weak(text).ok());
        let run = Self {
            report,
            started,
            path,
        };
        Ok((run, digest.finish()))
    }
}

/// A key that sorts `run-9` before `run-10`.
fn numbers_in_order(path: &Path) -> Vec<(usize, Vec<u8>)> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let pieces = bytes.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    pieces.map(|piece| (piece.len(), piece.to_vec())).collect()
}

//! Joining the parts that shards wrote into one run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::shard::{FORMAT, KIND, Part, SuitePart};
use crate::config::Suite;
use crate::gpu;
use crate::io::source;
use crate::model::Lineage;
use crate::notice::Notice;
use crate::readers::{self, Age, Located};
use crate::trial::inputs::{MIXED_GPUS, Run};
use crate::verdict::{Stop, Verdict};

/// The parts of one run, in shard order, each with the folder that it is in.
pub struct Parts(Vec<(PathBuf, Part)>);

impl Parts {
    /// The parts at or below these paths, if there are any.
    pub fn find(names: &[String]) -> Result<Option<Self>, Stop> {
        let mut parts = Vec::new();
        let mut without_part = None;
        for name in names {
            let before = parts.len();
            for path in readers::locate(name)?
                .files
                .iter()
                .filter(|path| is_part(path))
            {
                let part: Part = source::json(path)?;
                if part.format != FORMAT {
                    let message =
                        format!("{}: the part has format {}", path.display(), part.format);
                    return Err(Notice::new(message)
                        .fix("Use one gpu-ci version in every job.")
                        .into());
                }
                parts.push((path.parent().unwrap_or(path).to_owned(), part));
            }
            without_part = without_part.or((parts.len() == before).then_some(name));
        }
        parts.sort_by_key(|(_, part)| part.shard.index);
        let parts = Self(parts);
        if parts.0.is_empty() {
            return Ok(None);
        }
        let stray = without_part.map(|name| format!("{name} holds no shard's part"));
        if let Some(fault) = parts.fault().or(stray) {
            let mut notice = Notice::new(fault)
                .fix("Give each shard's --out folder once, all from the same run.");
            // In a matrix that fails fast, one shard's crash is why the others are missing.
            notice.cause = parts.failure().map(|stop| stop.notice.message);
            return Err(Stop::new(Verdict::Mismatch, notice));
        }
        Ok(Some(parts))
    }

    fn each(&self) -> impl Iterator<Item = &Part> {
        self.0.iter().map(|(_, part)| part)
    }

    /// Why these are not one whole run.
    fn fault(&self) -> Option<String> {
        let count = self.each().next()?.shard.count;
        if let Some(other) = self.each().find(|part| part.shard.count != count) {
            return Some(format!(
                "shard {} is of another run than those of {count}",
                other.shard
            ));
        }
        if let Some(pair) = self
            .0
            .windows(2)
            .find(|pair| pair[0].1.shard == pair[1].1.shard)
        {
            return Some(format!("shard {} is repeated", pair[0].1.shard));
        }
        if let Some(index) =
            (1..=count).find(|index| self.each().all(|part| part.shard.index != *index))
        {
            return Some(format!("shard {index}/{count} is missing"));
        }
        let commits = BTreeSet::from_iter(self.each().filter_map(|part| part.commit.as_deref()));
        (commits.len() > 1).then(|| {
            format!(
                "the shards are of mixed commits: {}",
                Vec::from_iter(commits).join(", ")
            )
        })
    }

    /// GPU-minutes and cost, over all shards.
    pub fn spent(&self) -> (Option<f64>, Option<f64>) {
        let total = |of: fn(&Part) -> Option<f64>| self.each().filter_map(of).reduce(|a, b| a + b);
        (total(|part| part.gpu_minutes), total(|part| part.cost))
    }

    /// Shards of commands with no results have given their verdicts themselves.
    pub fn hold_results(&self) -> bool {
        (self.each().flat_map(|part| &part.suites)).any(|suite| !suite.results.is_empty())
    }

    /// The worst of the shards that did not pass.
    fn failure(&self) -> Option<Stop> {
        let failed = self.each().filter(|part| part.verdict != Verdict::Pass);
        let part = failed.max_by_key(|part| part.verdict)?;
        let failure = part.failure.as_deref().unwrap_or_default();
        let notice = Notice::new(format!("shard {} failed: {failure}", part.shard));
        Some(Stop::new(
            part.verdict,
            notice.fix("That shard's own report says more."),
        ))
    }

    /// Each shard's entry for a suite, once every shard is seen to have passed.
    fn entries(&self, suite: &Suite, with_results: bool) -> Result<Vec<&SuitePart>, Stop> {
        if let Some(stop) = self.failure() {
            return Err(stop);
        }
        let entries = self.each().map(|part| {
            let of_kind = || {
                part.suites
                    .iter()
                    .filter(|own| own.results.is_empty() != with_results)
            };
            let unnamed = |own: &SuitePart| own.name.is_none() || suite.name.is_none();
            let own = of_kind()
                .find(|own| own.name == suite.name || (unnamed(own) && of_kind().count() == 1));
            own.ok_or_else(|| {
                Notice::new(format!(
                    "shard {} holds no results of this suite",
                    part.shard
                ))
                .fix("Give the shards and the gate the same config and --suite.")
                .into()
            })
        });
        entries.collect()
    }

    /// What the shards said of a suite, each thing once.
    fn warnings(&self, entries: &[&SuitePart]) -> Vec<Notice> {
        let mut warnings = IndexMap::new();
        for (part, own) in self.each().zip(entries) {
            for warning in &own.warnings {
                let message = format!("shard {}: {}", part.shard, warning.message);
                (warnings.entry(&warning.message)).or_insert(Notice {
                    message,
                    ..warning.clone()
                });
            }
        }
        warnings.into_values().collect()
    }

    /// For a command with no results: its warnings, if every shard ran it and passed.
    pub fn passed(&self, suite: &Suite) -> Result<Vec<Notice>, Stop> {
        Ok(self.warnings(&self.entries(suite, false)?))
    }

    pub fn read(&self, suite: &Suite) -> Result<Run, Stop> {
        let entries = self.entries(suite, true)?;
        let locate = |((folder, part), own): (&(PathBuf, Part), &&SuitePart)| Located {
            name: format!("shard {}", part.shard),
            files: own.results.iter().map(|file| folder.join(file)).collect(),
            age: Age::Unknown,
        };
        let located: Vec<_> = self.0.iter().zip(&entries).map(locate).collect();
        let mut gpus = Vec::from_iter(self.each().filter_map(|part| part.gpu.as_deref()));
        gpus.dedup_by_key(|name| gpu::model_slug(name));
        let known = Lineage {
            commit: self.each().find_map(|part| part.commit.clone()),
            gpu: gpus
                .first()
                .map(|gpu| if gpus.len() > 1 { MIXED_GPUS } else { gpu }.to_owned()),
            driver: self.each().find_map(|part| part.driver.clone()),
            ..Lineage::default()
        };
        let mut run = Run::read(&located, suite, &known)?;
        run.results.warnings.extend(self.warnings(&entries));
        run.unfinished = entries.iter().find_map(|own| own.unfinished);
        Ok(run)
    }
}

fn is_part(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("part-")
        && name.ends_with(".json")
        && source::head(path).is_ok_and(|head| head.contains(KIND))
}

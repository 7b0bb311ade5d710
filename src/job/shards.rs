//! The part that each shard writes, and joining the parts again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::judge::{MIXED_GPUS, Run};
use super::{Stop, proposal, suite};
use crate::config::{Plan, Shard, Suite};
use crate::notice::Notice;
use crate::report::{self, Report};
use crate::results::{self, Lineage, Located, source};
use crate::verdict::Verdict;
use crate::{baseline, files, gpu};

const KIND: &str = "gpu-ci-part";
const FORMAT: u32 = 1;

/// `part-I-of-N.json`.
#[derive(Serialize, Deserialize)]
pub struct Part {
    kind: String,
    format: u32,
    shard: Shard,
    commit: Option<String>,
    gpu: Option<String>,
    driver: Option<String>,
    verdict: Verdict,
    /// Why the verdict is no pass.
    failure: Option<String>,
    gpu_minutes: Option<f64>,
    cost: Option<f64>,
    suites: Vec<SuitePart>,
}

#[derive(Serialize, Deserialize)]
struct SuitePart {
    name: Option<String>,
    /// Relative to the part's own file.
    results: Vec<PathBuf>,
}

impl Part {
    /// Marks the shard unfinished at once, so that an earlier run's part never stands in for it.
    pub fn begin(shard: Shard, plan: &Plan, out: &Path) -> Result<Self, Stop> {
        if plan.suites.is_empty() {
            let notice = Notice::new("--shard has nothing to run");
            return Err(notice
                .fix("Pass --run and --results, or list `suites` in the config.")
                .into());
        }
        let part = Self {
            kind: KIND.to_owned(),
            format: FORMAT,
            shard,
            commit: None,
            gpu: None,
            driver: None,
            verdict: Verdict::Crashed,
            failure: Some("it was stopped before its end".to_owned()),
            gpu_minutes: None,
            cost: None,
            suites: Vec::new(),
        };
        part.write(out).map(|()| part)
    }

    fn suffix(&self) -> String {
        format!("{}-of-{}", self.shard.index, self.shard.count)
    }

    fn write(&self, out: &Path) -> Result<(), Stop> {
        let json = serde_json::to_string_pretty(self).map_err(anyhow::Error::from)?;
        let path = out.join(format!("part-{}.json", self.suffix()));
        Ok(files::write_atomically(&path, json + "\n")?)
    }

    /// Keeps a suite's results in the stored format, which holds no prompts.
    pub fn add(&mut self, suite: &Suite, stem: &str, run: &Run, out: &Path) -> Result<(), Stop> {
        let named =
            |ending: &str| PathBuf::from(format!("parts/{stem}.{}.{ending}", self.suffix()));
        let mut results = Vec::new();
        if run.results.tensors.is_empty() {
            results.push(named("json"));
            baseline::write(&out.join(&results[0]), &run.results)?;
        } else {
            for (place, file) in run.files.iter().enumerate() {
                results.push(named(&format!("{place}.arrays")));
                proposal::copy(file, &out.join(&results[place]))?;
            }
        }
        let name = suite.name.clone();
        self.suites.push(SuitePart { name, results });
        Ok(())
    }

    pub fn finish(mut self, report: &Report, out: &Path) -> Result<(), Stop> {
        let runner = report.runner.clone().unwrap_or_default();
        let lineage = suite::lineage_of(&runner, &report.context);
        (self.commit, self.gpu, self.driver) = (lineage.commit, lineage.gpu, lineage.driver);
        (self.gpu_minutes, self.cost) = (report.gpu_minutes, report.cost);
        self.verdict = report.worst_verdict();
        self.failure = (self.verdict != Verdict::Pass).then(|| report::finding(report));
        self.write(out)
    }
}

/// The parts of one run, in shard order, each with the folder that it is in.
pub struct Parts(Vec<(PathBuf, Part)>);

impl Parts {
    /// The parts at or below these paths, if there are any.
    pub fn find(names: &[String]) -> Result<Option<Self>, Stop> {
        let mut parts = Vec::new();
        let mut without_part = None;
        for name in names {
            let before = parts.len();
            for path in results::locate(name)?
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
            let fix = "Give each shard's --out folder once, all from the same run.";
            return Err(Stop::new(Verdict::Mismatch, Notice::new(fault).fix(fix)));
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

    pub fn read(&self, suite: &Suite) -> Result<Run, Stop> {
        if let Some(part) = self
            .each()
            .filter(|part| part.verdict != Verdict::Pass)
            .max_by_key(|part| part.verdict)
        {
            let failure = part.failure.as_deref().unwrap_or_default();
            let notice = Notice::new(format!("shard {} failed: {failure}", part.shard));
            return Err(Stop::new(
                part.verdict,
                notice.fix("That shard's own report says more."),
            ));
        }
        let mut located = Vec::new();
        for (folder, part) in &self.0 {
            let own = |own: &&SuitePart| {
                own.name == suite.name
                    || (part.suites.len() == 1 && (own.name.is_none() || suite.name.is_none()))
            };
            let Some(own) = part.suites.iter().find(own) else {
                let notice = Notice::new(format!(
                    "shard {} holds no results of this suite",
                    part.shard
                ));
                return Err(notice
                    .fix("Give the shards and the gate the same config and --suite.")
                    .into());
            };
            let files: Vec<PathBuf> = own.results.iter().map(|file| folder.join(file)).collect();
            let name = format!("shard {}", part.shard);
            located.push(Located { name, files });
        }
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
        Run::read(&located, suite, &known)
    }
}

fn is_part(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("part-")
        && name.ends_with(".json")
        && source::head(path).is_ok_and(|head| head.contains(KIND))
}

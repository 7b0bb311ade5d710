//! The `--out` folder.

mod earlier_proposals;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use self::earlier_proposals::EarlierProposals;
use crate::config::Suite;
use crate::io::files::{self, not_ours};
use crate::notice::Notice;
use crate::report::{self, Report};
use crate::sys::files::is_device_name;
use crate::verdict::Verdict;

/// The name of a suite that neither the config nor its results name.
pub const UNNAMED: &str = "eval";
const IGNORE_ALL: &str = "*\n";

/// Creates the folder, and refuses one where a report would replace a file of the user's.
pub fn prepare(out: &Path) -> Result<()> {
    let is_new = !out.exists();
    if let Err(error) = fs::create_dir_all(out) {
        bail!(
            Notice::new(format!(
                "{}: cannot create the folder: {error}",
                out.display()
            ))
            .fix("Give --out a folder that can be written.")
        );
    }
    if is_new {
        // Keeps logs and reports out of the user's commits.
        files::write_atomically(&out.join(".gitignore"), IGNORE_ALL)?;
    }
    match reports(out).find(|(_, owner)| *owner == Owner::User) {
        Some((path, _)) => bail!(not_ours(&path)),
        None => Ok(()),
    }
}

#[derive(PartialEq)]
enum Owner {
    Nobody,
    GpuCi,
    User,
}

/// The report's two files, and whose they are now.
fn reports(out: &Path) -> impl Iterator<Item = (PathBuf, Owner)> {
    let is_our_json: fn(&str) -> bool = |head| head.contains(report::KIND);
    let kinds = [
        ("report.json", is_our_json),
        ("report.md", report::is_rendered_report),
    ];
    kinds.into_iter().map(|(name, is_ours)| {
        let path = out.join(name);
        // Not through the results' reader, which gives up once the job is cancelled.
        let owner = match files::first_text(&path).as_str() {
            "" => Owner::Nobody,
            head if is_ours(head) => Owner::GpuCi,
            _ => Owner::User,
        };
        (path, owner)
    })
}

/// The first thing that a job does. Whatever then kills it, the folder says that it did not finish.
pub fn begin(report: &Report, out: &Path) -> Result<EarlierProposals> {
    let notice = Notice::new("the job did not finish")
        .cause(
            "It is still running, or it was cancelled or killed before it could write its report.",
        )
        .fix("The job's log, and the logs beside this report, show how far it got.");
    let unfinished = Report {
        verdict: Verdict::Crashed,
        problems: vec![notice],
        ..report.clone()
    };
    replace_earlier_run(&unfinished, out)
}

/// Puts `report` in the place of an earlier run's.
pub fn replace_earlier_run(report: &Report, out: &Path) -> Result<EarlierProposals> {
    let proposals = EarlierProposals::named_by_report(out);
    match write_report(report, out) {
        Ok(()) => Ok(proposals),
        Err(error) => {
            proposals.remove(None);
            Err(error)
        }
    }
}

/// Whether we made the folder.
pub fn is_ours(out: &Path) -> bool {
    files::first_text(&out.join(".gitignore")) == IGNORE_ALL
}

/// A log of ours always has the suite's env file beside it.
pub fn refuse_foreign_logs(out: &Path, stem: &str) -> Result<(), Notice> {
    let path = |ending: &str| out.join(format!("{stem}.{ending}"));
    let mut logs = ["log", "service.log"].map(path).into_iter();
    match logs.find(|log| log.exists() && !path("env").exists()) {
        Some(log) => Err(not_ours(&log)),
        None => Ok(()),
    }
}

/// Leaves this report or none: never an earlier one, nor half of each.
pub fn write_report(report: &Report, out: &Path) -> Result<()> {
    let write = || {
        prepare(out)?;
        files::write_atomically(&out.join("report.json"), report::json(report)?)?;
        let markdown = report::markdown(report, &[], usize::MAX)?;
        files::write_atomically(&out.join("report.md"), markdown)
    };
    write().inspect_err(|_| {
        for (path, _) in reports(out).filter(|(_, owner)| *owner == Owner::GpuCi) {
            // Neither needs room on the disk, and emptying needs no right to change the folder.
            let _ = fs::remove_file(&path).or_else(|_| fs::write(&path, ""));
        }
    })
}

/// Each suite's name as a file name of its own.
pub fn stems(suites: &[Suite]) -> Vec<String> {
    let mut taken = HashSet::new();
    let stem = |suite: &Suite| {
        let name = suite.name.as_deref().unwrap_or(UNNAMED).chars().take(60);
        let plain = |c: char| {
            if c.is_alphanumeric() || c == '_' {
                c
            } else {
                '-'
            }
        };
        let name: String = name.map(plain).collect();
        let mut stem = Some(name.trim_matches('-'))
            .filter(|stem| !stem.is_empty())
            .unwrap_or(UNNAMED)
            .to_owned();
        while is_device_name(&stem) || !taken.insert(stem.to_lowercase()) {
            stem.push('_');
        }
        stem
    };
    suites.iter().map(stem).collect()
}

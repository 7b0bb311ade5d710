//! The `--out` folder.

use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail};

use super::judge::UNNAMED;
use crate::config::Suite;
use crate::io::files::{self, not_ours};
use crate::notice::Notice;
use crate::report::{self, Report};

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
    let is_our_json: fn(&str) -> bool = |head| head.contains(report::KIND);
    let files = [
        ("report.json", is_our_json),
        ("report.md", report::is_rendered_report),
    ];
    for (name, is_ours) in files {
        let path = out.join(name);
        // Not through the results' reader, which gives up once the job is cancelled.
        let mut head = Vec::new();
        let _ = fs::File::open(&path).and_then(|file| file.take(4096).read_to_end(&mut head));
        if !head.is_empty() && !is_ours(&String::from_utf8_lossy(&head)) {
            bail!(not_ours(&path));
        }
    }
    Ok(())
}

/// Whether we made the folder, or the last report in it proposed this file.
pub fn holds_our_proposal(out: &Path, path: &Path) -> bool {
    let text = |name: &str| fs::read_to_string(out.join(name)).unwrap_or_default();
    let named = serde_json::to_string(path).is_ok_and(|path| text("report.json").contains(&path));
    named || text(".gitignore") == IGNORE_ALL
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

pub fn write_report(report: &Report, out: &Path) -> Result<()> {
    prepare(out)?;
    files::write_atomically(&out.join("report.json"), report::json(report)?)?;
    files::write_atomically(
        &out.join("report.md"),
        report::markdown(report, &[], usize::MAX)?,
    )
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
        while !taken.insert(stem.to_lowercase()) {
            stem.push('_');
        }
        stem
    };
    suites.iter().map(stem).collect()
}

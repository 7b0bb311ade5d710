//! The `--out` folder.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, bail};

use super::judge::UNNAMED;
use crate::config::Suite;
use crate::files;
use crate::notice::Notice;
use crate::report::{self, Report};
use crate::results::source;

/// Creates the folder, and refuses one where a report would replace a file of the user's.
pub fn prepare(out: &Path) -> Result<()> {
    if let Err(error) = fs::create_dir_all(out) {
        bail!(
            Notice::new(format!(
                "{}: cannot create the folder: {error}",
                out.display()
            ))
            .fix("Give --out a folder that can be written.")
        );
    }
    let is_our_json: fn(&str) -> bool = |head| head.contains(report::KIND);
    for (name, is_ours) in [
        ("report.json", is_our_json),
        ("report.md", report::is_rendered_report),
    ] {
        let path = out.join(name);
        let has_content = path.metadata().is_ok_and(|metadata| metadata.len() > 0);
        if has_content && !source::head(&path).is_ok_and(|head| is_ours(&head)) {
            bail!(
                Notice::new(format!(
                    "{} is not gpu-ci's, and would be overwritten",
                    path.display()
                ))
                .fix("Give --out a folder of its own.")
            );
        }
    }
    Ok(())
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

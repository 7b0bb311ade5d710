//! Scaffolding a workflow: look at the repository, settle each choice, render, and write.

mod action;
mod baseline;
mod choices;
mod eval;
mod history;
mod options;
mod place;
mod preset;
mod python;
mod quote;
mod repository;
mod results;
mod script;
mod templates;
mod warnings;

use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;

pub use options::Options;

use super::lint;
use super::words::names_windows;
use crate::io::files::write_atomically;
use crate::notice::Notice;
use choices::Choices;
use history::History;
use place::Place;
use preset::Preset;

/// What to tell the user once the files are written.
pub struct Scaffolded {
    pub next_steps: String,
    pub warnings: Vec<Notice>,
}

/// Writes the files of a preset for the working directory: all of them, or none if one is in the way.
pub fn scaffold(options: &Options) -> Result<Scaffolded> {
    let mut labels = options.runner.iter().flat_map(|labels| &labels.0);
    if let Some((label, why)) =
        (labels.find(|label| names_windows(label))).zip(options.needs_linux())
    {
        let notice = Notice::new(format!("`{label}` is a Windows runner, and {why}"));
        bail!(notice.fix("Name a Linux runner, or use the default preset without --container."));
    }
    let place = Place::here()?;
    let files = options.preset.files(&place, options.forks);
    let paths: Vec<_> = files.iter().map(|(path, _)| path.clone()).collect();
    check_room(&paths, options.force)?;
    if options.preset == Preset::History {
        let settled = History::settle(options, &place, &paths[0]);
        return write(&files, "extra/history-steps.txt", settled);
    }
    let python = python::Python::detect(&place.folder)?;
    let settled = Choices::settle(options, python, place, paths);
    write(&files, "extra/next-steps.txt", settled)
}

fn write(
    files: &[(String, &str)],
    next_steps: &str,
    (choices, mut warnings): (impl Serialize, Vec<Notice>),
) -> Result<Scaffolded> {
    let mut rendered = Vec::new();
    for (path, template) in files {
        let text = templates::render(template, &choices)?;
        if template.starts_with("presets/") {
            // The user's own flags, such as an image's `latest`, can break a rule.
            for finding in lint::check_text(Path::new(path), &text)? {
                let message = format!("{path}:{}: {}", finding.line, finding.message);
                warnings.push(Notice::new(message).cause(finding.cost).fix(finding.fix));
            }
        }
        rendered.push((path, text));
    }
    let next_steps = templates::render(next_steps, &choices)?;
    for (path, text) in rendered {
        write_atomically(Path::new(path), text)?;
    }
    Ok(Scaffolded {
        next_steps,
        warnings,
    })
}

fn check_room(paths: &[String], force: bool) -> Result<()> {
    let exists = |path: &&str| Path::new(path).symlink_metadata().is_ok();
    let taken: Vec<_> = paths.iter().map(String::as_str).filter(exists).collect();
    if !force && !taken.is_empty() {
        let (names, verb) = (
            taken.join(" and "),
            if taken.len() == 1 { "exists" } else { "exist" },
        );
        bail!(
            Notice::new(format!("{names} already {verb}, so nothing was written")).fix(
                "Add --force to overwrite; commit first, and `git diff` will show what changed."
            )
        );
    }
    Ok(())
}

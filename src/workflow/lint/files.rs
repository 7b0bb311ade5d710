//! From the user's paths to workflow files.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::notice::Notice;
use crate::pattern::pattern;

const WORKFLOWS: &str = ".github/workflows";

/// Each file once, in the order given. A path that names no workflow is an error in its place.
pub fn list(paths: &[PathBuf]) -> Vec<Result<PathBuf>> {
    let default = [way_to_root().join(WORKFLOWS)];
    let mut listed: Vec<Result<PathBuf>> = Vec::new();
    for path in if paths.is_empty() { &default } else { paths } {
        match files_of(path) {
            Ok(mut files) => {
                files.retain(|file| !holds_nothing(file));
                files.retain(|file| !listed.iter().flatten().any(|known| known == file));
                listed.extend(files.into_iter().map(Ok));
            }
            Err(error) => listed.push(Err(error)),
        }
    }
    listed
}

/// A workflow is often switched off by emptying it, or by making every line a comment.
fn holds_nothing(file: &Path) -> bool {
    let is_idle = |line: &str| pattern!(r"^\x{feff}?\s*(#|---$|$)").is_match(line);
    // A pipe can be read only once.
    let text = file.is_file().then(|| fs::File::open(file).ok()).flatten();
    text.is_some_and(|text| {
        BufReader::new(text)
            .lines()
            .all(|line| line.is_ok_and(|it| is_idle(&it)))
    })
}

/// To the nearest folder that has workflows, or else is a repository's root.
fn way_to_root() -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    let is_root = |up: &Path| up.join(WORKFLOWS).is_dir() || up.join(".git").exists();
    let depth = here.ancestors().position(is_root);
    PathBuf::from("../".repeat(depth.unwrap_or(0)))
}

fn files_of(path: &Path) -> Result<Vec<PathBuf>> {
    if path.exists() && !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let nested = path.join(WORKFLOWS);
    let folder = if nested.is_dir() { &nested } else { path };
    let nothing = |why: String| {
        Notice::new(format!("{}: {why}", folder.display()))
            .fix("Run lint at the root of the repository or name the files; `gpu-ci init` writes a workflow.")
    };
    let entries = fs::read_dir(folder).map_err(|error| nothing(format!("cannot read: {error}")))?;
    let mut files: Vec<_> = (entries.flatten().map(|entry| entry.path()))
        .filter(|file| {
            file.extension()
                .is_some_and(|end| end == "yml" || end == "yaml")
        })
        .collect();
    if files.is_empty() {
        bail!(nothing("holds no .yml or .yaml file".to_owned()));
    }
    files.sort();
    Ok(files)
}

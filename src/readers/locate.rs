//! From a path, folder or glob to the files that it names.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, bail};
use walkdir::WalkDir;

use super::folder::is_named_like_data;
use crate::io::source;
use crate::notice::Notice;
use crate::sys::files::with_slashes;

/// The files that one of the user's paths names.
#[derive(Debug, Clone)]
pub struct Located {
    /// The path or glob as the user wrote it.
    pub name: String,
    /// Sorted; empty when nothing is there. A folder gives every file below it that is not hidden.
    pub files: Vec<PathBuf>,
    pub age: Age,
}

/// Whether the files were there before the eval ran.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Age {
    /// No eval was watched.
    Unknown,
    New,
    /// One was, and may hold earlier runs too. This is when the eval started.
    Older(SystemTime),
}

impl Age {
    pub fn since(self) -> Option<SystemTime> {
        match self {
            Self::Older(start) => Some(start),
            _ => None,
        }
    }
}

pub fn locate(name: &str) -> Result<Located> {
    let mut files = Vec::new();
    // A name that exists is taken as it stands, even with `[` or `*` in it.
    if Path::new(name).exists() || source::is_a_pipe(Path::new(name)) {
        collect(name.into(), &mut files)?;
    } else {
        for found in matches(name)? {
            collect(found, &mut files)?;
        }
    }
    let mut files = Vec::from_iter(files.into_iter().map(with_slashes));
    files.sort();
    files.dedup();
    Ok(Located {
        name: name.to_owned(),
        files,
        age: Age::Unknown,
    })
}

fn matches(pattern: &str) -> Result<Vec<PathBuf>> {
    // The crate's own rule for leading dots panics on a name that is not UTF-8.
    let hidden_parts = |path: &Path| path.iter().filter(|part| is_hidden(part)).count();
    let spelt_out = hidden_parts(Path::new(pattern));
    let found = glob::glob(pattern).map_err(|error| {
        Notice::new(format!(
            "{pattern}: no such file, and not a glob: {}",
            error.msg
        ))
        .fix("Write a path, or a glob like out/**/*.jsonl.")
    })?;
    let mut paths = Vec::new();
    for path in found {
        let path = path.map_err(|failed| unlisted(failed.path(), failed.error()))?;
        let usable = path.is_file() || path.is_dir() || is_named_like_data(&path);
        if usable && hidden_parts(&path) <= spelt_out {
            paths.push(path);
        }
    }
    Ok(paths)
}

fn collect(path: PathBuf, files: &mut Vec<PathBuf>) -> Result<()> {
    if !path.is_dir() {
        files.push(path);
        return Ok(());
    }
    let walk = WalkDir::new(&path).min_depth(1).follow_links(true);
    for entry in walk.into_iter().filter_entry(|e| !is_hidden(e.file_name())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(_) => {}
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => match error.path() {
                Some(link) if link.is_symlink() && !is_named_like_data(link) => {}
                place => bail!(unlisted(place.unwrap_or(&path), &error)),
            },
        }
    }
    Ok(())
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    let name = name.as_encoded_bytes();
    (name.starts_with(b".") && name != b"." && name != b"..")
        || name == b"__MACOSX"
        || name == b"__pycache__"
}

fn unlisted(path: &Path, error: &dyn std::fmt::Display) -> Notice {
    Notice::new(format!("{}: cannot read: {error}", path.display()))
        .fix("Check its permissions, and that a link leads somewhere.")
}

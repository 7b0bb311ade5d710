//! Whether a copy of the project is among a Python's packages.

use std::fs;
use std::path::{Path, PathBuf};

use crate::pattern::pattern;
use crate::workflow::pyproject::{Pyproject, normal_name};

/// Whether the project in `folder` is installed as a copy in `shared`, and not at all in `own`. Its
/// build may rename, rewrite or generate files, so the copy may hold any of its source.
pub fn is_shared_as_a_copy(folder: &Path, shared: &[PathBuf], own: &[PathBuf]) -> bool {
    let is_a_copy = |record: PathBuf| {
        let origin = fs::read_to_string(record.join("direct_url.json")).unwrap_or_default();
        record.extension().is_some_and(|it| it != "egg-link")
            && !pattern!(r#""editable"\s*:\s*true"#).is_match(&origin)
    };
    names(folder)
        .iter()
        .any(|name| records(shared, name).any(is_a_copy) && records(own, name).next().is_none())
}

fn names(folder: &Path) -> Vec<String> {
    let pyproject = Pyproject::read(folder).unwrap_or_default();
    let setups = ["setup.py", "setup.cfg"].map(|name| fs::read_to_string(folder.join(name)));
    let setups = String::from_iter(setups.into_iter().flatten());
    let given = pattern!(r#"(?i)name\s*=\s*["']?([\w.-]+)"#).captures_iter(&setups);
    let given = given.map(|found| normal_name(&found[1]));
    let all = given.chain([normal_name(pyproject.name())]);
    Vec::from_iter(all.filter(|name| !name.is_empty()))
}

/// What installers leave to say that a package is there, such as `my_model-1.0.dist-info`.
fn records(folders: &[PathBuf], name: &str) -> impl Iterator<Item = PathBuf> {
    let record = pattern!(r"^([^-]+)(-.*\.(dist-info|egg-info|egg)|\.egg-link)$");
    let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    entries.map(|entry| entry.path()).filter(move |path| {
        let own = path.file_name().unwrap_or_default().to_string_lossy();
        record
            .captures(&own)
            .is_some_and(|it| normal_name(&it[1]) == name)
    })
}

//! The arrays of all parts, under names that keep them apart.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::wording::ONE_RUN;
use crate::model::{Results, Tensor};
use crate::notice::Notice;
use crate::readers::tensors::UNNAMED;
use crate::sys::files::portable;

/// A lone array is named for its file, and so is every array where two files share a name.
pub fn arrays(parts: &mut [Results]) -> Result<BTreeMap<String, Tensor>> {
    let mut arrays = BTreeMap::new();
    let Some(first) = parts.iter().find(|part| !part.tensors.is_empty()) else {
        return Ok(arrays);
    };
    if let Some(other) = parts.iter().find(|part| part.tensors.is_empty()) {
        let what = format!("{} holds arrays, and {} scores", first.origin, other.origin);
        bail!((Notice::new(what).cause(ONE_RUN)).fix("Give arrays and scores a suite each."));
    }
    let mut names = BTreeSet::new();
    let named = parts.iter().flat_map(|part| part.tensors.keys());
    let distinct = named
        .filter(|name| *name != UNNAMED)
        .all(|name| names.insert(name));
    let folder = shared_folder(parts);
    for part in parts {
        let path = Path::new(&part.origin);
        let file = path
            .strip_prefix(&folder)
            .unwrap_or(path)
            .with_extension("");
        for (name, array) in std::mem::take(&mut part.tensors) {
            let name = match name.as_str() {
                UNNAMED => portable(&file),
                _ if distinct => name,
                _ => format!("{}/{name}", portable(&file)),
            };
            if arrays.insert(name.clone(), array).is_some() {
                let what = format!("{}: another array is called `{name}` too", part.origin);
                bail!(Notice::new(what).fix("Rename one of the two, or its file."));
            }
        }
    }
    Ok(arrays)
}

fn shared_folder(parts: &[Results]) -> PathBuf {
    let holds_all =
        |folder: &&Path| (parts.iter()).all(|part| Path::new(&part.origin).starts_with(folder));
    let mut folders = Path::new(&parts[0].origin).ancestors().skip(1);
    folders.find(holds_all).unwrap_or(Path::new("")).into()
}

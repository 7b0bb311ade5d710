//! From a file to the reader of its arrays.

use std::collections::BTreeMap;
use std::io::{Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::errors::{damaged, no_arrays, pickled};
use super::{npy, npz, safetensors};
use crate::io::source;
use crate::model::{Results, Tensor};
use crate::notice::Notice;

/// The name of the one array in a `.npy` file.
pub const UNNAMED: &str = "array";

/// Reads the file's arrays, or `None` when it is no tensor file.
pub fn read(path: &Path) -> Result<Option<Results>> {
    let origin = path.display().to_string();
    let tensors = read_by_content(path).with_context(|| origin.clone())?;
    Ok(tensors.map(|tensors| Results {
        origin,
        tensors,
        ..Results::default()
    }))
}

fn read_by_content(path: &Path) -> Result<Option<BTreeMap<String, Tensor>>> {
    let mut file = source::open_file(path)?;
    let mut head = Vec::new();
    file.by_ref().take(1024).read_to_end(&mut head)?;
    file.rewind()?;

    let first_entry = npz::first_entry(&head).unwrap_or_default();
    let tensors = if head.starts_with(npy::MAGIC) {
        BTreeMap::from([(UNNAMED.to_owned(), npy::read(file)?)])
    } else if first_entry.ends_with(b".npy") {
        npz::read(file)?
    } else if safetensors::recognises(&head) {
        safetensors::read(file)?
    } else if matches!(head[..], [0x80, 2..=5, ..]) || first_entry.ends_with(b"data.pkl") {
        bail!(pickled("the file is a Python pickle"));
    } else if is_named_as_tensors(path) {
        bail!(not_as_named(&head));
    } else {
        return Ok(None);
    };
    if tensors.is_empty() {
        bail!(no_arrays());
    }
    Ok(Some(tensors))
}

fn is_named_as_tensors(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    (["npy", "npz", "safetensors"].iter()).any(|known| extension.eq_ignore_ascii_case(known))
}

fn not_as_named(head: &[u8]) -> Notice {
    if head.starts_with(b"version https://git-lfs") {
        Notice::new("the file is a Git LFS pointer, not the arrays")
            .fix("Check out with `lfs: true`, or run `git lfs pull`.")
    } else if head.is_empty() || head.starts_with(npz::EMPTY) {
        no_arrays()
    } else {
        damaged("it does not begin as .npy, .npz or safetensors does")
    }
}

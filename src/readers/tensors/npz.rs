//! NumPy's `.npz`: a zip of `.npy` files, compressed or not.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;

use anyhow::{Context, Result, bail};
use zip::ZipArchive;

use super::errors::damaged;
use super::npy;
use crate::model::Tensor;

/// How a zip with no entries begins.
pub const EMPTY: &[u8] = b"PK\x05\x06";

/// The name of a zip's first entry, which tells its kind even when the file is cut short.
pub fn first_entry(head: &[u8]) -> Option<&[u8]> {
    let &[b'P', b'K', 3, 4, .., low, high, _, _] = head.get(..30)? else {
        return None;
    };
    head[30..].get(..usize::from(u16::from_le_bytes([low, high])))
}

pub fn read(file: File) -> Result<BTreeMap<String, Tensor>> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    if archive.has_duplicate_names() {
        bail!(damaged("two of its arrays have the same name"));
    }
    let mut tensors = BTreeMap::new();
    for place in 0..archive.len() {
        let entry = archive.by_index(place).map_err(damaged)?;
        let file_name = entry.name().map_err(damaged)?.into_owned();
        let Some(name) = file_name.strip_suffix(".npy") else {
            bail!(damaged(format!("its entry {file_name} is not an array")));
        };
        let tensor = npy::read(entry).with_context(|| name.to_owned())?;
        tensors.insert(name.to_owned(), tensor);
    }
    Ok(tensors)
}

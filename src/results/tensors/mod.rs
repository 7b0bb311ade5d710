//! `.npy`, `.npz` and safetensors files.

use std::path::Path;

use anyhow::Result;

use super::Results;

#[derive(Debug, Clone, Default)]
pub struct Tensor {}

/// Reads the file's arrays, or `None` when it is no tensor file.
pub fn read(_path: &Path) -> Result<Option<Results>> {
    Ok(None)
}

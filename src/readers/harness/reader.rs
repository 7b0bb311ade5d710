//! What each harness's reader gives, and is given.

use std::path::Path;

use anyhow::Result;

use super::sniff::Opening;
use crate::config::Reading;
use crate::model::Results;

/// One harness: how its files are known, and how they are read.
pub struct Harness {
    pub name: &'static str,
    pub recognises: fn(&Opening) -> bool,
    /// What a file's name says, for a file whose content was not recognised.
    pub role: fn(&str) -> Role,
    pub read: fn(&Input) -> Result<Results>,
}

pub enum Role {
    /// The harness gives its results such a name, so the file is damaged.
    Results,
    /// The harness writes it too, and it holds no scores.
    Companion,
    Unrelated,
}

/// The files of one harness that one of the user's paths names.
pub struct Input<'a> {
    /// The path as the user wrote it.
    pub name: &'a str,
    pub files: Vec<&'a Path>,
    pub reading: &'a Reading,
}

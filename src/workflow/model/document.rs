//! A workflow's file: its text, its YAML, and the repository around it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::pattern::pattern;
use crate::workflow::yaml::{self, Node};

pub struct Document {
    pub text: String,
    pub root: Node,
    /// Where each line of the text begins.
    line_starts: Vec<usize>,
    /// The folder that `uses: ./…` starts from, when the file lies in `.github/workflows`.
    repository: Option<PathBuf>,
}

impl Document {
    pub fn new(path: &Path, text: String, root: Node) -> Result<Self> {
        let folder = std::path::absolute(path)?.with_file_name("");
        let after_newlines = text.match_indices('\n').map(|(at, _)| at + 1);
        Ok(Self {
            line_starts: [0].into_iter().chain(after_newlines).collect(),
            text,
            root,
            repository: (folder.ends_with(".github/workflows"))
                .then(|| folder.ancestors().nth(2).map(Path::to_owned))
                .flatten(),
        })
    }

    pub(super) fn local_path(&self, uses: &str) -> Option<PathBuf> {
        Some(self.repository.as_ref()?.join(uses.strip_prefix("./")?))
    }

    /// The source of an action in this repository.
    pub fn local_action(&self, uses: &str) -> Option<String> {
        let folder = self.local_path(uses)?;
        let read = |name| yaml::read_text(&folder.join(name)).ok();
        ["action.yml", "action.yaml"].into_iter().find_map(read)
    }

    fn lines_from(&self, number: usize) -> impl Iterator<Item = (&str, usize)> {
        let start = self.line_starts.get(number.saturating_sub(1));
        let rest = start.map_or("", |&start| &self.text[start..]);
        rest.lines().zip(number.max(1)..)
    }

    /// The lines on which a scalar is written, with their numbers, less comments.
    pub fn lines_of(&self, scalar: &Node) -> impl Iterator<Item = (&str, usize)> {
        let mut lines = self.lines_from(scalar.line);
        let first = lines.next();
        let key_column = first.map_or(0, |(line, _)| {
            line.len() - line.trim_start_matches([' ', '-']).len()
        });
        let inside = move |(line, _): &(&str, usize)| {
            line.trim().is_empty() || line.len() - line.trim_start().len() > key_column
        };
        (first.into_iter().chain(lines.take_while(inside)))
            .filter(|(line, _)| !line.trim_start().starts_with('#'))
    }

    /// The line of the file that holds this line of a scalar, from 0. Only `|` keeps lines apart.
    pub fn line_within(&self, scalar: &Node, offset: usize) -> usize {
        let key = self.lines_from(scalar.line).next().map(|(line, _)| line);
        let is_literal = pattern!(r":\s+\|[-+\d]*\s*(#.*)?$").is_match(key.unwrap_or_default());
        scalar.line + if is_literal { offset + 1 } else { 0 }
    }

    /// The line of a scalar on which `needle` stands, at or after `from`; else `from`.
    pub fn line_of(&self, scalar: &Node, from: usize, needle: &str) -> usize {
        let found = self
            .lines_of(scalar)
            .find(|(line, number)| *number >= from && line.contains(needle));
        found.map_or(from, |(_, number)| number)
    }
}

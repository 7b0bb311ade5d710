//! Where in the repository the model is, and the names that keep it apart from other models.

use anyhow::{Result, bail};
use serde::Serialize;

use super::repository;
use crate::notice::Notice;
use crate::pattern::pattern;

pub const CONFIG: &str = crate::config::DEFAULT_FILE;
pub const HISTORY: &str = "history";
const COMMENT: &str = "comment";

/// At the repository's root, every field is empty.
#[derive(Clone, Default, Serialize)]
pub struct Place {
    /// The working directory from the root, such as `models/ranker`.
    pub folder: String,
    /// The way back, such as `../../`.
    pub up: String,
    /// What follows `gpu-ci` in the name of its workflow, such as `-models-ranker`.
    pub suffix: String,
}

impl Place {
    pub fn here() -> Result<Self> {
        let Some(folder) = repository::folder() else {
            return Ok(Self::default());
        };
        // The actions that upload and cache read a path as a pattern.
        if !pattern!(r"^[\w.][\w ./@+-]*$").is_match(&folder) {
            bail!(
                Notice::new(format!("{folder}: a workflow cannot name this folder")).fix(
                    "Keep its name to ASCII letters, digits, spaces and `._-+@`, or run init at the root."
                )
            );
        }
        let words = pattern!(r"[^a-z0-9]+")
            .replace_all(&folder.to_lowercase(), "-")
            .into_owned();
        let stem = Some(words.trim_matches('-')).filter(|stem| !stem.is_empty());
        let stem = stem.unwrap_or("model");
        let mut place = Self {
            up: "../".repeat(folder.split('/').count()),
            suffix: format!("-{stem}"),
            folder,
        };
        // Two folders can have one stem, and --force must never replace another's workflow.
        let mut number = 1;
        while place.is_anothers() {
            number += 1;
            place.suffix = format!("-{stem}-{number}");
        }
        Ok(place)
    }

    fn is_anothers(&self) -> bool {
        let text = repository::text_of(&self.workflow());
        let own = format!("working-directory: {}", super::quote::text(&self.folder));
        [HISTORY, COMMENT].contains(&&self.suffix[1..])
            || !text.is_empty() && !text.lines().any(|line| line.trim() == own)
    }

    /// The path of `.github/workflows/gpu-ci{suffix}.yml` from the working directory.
    pub fn workflow_named(&self, suffix: &str) -> String {
        format!("{}.github/workflows/gpu-ci{suffix}.yml", self.up)
    }

    pub fn workflow(&self) -> String {
        self.workflow_named(&self.suffix)
    }

    pub fn companion(&self) -> String {
        self.workflow_named(&format!("-{COMMENT}{}", self.suffix))
    }

    /// A job's name as a required check, which GitHub knows by that name alone.
    pub fn check(&self, job: &str) -> String {
        format!("{job}{}", self.suffix)
    }

    pub fn lm_eval_cases(&self) -> &'static str {
        match self.folder.as_str() {
            "" => ".github/gpu-ci/lm_eval_cases.py",
            _ => "lm_eval_cases.py",
        }
    }
}

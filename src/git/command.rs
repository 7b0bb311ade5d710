//! Running git: never interactive, and stopped when the job is cancelled.

use std::ffi::{OsStr, OsString};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};
use regex_lite::Regex;

use crate::cancel;
use crate::notice::Notice;

/// A git hook sets these, and they would point a command in a worktree at the user's repository.
pub const REPOSITORY_VARIABLES: [&str; 5] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
];

/// How to call git for one repository.
#[derive(Clone)]
pub struct Git {
    folder: PathBuf,
    variables: Vec<(String, OsString)>,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        let variables = Vec::new();
        let folder = folder.to_owned();
        Self { folder, variables }
    }

    pub fn moved_to(&self, folder: &Path) -> Self {
        let (folder, variables) = (folder.to_owned(), self.variables.clone());
        Self { folder, variables }
    }

    pub fn with(mut self, name: impl Into<String>, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Settings go in the environment, since one may hold a token.
    pub fn configured(mut self, settings: &[(String, String)]) -> Self {
        let inherited = std::env::var("GIT_CONFIG_COUNT").ok();
        let first: usize = inherited.and_then(|count| count.parse().ok()).unwrap_or(0);
        for (place, (key, value)) in (first..).zip(settings) {
            self = (self.with(format!("GIT_CONFIG_KEY_{place}"), key))
                .with(format!("GIT_CONFIG_VALUE_{place}"), value);
        }
        self.with("GIT_CONFIG_COUNT", (first + settings.len()).to_string())
    }

    /// What it prints, less the last line break.
    pub fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<String> {
        let (mut output, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut command = Command::new("git");
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command
            .args(arguments)
            .current_dir(&self.folder)
            .envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_OPTIONAL_LOCKS", "0")])
            .envs(self.variables.iter().cloned())
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?);
        let mut child = command.spawn().map_err(|error| {
            Notice::new(format!("cannot run git: {error}"))
                .fix("Install git before the repository is checked out.")
        })?;
        let mut pause = Duration::from_micros(500);
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if cancel::requested() {
                child.kill()?;
            }
            std::thread::sleep(pause);
            pause = (pause * 5 / 4).min(Duration::from_millis(50));
        };
        if !status.success() {
            bail!("{}", complaint(&text_of(&mut errors)?));
        }
        Ok(text_of(&mut output)?.trim_end_matches('\n').to_owned())
    }

    /// For a question to which failure means "none".
    pub fn ask(&self, arguments: &[&str]) -> Option<String> {
        self.run(arguments).ok().filter(|text| !text.is_empty())
    }

    pub fn commit(&self, revision: &str) -> Option<String> {
        if revision.starts_with('-') {
            return None;
        }
        self.ask(&[
            "rev-parse",
            "-q",
            "--verify",
            &format!("{revision}^{{commit}}"),
        ])
    }
}

fn text_of(file: &mut std::fs::File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// git's own reason, without the credentials that a remote's URL may hold.
fn complaint(errors: &str) -> String {
    let is_reason = |line: &&str| line.starts_with("fatal:") || line.starts_with("error:");
    let line = (errors.lines().find(is_reason)).or(errors.lines().last());
    let line = line.unwrap_or("git failed").trim();
    Regex::new(r"://[^/\s]*@").map_or(String::new(), |credentials| {
        credentials.replace_all(line, "://").into_owned()
    })
}

/// A commit's hash as reports show it.
pub fn short(commit: &str) -> &str {
    let is_hash = commit.len() >= 40 && commit.bytes().all(|digit| digit.is_ascii_hexdigit());
    if is_hash { &commit[..12] } else { commit }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_complaint_holds_no_credentials() {
        assert_eq!(
            super::complaint("hint: x\nfatal: unable to access 'https://me:s3cret@host/r.git/'\n"),
            "fatal: unable to access 'https://host/r.git/'"
        );
    }
}

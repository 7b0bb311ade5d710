//! Running git: never interactive, and stopped when the job is cancelled.

use std::ffi::{OsStr, OsString};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};

use crate::cancel;
use crate::notice::Notice;
use crate::pattern::pattern;
use crate::sys::pipe;
use crate::sys::process::Group;
use crate::sys::tree::Tree;

const PARAMETERS: &str = "GIT_CONFIG_PARAMETERS";
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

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

    /// Settings go in the environment, since one may hold a token. This is the variable behind
    /// `git -c`: git before 2.31 ignores `GIT_CONFIG_COUNT`, and says nothing.
    pub fn configured(self, settings: &[(String, String)]) -> Self {
        let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
        let entries = settings.iter().map(|(key, value)| match key.contains('=') {
            // An older git refuses this form, and has none for such a key.
            true => format!("{}={}", quoted(key), quoted(value)),
            false => quoted(&format!("{key}={value}")),
        });
        let inherited = std::env::var(PARAMETERS).ok().filter(|it| !it.is_empty());
        let all = Vec::from_iter(inherited.into_iter().chain(entries));
        self.with(PARAMETERS, all.join(" "))
    }

    fn prepare(&self, mut command: Command, arguments: &[impl AsRef<OsStr>]) -> Command {
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command
            .args(arguments)
            .current_dir(&self.folder)
            .envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_OPTIONAL_LOCKS", "0")])
            .envs(self.variables.iter().cloned());
        command
    }

    /// For a fetch or a checkout. Its transports and filters may run for minutes, so they end with
    /// gpu-ci, however that ends.
    pub fn run_supervised(&self, arguments: &[&str]) -> Result<()> {
        let command = self.prepare(Tree::command("git".as_ref(), false, &[]), arguments);
        let (mut output, input) = pipe::new()?;
        let mut tree = Tree::start(command, false, input)?;
        let reader = std::thread::spawn(move || {
            let mut said = Vec::new();
            let _ = output.read_to_end(&mut said);
            said
        });
        let mut status = None;
        while status.is_none() && !cancel::requested() {
            status = tree.wait(LONGEST_PAUSE);
        }
        tree.ask_to_stop();
        while tree.ended_within(LONGEST_PAUSE).is_none() {}
        match status {
            Some(status) if status.success() => Ok(()),
            Some(_) => {
                let said = reader.join().unwrap_or_default();
                bail!("{}", complaint(&String::from_utf8_lossy(&said)))
            }
            None => bail!("the job was cancelled"),
        }
    }

    /// What it prints, less the last line break.
    pub fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<String> {
        let (mut output, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut command = self.prepare(Command::new("git"), arguments);
        command
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?);
        let (mut child, group) = Group::spawn(&mut command).map_err(|error| {
            Notice::new(format!("cannot run git: {error}"))
                .fix("Install git before the repository is checked out.")
        })?;
        let mut pause = Duration::from_micros(500);
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if cancel::requested() {
                group.kill();
            }
            std::thread::sleep(pause);
            pause = (pause * 5 / 4).min(LONGEST_PAUSE);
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
    pattern!(r"://[^/\s]*@")
        .replace_all(line, "://")
        .into_owned()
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

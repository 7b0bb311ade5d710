//! The user's repository, which is only ever read.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::command::Git;
use crate::notice::Notice;
use crate::sys::files::real;

/// What a fetch or a checkout needs of the repository's own config.
const CARRIED_SECTIONS: [&str; 11] = [
    "remote.",
    "url.",
    "http.",
    "credential.",
    "filter.",
    "lfs.",
    "protocol.",
    "core.sshcommand",
    "core.autocrlf",
    "core.eol",
    "core.symlinks",
];

#[derive(Clone)]
pub struct Checkout {
    pub root: PathBuf,
    pub(super) git: Git,
}

impl Checkout {
    /// The root of the repository that holds `folder`.
    pub fn root_above(folder: &Path) -> Option<&Path> {
        folder.ancestors().find(|up| up.join(".git").exists())
    }

    pub fn around(folder: &Path) -> Result<Self> {
        let Some(root) = Self::root_above(folder) else {
            bail!(
                Notice::new("there is no git repository here to take another commit from")
                    .cause("Where git is not installed, actions/checkout leaves only the files.")
                    .fix("Run this in a clone. In a container, install git before the checkout.")
            );
        };
        Ok(Self::at(&real(root)?))
    }

    /// git will not discover a repository that another user owns, as a container job's is, but
    /// opens one that is named. Its code is about to be run in any case.
    pub(super) fn at(root: &Path) -> Self {
        let git = (Git::at(root).with("GIT_DIR", root.join(".git")))
            .with("GIT_WORK_TREE", root)
            .with("GIT_NO_LAZY_FETCH", "1");
        let root = root.to_owned();
        Self { root, git }
    }

    /// Makes a folder's files the one commit of a new repository, for the demo.
    pub fn create(folder: &Path) -> Result<()> {
        let git = Git::at(folder);
        git.run(&["init", "-q", "--template="])?;
        git.run(&["add", "--force", "."])?;
        let author = [
            "-c",
            "user.name=gpu-ci",
            "-c",
            "user.email=gpu-ci@example.invalid",
        ];
        let tree = git.run(&["write-tree"])?;
        let commit = git.run(
            &[
                &author[..],
                &["commit-tree", "--no-gpg-sign", "-m", "Demo", &tree],
            ]
            .concat(),
        )?;
        git.run(&["update-ref", "HEAD", &commit]).map(drop)
    }

    /// Whether a tracked file differs from `HEAD`, or a new one is not ignored.
    pub fn has_edits(&self) -> bool {
        self.git.ask(&["status", "--porcelain"]).is_some()
    }

    /// A file or folder of its git directory.
    pub(super) fn git_path(&self, name: &str) -> Result<PathBuf> {
        let path = self.git.run(&["rev-parse", "--git-path", name]);
        let root = self.root.display();
        Ok((self.root).join(path.with_context(|| format!("{root}: cannot open the repository"))?))
    }

    /// `origin`, or else the first remote.
    pub(super) fn remote(&self) -> Option<String> {
        let all = self.git.ask(&["remote"])?;
        let origin = all.lines().find(|name| *name == "origin");
        origin.or(all.lines().next()).map(str::to_owned)
    }

    pub(super) fn settings(&self) -> Vec<(String, String)> {
        let all = (self.git).ask(&["config", "--local", "--includes", "--null", "--list"]);
        let entries = all.iter().flat_map(|all| all.split('\0'));
        let entries = entries.map(|entry| entry.split_once('\n').unwrap_or((entry, "true")));
        let carried = |key: &str| CARRIED_SECTIONS.iter().any(|start| key.starts_with(start));
        let setting = |(key, value): (&str, &str)| {
            let beside = self.root.join(value);
            if key.starts_with("remote.") && key.ends_with(".url") && beside.exists() {
                (key.to_owned(), beside.display().to_string())
            } else {
                (key.to_owned(), value.to_owned())
            }
        };
        // A temporary tree lies deeper than the checkout, and git for Windows stops at 260 characters.
        let long_paths = ("core.longpaths", "true");
        let entries = entries.filter(|(key, _)| carried(key)).chain([long_paths]);
        entries.map(setting).collect()
    }

    /// Whether its LFS files were downloaded, and are not left as pointers.
    pub(super) fn has_lfs_files(&self) -> bool {
        let objects = self.git_path("objects").ok();
        let store =
            objects.and_then(|objects| objects.with_file_name("lfs/objects").read_dir().ok());
        store.is_some_and(|mut entries| entries.next().is_some())
    }
}

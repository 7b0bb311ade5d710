//! What the repository in the working directory already has.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::config::DEFAULT_FILE as CONFIG;
use crate::pattern::pattern;
use crate::sys::files::portable;
use crate::workflow::model::Workflow;
use crate::workflow::words::names_windows;
use crate::workflow::yaml::{self, Node};

/// A file's text; empty if it is absent or cannot be read.
pub fn text_of(path: &str) -> String {
    let path = Path::new(path);
    (path.is_file().then(|| yaml::read_text(path).ok()))
        .flatten()
        .unwrap_or_default()
}

/// The files that match each pattern in turn, those of one pattern in order of name.
pub fn matching(patterns: &[&str]) -> impl Iterator<Item = String> {
    let paths = patterns
        .iter()
        .filter_map(|pattern| glob::glob(pattern).ok())
        .flatten()
        .flatten();
    let names = paths
        .filter(|path| path.is_file())
        .filter_map(|path| path.to_str().map(portable));
    names.filter(|name| !name.contains(char::is_control))
}

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git")
        .args(arguments)
        .stdin(Stdio::null())
        .output()
        .ok()?;
    let text = String::from_utf8(output.stdout).ok()?.trim_end().to_owned();
    (output.status.success() && !text.is_empty()).then_some(text)
}

/// The remote's default branch, else a branch with a usual name for one, else the current one.
pub fn default_branch() -> Option<String> {
    let remote = git(&["symbolic-ref", "refs/remotes/origin/HEAD"]);
    let remote =
        remote.and_then(|head| Some(head.strip_prefix("refs/remotes/origin/")?.to_owned()));
    remote
        .or_else(|| {
            ["main", "master", "trunk"]
                .into_iter()
                .find(|name| has_branch(name))
                .map(str::to_owned)
        })
        .or_else(|| git(&["branch", "--show-current"]))
}

pub fn has_branch(name: &str) -> bool {
    let refs = ["heads", "remotes/origin"].map(|kind| format!("refs/{kind}/{name}"));
    git(&["for-each-ref", &refs[0], &refs[1]]).is_some()
}

/// The working directory from the repository's root, when this is not it.
pub fn folder() -> Option<String> {
    let prefix = git(&["rev-parse", "--show-prefix"])?;
    Some(prefix.trim_end_matches('/').to_owned())
}

pub fn dockerfile() -> Option<String> {
    let places = [
        "Dockerfile*gpu*",
        "Dockerfile*cuda*",
        "Dockerfile",
        "Containerfile",
        "docker/Dockerfile*",
        "Dockerfile.*",
    ];
    matching(&places).find(|name| !name.ends_with(".dockerignore"))
}

/// The repository's workflows and their paths, but for `own`, which holds only earlier choices.
pub fn workflows(up: &str, own: &str) -> Vec<(String, Workflow)> {
    let [yml, yaml] = ["yml", "yaml"].map(|end| format!("{up}.github/workflows/*.{end}"));
    let read = |path: String| Workflow::read(Path::new(&path)).ok().map(|it| (path, it));
    let others = matching(&[&yml, &yaml])
        .filter(|path| path != own)
        .collect::<Vec<_>>();
    others.into_iter().filter_map(read).collect()
}

/// The labels of a GPU job in one of the repository's workflows.
pub fn gpu_runner(up: &str, own: &str) -> Option<Vec<String>> {
    let others = workflows(up, own).into_iter();
    let jobs = others.flat_map(|(_, workflow)| workflow.jobs);
    let plain = |labels: &Vec<String>| {
        let elsewhere = |label: &String| label.contains('$') || names_windows(label);
        !labels.is_empty() && !labels.iter().any(elsewhere)
    };
    jobs.filter(|job| job.on_gpu && !job.is_call() && !job.is_in_group())
        .map(|job| job.labels)
        .find(plain)
}

/// The suites of the config file, if there is one.
pub fn suites() -> Vec<Node> {
    let config = yaml::parse(CONFIG, &text_of(CONFIG)).unwrap_or_default();
    config.get("suites").items().to_vec()
}

/// Whether any file of the repository goes through Git LFS.
pub fn uses_lfs(up: &str) -> bool {
    let tracked = git(&["ls-files", "-z", ":(top,glob)**/.gitattributes"]).unwrap_or_default();
    let root = format!("{up}.gitattributes");
    let mut files = tracked.split('\0').chain([&root, ".gitattributes"]);
    files.any(|file| pattern!(r"(?m)^[^#\n]*\bfilter=lfs\b").is_match(&text_of(file)))
}

pub fn has_submodules(up: &str) -> bool {
    text_of(&format!("{up}.gitmodules")).contains("[submodule")
}

pub fn is_tracked(path: &str) -> bool {
    git(&["ls-files", "--", path]).is_some()
}

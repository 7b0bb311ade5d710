//! Signs that a worktree and the checkout ran each other's code.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::python;
use super::variables::{is_shared, real};
use crate::git::{Worktree, short};
use crate::notice::Notice;
use crate::sys::files::{self, PYTHON_PACKAGES};
use crate::sys::shell;

const SAME_CODE: &str = "Both sides would run the same code, and any change would pass.";

pub struct Guard {
    commit: String,
    checkout: PathBuf,
    root: PathBuf,
    hooks_list: PathBuf,
    /// The programs on the user's PATH that the commands name, and when each was written.
    programs: Vec<(PathBuf, Option<SystemTime>)>,
}

impl Guard {
    /// Refuses commands that name a program in the checkout by its absolute path.
    pub fn new(tree: &Worktree, checkout: &Path, commands: &[&str]) -> Result<Self, Notice> {
        let root = checkout.display().to_string();
        let text = commands.join("\n");
        let text = (text.replace("${GPU_CI_CHECKOUT}", &root)).replace("$GPU_CI_CHECKOUT", &root);
        let text = text
            .replace("$env:GPU_CI_CHECKOUT", &root)
            .replace(['"', '\''], "");
        let words =
            Vec::from_iter(text.split(|c: char| c.is_whitespace() || ";|&()=<>".contains(c)));
        let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        let on_path = |word: &&str| {
            let mut places = folders
                .iter()
                .flat_map(|folder| as_program(folder.join(word)));
            places.find(|place| place.is_absolute() && place.is_file() && is_code(place))
        };
        let programs = words.iter().filter_map(on_path);
        let guard = Self {
            commit: short(&tree.commit).to_owned(),
            checkout: checkout.to_owned(),
            root: tree.root.clone(),
            hooks_list: python::hook_folder(tree).join("leaks"),
            programs: programs
                .map(|path| (path.clone(), written(&path)))
                .collect(),
        };
        let is_the_checkouts = |path: &&Path| {
            path.is_absolute()
                && real(path).starts_with(checkout)
                && is_code(path)
                && !is_shared(path, checkout, tree)
        };
        // A link on the PATH leads to the checkout from either side.
        let links = guard.programs.iter().map(|(path, _)| path.as_path());
        let links = links.filter(|path| {
            !path
                .parent()
                .is_some_and(|up| real(up).starts_with(checkout))
        });
        let named = words
            .iter()
            .flat_map(|word| as_program(shell::path_of(word)));
        let named = Vec::from_iter(named);
        match (named.iter().map(PathBuf::as_path).chain(links)).find(is_the_checkouts) {
            Some(path) => Err(guard.loaded(path)),
            None => Ok(guard),
        }
    }

    fn relative(&self, path: &Path) -> String {
        let path = real(path);
        (path.strip_prefix(&self.checkout).unwrap_or(&path).display()).to_string()
    }

    fn loaded(&self, path: &Path) -> Notice {
        let (commit, path) = (&self.commit, self.relative(path));
        Notice::new(format!(
            "commit {commit} loads {path} from the checkout, and not its own"
        ))
        .cause(SAME_CODE)
        .fix("Name code by a path relative to the working directory. GPU_CI_CHECKOUT is for data.")
    }

    /// What the import hook saw while the tree's commands ran.
    pub fn check_imports(&self) -> Result<(), Notice> {
        let list = fs::read(&self.hooks_list).unwrap_or_default();
        let list = String::from_utf8_lossy(&list);
        let Some((kind, path)) = list.lines().find_map(|line| line.split_once(' ')) else {
            return Ok(());
        };
        let (commit, name) = (&self.commit, self.relative(path.as_ref()));
        let fix = "Install the project with `setup`, which runs in each tree:";
        Err(match kind {
            "installed" => Notice::new(format!(
                "commit {commit} imports {name}, which was installed from the checkout"
            ))
            .cause(SAME_CODE)
            .fix(fix)
            .snippet("setup: pip install ."),
            "unbuilt" => Notice::new(format!(
                "commit {commit} imports {name}, which was built only in the checkout"
            ))
            .fix(fix)
            .snippet("setup: pip install -e ."),
            _ => self.loaded(path.as_ref()),
        })
    }

    /// Forgets what `setup` imported: an installer may load the copy that it is about to hide.
    pub fn forget_imports(&self) {
        let _ = fs::remove_file(&self.hooks_list);
    }

    /// Whether the tree's `setup` has replaced something that the head runs.
    pub fn check_installs(&self) -> Result<(), Notice> {
        let replaced =
            |(path, before): &(PathBuf, _)| (written(path) != *before).then(|| path.clone());
        let Some(path) = (self.programs.iter().find_map(replaced)).or_else(|| self.package())
        else {
            return Ok(());
        };
        let (commit, path) = (&self.commit, path.display());
        Err(Notice::new(format!("the `setup` of commit {commit} installed {path}, which the head uses too"))
            .cause(SAME_CODE)
            .fix("Build inside the working directory. For Python, use plain `pip` or `uv pip`, without `--system` or a path to another Python."))
    }

    /// A package in one of the user's environments that was installed from the tree.
    fn package(&self) -> Option<PathBuf> {
        let path = env::var_os("PATH").unwrap_or_default();
        let mut prefixes = python::environments_in(&self.checkout);
        prefixes.extend(env::split_paths(&path).filter_map(|bin| Some(bin.parent()?.to_owned())));
        // Unlike the rest of the tree's path, the temporary folder's name needs no escaping in a URL.
        let mark = self.root.ancestors().nth(2)?.file_name()?.to_str()?;
        let origins = prefixes.iter().flat_map(|prefix| {
            let prefix = glob::Pattern::escape(&prefix.to_string_lossy());
            glob::glob(&format!(
                "{prefix}/{PYTHON_PACKAGES}/*.dist-info/direct_url.json"
            ))
        });
        let mut origins = origins.flatten().flatten();
        let ours =
            origins.find(|origin| fs::read_to_string(origin).is_ok_and(|url| url.contains(mark)));
        Some(ours?.parent()?.to_owned())
    }
}

/// A command may leave a program's `.exe` out.
fn as_program(path: PathBuf) -> [PathBuf; 2] {
    let mut with_suffix = path.clone().into_os_string();
    with_suffix.push(env::consts::EXE_SUFFIX);
    [path, with_suffix.into()]
}

fn written(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|about| about.modified()).ok()
}

/// A script or a program.
fn is_code(path: &Path) -> bool {
    let endings = ["py", "sh", "js", "mjs", "so", "jar", "out"];
    let is_script =
        (path.extension()).is_some_and(|own| endings.iter().any(|ending| own == *ending));
    path.is_file() && (is_script || files::is_executable(path))
}

//! Signs that a worktree and the checkout ran each other's code.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use regex_lite::Captures;

use super::opened::Opened;
use super::python;
use super::source::{is_code, real};
use super::variables::{is_shared, is_turned};
use crate::git::{ChangedFile, Worktree, short};
use crate::notice::Notice;
use crate::pattern::pattern;
use crate::sys::files::portable;
use crate::sys::shell;

const SAME_FILE: &str = "Both sides would use the same file, and any change to it would pass.";

pub struct Guard {
    commit: String,
    checkout: PathBuf,
    root: PathBuf,
    hooks_list: PathBuf,
    /// The absolute paths that the commands name.
    named: Vec<PathBuf>,
    /// The programs outside the checkout that the commands name, and when each was written.
    programs: Vec<(PathBuf, Option<SystemTime>)>,
    /// The checkout's copies of the changed files.
    heads_copies: Opened,
    /// What the head's `setup` wrote in the checkout.
    pub heads_products: Opened,
}

impl Guard {
    /// Refuses commands that name code in the checkout by its absolute path.
    pub fn new(
        tree: &Worktree,
        checkout: &Path,
        commands: &[&str],
        changed: &[ChangedFile],
    ) -> Result<Self, Notice> {
        let words = words(&commands.join("\n"), checkout);
        let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        let on_path = |word: &String| {
            let mut places = folders
                .iter()
                .flat_map(|folder| as_program(folder.join(word)));
            places.find(|place| place.is_absolute() && is_code(place))
        };
        // A link on the PATH leads to the checkout from either side.
        let is_outside = |path: &PathBuf| {
            !path
                .parent()
                .is_some_and(|up| real(up).starts_with(checkout))
        };
        let mut named = Vec::from_iter(
            words
                .iter()
                .flat_map(|word| as_program(shell::path_of(word))),
        );
        named.retain(|path| path.is_absolute());
        let programs = Vec::from_iter(words.iter().filter_map(on_path));
        named.extend(programs.iter().filter(|path| is_outside(path)).cloned());
        // What a link leads to may be the same for both sides.
        let copies = changed.iter().map(|file| file.path.clone());
        let copies = copies.filter(|path| {
            checkout
                .join(path)
                .symlink_metadata()
                .is_ok_and(|it| it.is_file())
        });
        let guard = Self {
            commit: short(&tree.commit).to_owned(),
            checkout: checkout.to_owned(),
            root: tree.root.clone(),
            hooks_list: python::hook_folder(tree).join("leaks"),
            named,
            programs: programs
                .into_iter()
                .map(|path| (path.clone(), written(&path)))
                .collect(),
            heads_copies: Opened::among(checkout, copies),
            heads_products: Opened::among(checkout, []),
        };
        guard.check_names(tree).map(|()| guard)
    }

    /// After `setup` too, which shows that a hidden folder is a build's and no shared cache.
    pub fn check_names(&self, tree: &Worktree) -> Result<(), Notice> {
        let is_the_checkouts = |path: &&PathBuf| {
            real(path).starts_with(&self.checkout)
                && is_code(path)
                && !is_shared(path, &self.checkout, tree)
        };
        self.named
            .iter()
            .find(is_the_checkouts)
            .map_or(Ok(()), |path| Err(self.loaded(path)))
    }

    pub fn names(&self, path: &Path) -> bool {
        self.named.iter().any(|named| real(named) == real(path))
    }

    /// Whether any command leads into the checkout by its absolute path.
    pub fn names_the_checkout(&self) -> bool {
        let is_a_place = |path: &PathBuf| real(path).starts_with(&self.checkout) && !is_code(path);
        self.named.iter().any(is_a_place)
    }

    /// Does `work`, which runs the tree's commands, and refuses it if it opened the head's copy of
    /// a changed file.
    pub fn unless_it_reads_the_head<T>(&mut self, work: impl FnOnce() -> T) -> Result<T, Notice> {
        let done = (self.heads_copies).during(|| self.heads_products.during(work));
        let opened = self.heads_copies.first();
        opened.map_or(Ok(done), |path| Err(self.loaded(&self.checkout.join(path))))
    }

    pub fn package_folders(&self) -> Vec<PathBuf> {
        python::package_folders(&self.checkout, &self.named)
    }

    fn relative(&self, path: &Path) -> String {
        let path = real(path);
        portable(path.strip_prefix(&self.checkout).unwrap_or(&path))
    }

    fn loaded(&self, path: &Path) -> Notice {
        let (commit, path) = (&self.commit, self.relative(path));
        Notice::new(format!(
            "commit {commit} loads {path} from the checkout, and not its own"
        ))
        .cause(SAME_FILE)
        .fix("Name it by a path relative to the working directory. GPU_CI_CHECKOUT is for data that git does not track.")
    }

    /// What the import hook saw while the tree's commands ran.
    pub fn check_imports(&self) -> Result<(), Notice> {
        let list = fs::read(&self.hooks_list).unwrap_or_default();
        let list = String::from_utf8_lossy(&list);
        let Some((kind, path)) = list.lines().find_map(|line| line.split_once(' ')) else {
            return Ok(());
        };
        let (commit, name) = (&self.commit, self.relative(path.as_ref()));
        Err(match kind {
            "installed" => Notice::new(format!(
                "commit {commit} imports {name}, which was installed from the checkout"
            ))
            .cause(SAME_FILE)
            .fix("Install the project with `setup`, which runs in each tree. A wheel needs `--force-reinstall`:")
            .snippet("setup: pip install ."),
            "unbuilt" => Notice::new(format!(
                "commit {commit} imports {name}, which was built only in the checkout"
            ))
            .fix("Install the project with `setup`, which runs in each tree:")
            .snippet("setup: pip install -e ."),
            _ => self.loaded(path.as_ref()),
        })
    }

    /// Forgets what `setup` imported: an installer may load the copy that it is about to hide.
    pub fn forget_imports(&self) {
        let _ = fs::remove_file(&self.hooks_list);
    }

    /// A program or a package of the head's that the tree's `setup` has replaced.
    pub fn replaced(&self) -> Option<PathBuf> {
        let replaced =
            |(path, before): &(PathBuf, _)| (written(path) != *before).then(|| path.clone());
        (self.programs.iter().find_map(replaced)).or_else(|| self.package())
    }

    pub fn installed(&self, path: &Path) -> Notice {
        let (commit, path) = (&self.commit, path.display());
        Notice::new(format!("the `setup` of commit {commit} installed {path}, which the head uses too"))
            .cause(SAME_FILE)
            .fix("Build inside the working directory. For Python, use plain `pip` or `uv pip`, without `--system` or a path to another Python.")
    }

    /// A package in one of the user's environments that was installed from the tree.
    fn package(&self) -> Option<PathBuf> {
        // Unlike the rest of the tree's path, the temporary folder's name needs no escaping in a URL.
        // A folder that is only a number lies in it.
        let mut names = (self.root.ancestors().skip(1)).filter_map(|it| it.file_name()?.to_str());
        let mark = names.find(|name| name.parse::<u32>().is_err())?;
        let folders = self.package_folders().into_iter();
        let packages = folders.flat_map(fs::read_dir).flatten().flatten();
        let mut origins = packages.map(|package| package.path().join("direct_url.json"));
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

/// The words of shell commands, with `~` and the variables that are the same on both sides filled in.
fn words(commands: &str, checkout: &Path) -> Vec<String> {
    let value = |name: &str| match name {
        "GPU_CI_CHECKOUT" => Some(checkout.display().to_string()),
        "PWD" | "OLDPWD" => None,
        _ if is_turned(name) => None,
        _ => env::var(name).ok(),
    };
    let variable = pattern!(r"\$(?:env:|\{)?(\w+)\}?|^~");
    let filled = |word: &str| {
        let fill = |found: &Captures| {
            value(found.get(1).map_or("HOME", |name| name.as_str())).unwrap_or(found[0].to_owned())
        };
        variable.replace_all(word, fill).into_owned()
    };
    // The checkout's path may hold a space, which must not end the word.
    let commands = commands.replace(&checkout.display().to_string(), "${GPU_CI_CHECKOUT}");
    let commands = commands.replace(&portable(checkout), "${GPU_CI_CHECKOUT}");
    let commands = commands.replace(['"', '\''], "");
    let words = commands.split(|c: char| c.is_whitespace() || ";|&()=<>".contains(c));
    words.filter(|word| !word.is_empty()).map(filled).collect()
}

fn written(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|about| about.modified()).ok()
}

//! A worktree's Python: an import hook, and environments of its own over the user's.

use std::env::{self, consts::EXE_EXTENSION};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;

use super::source::real;
use crate::git::Worktree;
use crate::notice::Notice;
use crate::sys::files::PYTHON_PACKAGES;
use crate::sys::host;
use crate::{eval, log};

const HOOK: &str = "_gpu_ci_own_code.py";

pub fn hook_folder(tree: &Worktree) -> PathBuf {
    tree.folder.join(".hook")
}

/// `changed` holds the files of which the tree must import no installed copy. With
/// `refuses_copies`, it may import no installed copy of the checkout's packages at all.
pub fn install_hook(
    tree: &Worktree,
    checkout: &Path,
    changed: &[&str],
    refuses_copies: bool,
) -> Result<()> {
    let folder = hook_folder(tree);
    fs::create_dir(&folder)?;
    fs::write(folder.join(HOOK), include_str!("own_code.py"))?;
    let start_up = eval::start_up_module(&format!("import {}", HOOK.trim_end_matches(".py")));
    fs::write(folder.join("sitecustomize.py"), start_up)?;
    let roots = [checkout, &tree.root].map(|root| root.as_os_str().as_encoded_bytes().to_vec());
    let mut fields = Vec::from(roots);
    fields.push(Vec::from_iter(refuses_copies.then_some(b'1')));
    for path in changed.iter().filter(|path| path.ends_with(".py")) {
        // A file that the change deletes has no copy.
        if let Ok(content) = fs::read(checkout.join(path)) {
            let copy = folder.join("heads").join(path);
            fs::create_dir_all(copy.parent().unwrap_or(&folder))?;
            fs::write(copy, content)?;
        }
        for module in module_paths(checkout, path) {
            let name = module.trim_end_matches(".py").trim_end_matches("/__init__");
            fields.extend([
                name.replace('/', ".").into_bytes(),
                path.as_bytes().to_vec(),
            ]);
        }
    }
    Ok(fs::write(folder.join("trees"), fields.join(&0))?)
}

/// Where an installer could put a file of the repository, below the folder of packages.
pub fn module_paths<'a>(root: &Path, path: &'a str) -> Vec<&'a str> {
    let starts = path.match_indices('/').map(|(slash, _)| slash + 1);
    let starts = [0].into_iter().chain(starts);
    let is_outside_a_package =
        |start: &usize| !root.join(&path[..*start]).join("__init__.py").exists();
    starts
        .filter(is_outside_a_package)
        .map(|start| &path[start..])
        .collect()
}

/// Where the user's Pythons keep their packages. `named` holds the paths that the commands name.
pub fn package_folders(checkout: &Path, named: &[PathBuf]) -> Vec<PathBuf> {
    let list = |name| Vec::from_iter(env::split_paths(&env::var_os(name).unwrap_or_default()));
    let is_an_environment = |folder: &&Path| folder.join("pyvenv.cfg").exists();
    let mut prefixes = environments_in(checkout);
    let named = (named.iter()).filter_map(|path| path.ancestors().find(is_an_environment));
    prefixes.extend(named.map(Path::to_owned));
    let mut on_path = Vec::from_iter(list("PATH").into_iter().filter(|it| it.is_absolute()));
    // An active virtual environment hides the Pythons after it.
    match (on_path.iter()).position(|it| it.parent().as_ref().is_some_and(is_an_environment)) {
        Some(active) => on_path.truncate(active + 1),
        None => prefixes.extend(env::var_os(host::HOME).map(|it| Path::new(&it).join(".local"))),
    }
    prefixes.extend(
        on_path
            .iter()
            .flat_map(|it| it.ancestors().take(2))
            .map(Path::to_owned),
    );
    let mut folders = Vec::from_iter(prefixes.iter().flat_map(|it| packages_of(it)));
    let is_elsewhere =
        |folder: &PathBuf| folder.is_absolute() && !real(folder).starts_with(checkout);
    folders.extend(list("PYTHONPATH").into_iter().filter(is_elsewhere));
    folders.sort();
    folders.dedup();
    folders
}

pub fn packages_of(prefix: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let prefix = glob::Pattern::escape(&prefix.to_string_lossy());
    let found = glob::glob(&format!("{prefix}/{PYTHON_PACKAGES}"));
    found.into_iter().flatten().flatten()
}

/// The `pyvenv.cfg` of each of a tree's environments, which a Python opens as it starts.
pub fn environment_files(tree: &Worktree, directory: &Path) -> Vec<PathBuf> {
    let folders = [&tree.folder, &tree.root, directory].map(environments_in);
    Vec::from_iter(folders.iter().flatten().map(|it| it.join("pyvenv.cfg")))
}

/// Whether that file's environment sees no other's packages, as a layer sees the head's.
pub fn is_separate(file: &Path) -> bool {
    let mut folders = file.parent().into_iter().flat_map(packages_of);
    let says_so = |text: String| text.contains("include-system-site-packages = false");
    fs::read_to_string(file).is_ok_and(says_so)
        && !folders.any(|it| it.join("~gpu-ci.pth").exists())
}

pub fn python_in(folder: &Path) -> Option<PathBuf> {
    let mut names = ["python", "python3"].into_iter();
    names.find_map(|name| {
        Some(folder.join(name).with_extension(EXE_EXTENSION)).filter(|python| python.is_file())
    })
}

/// Makes `target` an environment over that of the Python in `programs`. Then a `pip install` in
/// the worktree changes neither what the head imports nor what the user is left with.
pub fn layer(programs: &Path, target: &Path, tree: &Worktree) -> bool {
    let Some(python) = python_in(programs) else {
        return false;
    };
    let mut command = Command::new(&python);
    // Without the working folder on its path, where a file of the user's could hide a module.
    let script = format!("import sys; sys.path[:] = filter(None, sys.path)\n{LAYER}");
    command.args(["-B", "-E", "-c", &script]);
    command.args([target, &hook_folder(tree).join(HOOK), programs]);
    eval::withhold_tokens(&mut command);
    let made = command.stdin(Stdio::null()).output();
    if made.as_ref().is_ok_and(|output| output.status.success()) {
        return true;
    }
    let errors = made.map_or_else(|error| error.to_string().into(), |output| output.stderr);
    let reason = String::from_utf8_lossy(&errors);
    let message = format!("{} made no virtual environment", python.display());
    log::warning(&Notice::new(message).cause(reason.lines().last().unwrap_or_default()));
    let _ = fs::remove_dir_all(target);
    false
}

const LAYER: &str = include_str!("layer.py");

/// The virtual environments that lie directly in `folder`.
pub fn environments_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let paths = entries.map(|entry| entry.path());
    (paths.filter(|path| path.join("pyvenv.cfg").is_file())).collect()
}

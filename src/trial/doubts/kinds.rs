//! What a changed file is, by its name and its first bytes.

use std::fs;
use std::path::Path;

use serde_yaml::Value;

use crate::io::source;
use crate::model::among;
use crate::pattern::pattern;
use crate::readers::stored;
use crate::trial::isolation::source::{is_compiled, starts_with};

const PYTHON_LISTS: &str = "pyproject.toml setup.py setup.cfg uv.lock .python-version poetry.lock \
    pdm.lock Pipfile Pipfile.lock environment.yml environment.yaml conda-lock.yml";

/// Other files that say which packages to install, and the command that does so in the tree.
const PACKAGE_LISTS: [(&str, &str); 6] = [
    ("pixi.toml pixi.lock", "pixi install"),
    ("package.json package-lock.json", "npm ci"),
    ("yarn.lock", "yarn install"),
    ("pnpm-lock.yaml", "pnpm install"),
    ("Cargo.toml Cargo.lock", "cargo build --release"),
    ("go.mod go.sum", "go build ./..."),
];

const INSTALLERS: &str = r"\b(pip[\d.]*|uv|poetry|pdm|pipenv|pixi|conda|(micro)?mamba|npm|pnpm|yarn)\s.*\b(install|sync|ci|create)\b|\b(uv|pixi)\s+run\b|\b(cargo|go)\s+(build|run|test|bench)\b|\b(docker|podman)\s.*\bbuild\b";

const POINTER_ENDINGS: &str = "dvc lock md5 sha1 sha256 sha256sum sha512";

const TEST_FOLDERS: &str = "test tests __tests__ testdata fixtures";

/// Settings of git, editors, linters and bots.
const HOUSEKEEPING: &str = ".gitignore .mailmap .git-blame-ignore-revs .editorconfig \
    .pre-commit-config.yaml .readthedocs.yml .readthedocs.yaml mkdocs.yml .flake8 .pylintrc ruff.toml \
    .ruff.toml mypy.ini .clang-format .clang-tidy rustfmt.toml .coveragerc codecov.yml .codecov.yml \
    dependabot.yml renovate.json FUNDING.yml py.typed";

fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn is_housekeeping(path: &str) -> bool {
    among(HOUSEKEEPING, name(path)) || path.starts_with(".github/ISSUE_TEMPLATE/")
}

/// Settings that count for nothing until the tool that they are for opens them.
pub fn is_for_a_tool(path: &str) -> bool {
    among("pytest.ini tox.ini", name(path)) || path.split('/').any(|it| it == ".vscode")
}

pub fn is_of_the_tests(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.split('.').next().unwrap_or(name);
    folders.split('/').any(|it| among(TEST_FOLDERS, it))
        || stem.ends_with("_test") && is_compiled(path.as_ref())
}

pub fn is_a_workflow(path: &str) -> bool {
    path.strip_prefix(".github/workflows/") == Some(name(path))
        && (path.ends_with(".yml") || path.ends_with(".yaml"))
}

pub fn is_a_stored_baseline(file: &Path) -> bool {
    file.is_file()
        && file.extension().is_some_and(|ending| ending == "json")
        && source::head(file).is_ok_and(|head| stored::is_stored(&head))
}

/// So that the line which the report advises settles a doubt, and raises no other.
pub fn differs_only_in_unrelated(old_config: &Path, new_config: &Path) -> bool {
    let split = |file: &Path| {
        let mut config: Value = serde_yaml::from_slice(&fs::read(file).ok()?).ok()?;
        let suites = config.get_mut("suites")?.as_sequence_mut()?;
        let suites = suites.iter_mut().filter_map(Value::as_mapping_mut);
        let globs = Vec::from_iter(suites.map(|suite| suite.remove("unrelated")));
        Some((config, globs))
    };
    let both = split(old_config).zip(split(new_config));
    both.is_some_and(|(old, new)| old.0 == new.0 && old.1 != new.1)
}

pub fn lists_python_packages(path: &str) -> bool {
    let is_for_pip = (path.contains("requirements") || name(path).starts_with("constraints"))
        && [".txt", ".in", ".lock"].iter().any(|it| path.ends_with(it));
    is_for_pip || among(PYTHON_LISTS, name(path))
}

/// For another list of packages. `spelt` is its path as a command would give it.
pub fn install_command(path: &str, spelt: &str) -> Option<String> {
    let mut known = PACKAGE_LISTS.iter();
    let (_, command) = known.find(|(names, _)| among(names, name(path)))?;
    Some(match spelt.rsplit_once('/') {
        Some((folder, _)) => format!("(cd {} && {command})", shlex::try_quote(folder).ok()?),
        None => (*command).to_owned(),
    })
}

/// Whether these commands install what a list names.
pub fn installs_packages(commands: &str) -> bool {
    let installers = pattern!(INSTALLERS);
    let commands = commands.split(['\n', ';', '&']);
    let mut calls = commands.filter(|command| installers.is_match(command));
    let skips_them = |call: &str| {
        call.contains("--no-sync") || (call.contains("--no-deps") && !call.contains(" -r"))
    };
    calls.any(|call| !skips_them(call))
}

/// Whether these commands give each side an image of its own.
pub fn builds_own_image(commands: &str) -> bool {
    pattern!(r"\b(docker|podman)\s.*\bbuild\b.*GPU_CI_SIDE").is_match(commands)
}

/// It stands for a file that git does not hold.
pub fn is_a_pointer(file: &Path) -> bool {
    let ending = file.extension().unwrap_or_default().to_string_lossy();
    among(POINTER_ENDINGS, &ending)
        || file.ends_with("SHA256SUMS")
        || starts_with(file, b"version https://git-lfs")
}

/// A guess at what compiles the project in `folder`.
pub fn build_command(folder: &Path) -> &'static str {
    let builds = [
        ("setup.py", "pip install -e ."),
        ("pyproject.toml", "pip install -e ."),
        ("Cargo.toml", "cargo build --release"),
        ("CMakeLists.txt", "cmake -B build && cmake --build build"),
        ("go.mod", "go build ./..."),
        ("package.json", "npm ci && npm run build"),
    ];
    let found = builds.iter().find(|(file, _)| folder.join(file).exists());
    found.map_or("make", |(_, command)| command)
}

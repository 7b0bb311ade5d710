//! How the repository installs its Python dependencies.

use std::path::Path;

use serde::Serialize;

use super::pyproject::Pyproject;
use super::quote;
use super::repository::{matching, text_of};
use crate::notice::Notice;
use crate::pattern::pattern;
use crate::workflow::words::{has_word, names_amd_gpu, names_gpu};

const DEFAULT_VERSION: (u32, u32) = (3, 12);
const BRING_TORCH: &str = "torch torchvision torchaudio vllm garak accelerate lightning \
    pytorch-lightning sentence-transformers";

#[derive(Serialize)]
pub struct Python {
    pub manager: Option<Manager>,
    version: String,
    /// The way up to its files, when the folder has none of its own.
    up: String,
    #[serde(skip)]
    pyproject: Pyproject,
    /// That of the working directory, in a workspace whose root is above it.
    #[serde(skip)]
    member: Option<Pyproject>,
    #[serde(skip)]
    requirements: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Manager {
    Uv,
    Poetry,
    Pip,
}

impl Manager {
    pub fn name(self) -> &'static str {
        match self {
            Self::Uv => "uv",
            Self::Poetry => "Poetry",
            Self::Pip => "pip",
        }
    }
}

impl Python {
    /// The working directory's own dependencies, else those of the root, which is `up` from it.
    pub fn detect(up: &str) -> Result<Self, Notice> {
        let (own, shared) = (Self::at("")?, Self::at(up)?);
        let is_member =
            shared.is_workspace() && is_package(&own.pyproject, "") && !exists("uv.lock");
        if shared.manager.is_some() && (own.manager.is_none() || is_member) {
            let member = (shared.is_workspace() && !up.is_empty()).then_some(own.pyproject);
            Ok(Self { member, ..shared })
        } else {
            Ok(own)
        }
    }

    fn at(up: &str) -> Result<Self, Notice> {
        let there = |file: &str| format!("{up}{file}");
        let pyproject = Pyproject::read(up)?;
        let files = [
            "requirements.txt",
            "requirements[-_]gpu.txt",
            "requirements[-_]eval.txt",
            "eval/requirements.txt",
        ];
        let requirements = found(up, &files);
        let manager = [
            (exists(&there("uv.lock")), Manager::Uv),
            (
                exists(&there("poetry.lock")) || pyproject.has("/tool/poetry"),
                Manager::Poetry,
            ),
            (pyproject.has("/tool/uv"), Manager::Uv),
            (
                !requirements.is_empty() || is_package(&pyproject, up),
                Manager::Pip,
            ),
        ];
        Ok(Self {
            manager: manager
                .into_iter()
                .find_map(|(used, manager)| used.then_some(manager)),
            version: version(pyproject.pythons(), &text_of(&there(".python-version"))),
            up: up.to_owned(),
            pyproject,
            member: None,
            requirements,
        })
    }

    fn is_workspace(&self) -> bool {
        self.pyproject.has("/tool/uv/workspace")
    }

    /// Whether a file of dependencies names this package.
    pub fn mentions(&self, package: &str) -> bool {
        let files = [
            "requirements*.txt",
            "eval/requirements.txt",
            "setup.py",
            "pyproject.toml",
        ];
        let files = found(&self.up, &files)
            .into_iter()
            .chain(["pyproject.toml".to_owned()]);
        let mut texts = files.map(|file| text_of(&file));
        texts.any(|text| names(&text, package))
    }

    pub fn uses_torch(&self) -> bool {
        self.manager.is_some() && BRING_TORCH.split(' ').any(|it| self.mentions(it))
    }

    /// The text of the requirements that pip is given.
    fn pinned(&self) -> String {
        let files = (self.requirements.iter()).filter(|_| self.manager == Some(Manager::Pip));
        files.map(|file| text_of(file) + "\n").collect()
    }

    /// Whether a plain install leaves out torch, and if so the extra that has it, if one does.
    fn optional_torch(&self, on_amd: bool) -> Option<Option<String>> {
        let has_torch = |text: &str| BRING_TORCH.split(' ').any(|it| names(text, it));
        let pyprojects = || [&self.pyproject].into_iter().chain(&self.member);
        let setup = text_of(&format!("{}setup.py", self.up));
        let is_required = has_torch(&self.pinned())
            || setup.split("extras_require").take(1).any(has_torch)
            || pyprojects().any(|it| has_torch(&it.required()));
        let extras = pyprojects().flat_map(Pyproject::extras);
        let extras = extras.filter_map(|(name, list)| has_torch(&list).then_some(name));
        let best = extras.min_by_key(|name| {
            let is_for_a_gpu = names_gpu(name) || pattern!(r"^cu\d").is_match(name);
            (
                has_word(name, "cpu"),
                names_amd_gpu(name) != on_amd,
                !is_for_a_gpu,
            )
        });
        (self.uses_torch() && !is_required).then(|| best.map(str::to_owned))
    }

    /// The shell lines that install the dependencies, and then those of `tools` that may be missing.
    pub fn install(&self, tools: &[&str], on_windows: bool, on_amd: bool) -> Vec<String> {
        let optional_torch = self.optional_torch(on_amd);
        let extra = optional_torch.as_ref().and_then(Option::as_deref);
        let option = |flag| {
            extra
                .map(|it| format!(" {flag} {}", quote::word(it)))
                .unwrap_or_default()
        };
        let mut lines = Vec::new();
        match self.manager {
            Some(Manager::Uv) => {
                let mut line = "uv sync".to_owned();
                if exists(&format!("{}uv.lock", self.up)) {
                    line += " --locked";
                }
                if self.member.is_some() {
                    line += " --all-packages";
                }
                lines.push(line + &option("--extra"));
            }
            // An earlier step has installed it, and activated an environment for it to fill.
            Some(Manager::Poetry) => {
                let scripts = if on_windows { "Scripts" } else { "bin" };
                let poetry = format!(r#""$RUNNER_TEMP/poetry/{scripts}/poetry""#);
                lines.push(format!("{poetry} install{}", option("--extras")));
            }
            Some(Manager::Pip) => {
                let files = self
                    .requirements
                    .iter()
                    .map(|file| format!(" -r {}", quote::word(&file[self.up.len()..])));
                let package = extra.map_or(" -e .".to_owned(), |it| {
                    format!(" -e {}", quote::word(&format!(".[{it}]")))
                });
                let package = is_package(&self.pyproject, &self.up).then_some(package);
                lines.push(format!(
                    "python -m pip install{}",
                    files.chain(package).collect::<String>()
                ));
            }
            None => {}
        }
        if let Some(line) = lines.first_mut().filter(|_| optional_torch.is_some()) {
            *line += " # CHOOSE: this must install torch";
        }
        // A tool that pyproject.toml names may be in an extra that was not installed; installing
        // one that is already there changes nothing.
        let pinned = self.pinned();
        let missing = tools
            .iter()
            .filter(|tool| !names(&pinned, tool.split('[').next().unwrap_or(tool)));
        let missing: Vec<_> = missing.map(|tool| quote::word(tool)).collect();
        if !missing.is_empty() {
            let pip = if self.manager == Some(Manager::Uv) {
                "uv pip"
            } else {
                "python -m pip"
            };
            lines.push(format!(
                "{pip} install {} # CHOOSE: pin the version",
                missing.join(" ")
            ));
        }
        lines
    }
}

fn found(up: &str, patterns: &[&str]) -> Vec<String> {
    let files = |pattern| Vec::from_iter(matching(&[&format!("{up}{pattern}")]));
    patterns.iter().flat_map(files).collect()
}

fn exists(path: &str) -> bool {
    Path::new(path).is_file()
}

/// A pyproject.toml may hold nothing but tools' settings.
fn is_package(pyproject: &Pyproject, up: &str) -> bool {
    pyproject.has("/project") || exists(&format!("{up}setup.py"))
}

fn names(text: &str, package: &str) -> bool {
    let code = text.lines().flat_map(|line| line.split('#').next());
    let mut words =
        code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_'));
    words.any(|word| word.replace('_', "-").eq_ignore_ascii_case(package))
}

/// The version in `.python-version`, else the nearest to the default that the project allows.
fn version(allowed: &str, python_version: &str) -> String {
    if let Some(pinned) = pattern!(r"(?m)^\d+\.\d+(\.\d+)?").find(python_version) {
        return pinned.as_str().to_owned();
    }
    let (major, mut minor) = DEFAULT_VERSION;
    let bounds = pattern!(r"([<>=~^!]*)\s*3\.(\d+)(\.[\d*]+)?");
    for bound in bounds.captures_iter(allowed) {
        let Ok(named) = bound[2].parse::<u32>() else {
            continue;
        };
        minor = match &bound[1] {
            "<" => minor.min(named.saturating_sub(1)),
            "<=" => minor.min(named),
            "~=" if bound.get(3).is_none() => minor.max(named),
            ">" | ">=" | "^" => minor.max(named),
            "!=" => minor,
            _ => named,
        };
    }
    format!("{major}.{minor}")
}

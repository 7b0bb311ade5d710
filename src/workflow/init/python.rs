//! How the repository installs its Python dependencies.

use std::path::Path;

use serde::Serialize;

use super::quote;
use super::repository::{matching, text_of};
use crate::notice::Notice;
use crate::pattern::pattern;
use crate::workflow::pyproject::{Optional, Pyproject, normal_name};
use crate::workflow::words::{has_word, names_amd_gpu, names_gpu};

const DEFAULT_MINOR: u32 = 12;
const BRING_TORCH: &str = "torch torchvision torchaudio vllm garak accelerate lightning \
    pytorch-lightning sentence-transformers";

#[derive(Serialize)]
pub struct Python {
    pub manager: Option<Manager>,
    version: String,
    /// The way up to its files, when the folder has none of its own.
    up: String,
    /// Where they are, from the repository's root.
    folder: String,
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
    /// The nearest dependencies at or above the working directory, which is `folder` from the root.
    /// A member of a uv workspace has the workspace's.
    pub fn detect(folder: &str) -> Result<Self, Notice> {
        let parts = Vec::from_iter(folder.split('/').filter(|it| !it.is_empty()));
        let at = |depth: usize| {
            Self::at(
                &"../".repeat(parts.len() - depth),
                &parts[..depth].join("/"),
            )
        };
        let (mut nearest, mut its_depth) = (at(parts.len())?, parts.len());
        for depth in (0..parts.len()).rev() {
            let may_be_a_member =
                nearest.pyproject.has("/project") && !exists(&format!("{}uv.lock", nearest.up));
            if nearest.manager.is_some() && !may_be_a_member {
                break;
            }
            let above = at(depth)?;
            if nearest.manager.is_none() && above.manager.is_some() {
                (nearest, its_depth) = (above, depth);
            } else if above
                .pyproject
                .has_member(&parts[depth..its_depth].join("/"))
            {
                let member = Some(nearest.pyproject);
                return Ok(Self { member, ..above });
            }
        }
        Ok(nearest)
    }

    fn at(up: &str, folder: &str) -> Result<Self, Notice> {
        let there = |file: &str| format!("{up}{file}");
        let pyproject = Pyproject::read(Path::new(up))?;
        let files = [
            "requirements.txt",
            "requirements[-_]gpu.txt",
            "requirements[-_]eval.txt",
            "eval/requirements.txt",
            "requirements/base.txt",
        ];
        let requirements = found(up, &files);
        let manager = [
            (exists(&there("uv.lock")), Manager::Uv),
            (
                exists(&there("poetry.lock")) || pyproject.has("/tool/poetry"),
                Manager::Poetry,
            ),
            // That table may also hold only settings for `uv pip`.
            (
                pyproject.has("/tool/uv/workspace")
                    || (pyproject.has("/tool/uv") && requirements.is_empty()),
                Manager::Uv,
            ),
            (
                !requirements.is_empty() || pyproject.has("/project") || is_built(&pyproject, up),
                Manager::Pip,
            ),
        ];
        Ok(Self {
            manager: manager
                .into_iter()
                .find_map(|(used, manager)| used.then_some(manager)),
            version: version(pyproject.pythons(), &text_of(&there(".python-version"))),
            up: up.to_owned(),
            folder: folder.to_owned(),
            pyproject,
            member: None,
            requirements,
        })
    }

    /// Poetry fails to install a project that has no package of its own name.
    fn has_poetrys_package(&self) -> bool {
        let name = normal_name(self.pyproject.name());
        let places = ["", "src/"].map(|source| format!("{}{source}{name}", self.up));
        self.pyproject.has("/tool/poetry/packages")
            || (places.iter()).any(|it| Path::new(it).is_dir() || exists(&format!("{it}.py")))
    }

    /// Whether a file of dependencies names this package.
    pub fn mentions(&self, package: &str) -> bool {
        let files = [
            "requirements*.txt",
            "eval/requirements.txt",
            "requirements/base.txt",
            "setup.py",
            "setup.cfg",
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

    /// Whether a plain install leaves out torch, and if so the extra or group that has it, if one does.
    fn optional_torch(&self, on_amd: bool) -> Option<Option<Optional<'_>>> {
        let has_torch = |text: &str| BRING_TORCH.split(' ').any(|it| names(text, it));
        let pyprojects = || [&self.pyproject].into_iter().chain(&self.member);
        let setups = ["setup.py", "setup.cfg"].map(|it| text_of(&format!("{}{it}", self.up)));
        let is_required = has_torch(&self.pinned())
            || (setups.iter()).any(|it| it.split("extras_require").take(1).any(has_torch))
            || pyprojects().any(|it| has_torch(&it.required()));
        let all = pyprojects().flat_map(Pyproject::optional);
        let best = all.filter(|it| has_torch(&it.packages)).min_by_key(|it| {
            let is_for_a_gpu = names_gpu(it.name) || pattern!(r"^cu\d").is_match(it.name);
            (
                has_word(it.name, "cpu"),
                names_amd_gpu(it.name) != on_amd,
                !is_for_a_gpu,
                !pattern!(r"torch|eval").is_match(it.name),
                pattern!(r"^(docs?|lint|all)$").is_match(it.name),
            )
        });
        (self.uses_torch() && !is_required).then_some(best)
    }

    /// The shell lines that install the dependencies, and then those of `tools` that may be missing.
    pub fn install(&self, tools: &[&str], on_windows: bool, on_amd: bool) -> Vec<String> {
        let optional_torch = self.optional_torch(on_amd);
        let wanted = optional_torch.as_ref().and_then(Option::as_ref);
        let option = |for_an_extra, for_a_group| match wanted {
            Some(it) if it.is_a_group => format!(" {for_a_group} {}", it.name),
            Some(it) => format!(" {for_an_extra} {}", it.name),
            None => String::new(),
        };
        let mut lines = Vec::new();
        match self.manager {
            Some(Manager::Uv) => {
                let mut line = "uv sync".to_owned();
                if exists(&format!("{}uv.lock", self.up)) {
                    line += " --locked";
                }
                if self.pyproject.has("/tool/uv/workspace") {
                    line += " --all-packages";
                }
                lines.push(line + &option("--extra", "--group"));
            }
            // An earlier step has installed it, and activated an environment for it to fill.
            Some(Manager::Poetry) => {
                let scripts = if on_windows { "Scripts" } else { "bin" };
                let mut line = format!(r#""$RUNNER_TEMP/poetry/{scripts}/poetry" install"#);
                if !self.has_poetrys_package() {
                    line += " --no-root";
                }
                lines.push(line + &option("--extras", "--with"));
            }
            Some(Manager::Pip) => {
                let mut line = "python -m pip install".to_owned();
                for file in &self.requirements {
                    line += &format!(" -r {}", quote::word(&file[self.up.len()..]));
                }
                // setuptools refuses to guess the packages of a flat folder of scripts.
                let is_needed = self.requirements.is_empty()
                    || is_built(&self.pyproject, &self.up)
                    || !self.pyproject.required().is_empty()
                    || Path::new(&format!("{}src", self.up)).is_dir()
                        && self.pyproject.has("/project");
                match wanted {
                    Some(it) if !it.is_a_group => line += &format!(" -e '.[{}]'", it.name),
                    _ if is_needed => line += &format!(" -e .{}", option("", "--group")),
                    _ => line += &option("", "--group"),
                }
                lines.push(line);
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

/// Whether the project says how it is built. A pyproject.toml may hold nothing but tools' settings.
fn is_built(pyproject: &Pyproject, up: &str) -> bool {
    let is_described = pyproject.has("/project") || exists(&format!("{up}setup.cfg"));
    exists(&format!("{up}setup.py")) || (pyproject.has("/build-system") && is_described)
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
    let is_allowed = |minor: &u32| {
        let mut bounds = pattern!(r"([<>=~^!]*)\s*3\.(\d+)(\.[\d*]+)?").captures_iter(allowed);
        bounds.all(|bound| {
            let named = bound[2].parse().unwrap_or(u32::MAX);
            let patch = bound.get(3).map(|it| it.as_str());
            match &bound[1] {
                // The newest patch is installed, so `<3.12.9` rules 3.12 out.
                "<" => *minor < named,
                "<=" => *minor <= named,
                "~=" if patch.is_none() => *minor >= named,
                ">" | ">=" | "^" => *minor >= named,
                "!=" => *minor != named || patch != Some(".*"),
                _ => *minor == named,
            }
        })
    };
    let best = (6..20)
        .filter(is_allowed)
        .min_by_key(|it| it.abs_diff(DEFAULT_MINOR));
    format!("3.{}", best.unwrap_or(DEFAULT_MINOR))
}

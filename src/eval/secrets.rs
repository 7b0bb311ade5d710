//! Which variables hold secrets: GitHub's are withheld from the eval, and all are masked in logs.

use std::ffi::OsString;
use std::process::Command;
use std::sync::LazyLock;

use crate::log;

/// Masking anything shorter would garble ordinary output.
const SHORTEST: usize = 8;
const GITHUB_PREFIXES: [&str; 6] = ["ghs_", "ghp_", "gho_", "ghu_", "ghr_", "github_pat_"];
const SECRET_ENDINGS: [&str; 4] = ["TOKEN", "SECRET", "PASSWORD", "_KEY"];

pub static SECRETS: LazyLock<Secrets> = LazyLock::new(Secrets::find);

/// Keeps GitHub's tokens from a child process.
pub fn withhold_tokens(command: &mut Command) {
    for name in &SECRETS.withheld {
        command.env_remove(name);
    }
}

#[derive(Default)]
pub struct Secrets {
    /// The names of variables that no child gets.
    withheld: Vec<OsString>,
    /// The GitHub tokens in them.
    pub github: Vec<String>,
    /// The user's other secrets, such as `HF_TOKEN`. The eval needs them; an artifact does not.
    pub others: Vec<String>,
}

impl Secrets {
    fn find() -> Self {
        let variables: Vec<_> = std::env::vars_os()
            .map(|(name, value)| (name, value.to_string_lossy().trim().to_owned()))
            .collect();
        let mut secrets = Self::default();
        for (name, value) in &variables {
            if names_github_token(&name.to_string_lossy()) && value.len() >= SHORTEST {
                secrets.github.push(value.clone());
            }
            secrets
                .github
                .extend(github_tokens(value).map(str::to_owned));
        }
        for (name, value) in variables {
            let text = name.to_string_lossy();
            if names_github_token(&text) {
                secrets.withheld.push(name);
            } else if secrets.github.iter().any(|token| value.contains(token)) {
                log::progress(&format!(
                    "{text} holds a GitHub token, so the eval does not get it"
                ));
                secrets.withheld.push(name);
            } else if names_secret(&text) && value.len() >= SHORTEST {
                secrets.others.push(value);
            }
        }
        secrets
    }
}

fn names_github_token(name: &str) -> bool {
    let name = name.to_uppercase();
    let has = |words: &[&str]| name.split(['_', '-']).any(|word| words.contains(&word));
    let from_github = has(&["GITHUB", "GH", "GHE"])
        || name == "INPUT_TOKEN"
        || ["ACTIONS_", "RUNNER_", "GPU_CI_"]
            .iter()
            .any(|start| name.starts_with(start));
    from_github && has(&["TOKEN", "PAT", "JITCONFIG"])
}

fn names_secret(name: &str) -> bool {
    let name = name.to_uppercase();
    SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// The words of a value that have the shape of a GitHub token.
fn github_tokens(value: &str) -> impl Iterator<Item = &str> {
    let words = value.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| word.len() >= 40 && GITHUB_PREFIXES.iter().any(|p| word.starts_with(p)))
}

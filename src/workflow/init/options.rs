//! What the user asks of `init`, checked at the edge.

use super::preset::Preset;
use crate::pattern::pattern;

#[derive(clap::Args)]
pub struct Options {
    /// The kind of workflow
    #[arg(long, value_enum, default_value_t)]
    pub(super) preset: Preset,
    /// Where the gpu-ci action is
    #[arg(long, value_name = "OWNER/REPO@REF", value_parser = action)]
    pub(super) action: Option<String>,
    /// A GitHub-hosted GPU runner's name, or self-hosted labels with commas between
    #[arg(long, value_name = "R", value_parser = labels)]
    pub(super) runner: Option<Labels>,
    /// The GPU model that the runner must have, such as T4
    #[arg(long, value_name = "NAME", value_parser = gpu)]
    pub(super) gpu: Option<String>,
    /// The command that runs the eval
    #[arg(long, value_name = "CMD", value_parser = command)]
    pub(super) run: Option<String>,
    /// Gate against a stored baseline, and not the base commit [default: eval/baseline.json]
    #[arg(long, value_name = "FILE", num_args = 0..=1, value_parser = file)]
    pub(super) baseline: Option<Option<String>>,
    /// The image that the GPU job runs in
    #[arg(long, value_name = "IMAGE", value_parser = image)]
    pub(super) container: Option<String>,
    /// Add the workflow that comments on pull requests from forks
    #[arg(long)]
    pub(super) forks: bool,
    /// Overwrite files that exist
    #[arg(long)]
    pub(super) force: bool,
}

impl Options {
    /// Why the workflow could not run on Windows.
    pub(super) fn needs_linux(&self) -> Option<&'static str> {
        match self.preset {
            Preset::Docker => Some("the docker preset builds and runs a Linux image"),
            Preset::Kubernetes => Some("the kubernetes preset runs Linux pods"),
            Preset::Service => Some("the service preset serves with vLLM, which needs Linux"),
            _ if self.container.is_some() => Some("GitHub runs a job's container only on Linux"),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub struct Labels(pub Vec<String>);

fn checked(text: &str, valid: bool, advice: &str) -> Result<String, String> {
    if valid {
        Ok(text.trim().to_owned())
    } else {
        Err(advice.to_owned())
    }
}

fn action(text: &str) -> Result<String, String> {
    let form = pattern!(r"^([\w-]+(/[\w.-]+)+@[\w./+-]+|\./[\w./-]*)$");
    checked(
        text,
        form.is_match(text),
        "write OWNER/REPO@REF, or ./PATH for a copy in this repository",
    )
}

fn labels(text: &str) -> Result<Labels, String> {
    let list = text.trim();
    let list = list
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
        .unwrap_or(list);
    let label = |label: &str| {
        let valid = !label.trim().is_empty() && !label.contains(char::is_control);
        checked(
            label,
            valid,
            "write a name such as gpu-t4, or labels such as self-hosted,linux,gpu",
        )
    };
    list.split(',')
        .map(label)
        .collect::<Result<_, _>>()
        .map(Labels)
}

fn gpu(text: &str) -> Result<String, String> {
    // Argo has no way to keep `{{` as text.
    let valid = text.contains(char::is_alphanumeric)
        && !text.contains(char::is_control)
        && !text.contains("{{");
    checked(
        text,
        valid,
        "write a model's name, such as T4 or \"RTX 4090\"",
    )
}

fn command(text: &str) -> Result<String, String> {
    checked(
        text,
        !text.trim().is_empty(),
        "write the command, such as \"python eval/run.py\"",
    )
}

fn file(text: &str) -> Result<String, String> {
    let valid = pattern!(r"^[\w.{][\w ./{}@+-]*$").is_match(text);
    checked(
        text,
        valid,
        "write a path from this folder, such as eval/baseline.json",
    )
}

fn image(text: &str) -> Result<String, String> {
    let valid = pattern!(r"^\w[\w.:/@-]*$").is_match(text);
    checked(
        text,
        valid,
        "write an image's name, such as nvcr.io/nvidia/pytorch:25.01-py3",
    )
}

//! The containers that a job starts: its own, its services, and each `docker run`.

use std::rc::Rc;

use super::{Document, Step};
use crate::pattern::pattern;
use crate::workflow::words::names_gpu;
use crate::workflow::yaml::Node;

pub struct Container {
    pub kind: Kind,
    /// Empty when it cannot be told.
    pub image: String,
    /// Docker's options, with `volumes` and `env` spelt as options too.
    pub options: String,
    /// What `docker run` runs in it.
    pub command: String,
    /// Where it is declared.
    pub line: usize,
    pub image_line: usize,
    /// Where its options may be written.
    sources: Rc<[Node]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Job,
    Service,
    Command,
}

impl Container {
    pub(super) fn all(workflow: &Document, job: &Node, steps: &[Step]) -> Vec<Self> {
        let services = job.get("services").entries().iter();
        let declared = [(Kind::Job, job.get("container"))]
            .into_iter()
            .chain(services.map(|(_, service)| (Kind::Service, service)))
            .filter_map(|(kind, node)| Self::declared(kind, node));
        let started = steps.iter().flat_map(|step| Self::started(workflow, step));
        declared.chain(started).collect()
    }

    fn declared(kind: Kind, node: &Node) -> Option<Self> {
        let image = if node.entries().is_empty() {
            node
        } else {
            node.get("image")
        };
        let mut options = node.get("options").text().to_owned();
        for volume in node.get("volumes").items() {
            options += &format!(" -v {}", volume.text());
        }
        for (name, value) in node.get("env").entries() {
            options += &format!(" -e {name}={}", value.text());
        }
        let sources = node
            .get("volumes")
            .items()
            .iter()
            .chain([node.get("options")]);
        (!image.is_blank()).then(|| Self {
            kind,
            image: image.text().trim().to_owned(),
            options,
            command: String::new(),
            line: node.line,

            image_line: image.line,
            sources: sources.cloned().collect(),
        })
    }

    fn started(workflow: &Document, step: &Step) -> Vec<Self> {
        let commands = pattern!(r"\b(nvidia-docker|docker|podman)\s+(?:container\s+)?run\s(.*)");
        let mut lines = workflow
            .lines_of(step.run())
            .filter(|(line, _)| commands.is_match(line));
        let sources: Rc<[Node]> = Rc::new([step.run().clone()]);
        let parse = |found: regex_lite::Captures<'_>| {
            let line = lines.next().map_or(step.run().line, |(_, number)| number);
            // An expression is one word to the shell, whatever spaces it holds.
            let arguments =
                pattern!(r"\$\{\{.*?\}\}|\$\([^)]*\)").replace_all(&found[2], "$$VALUE");
            let words: Vec<_> = shlex::Shlex::new(&arguments).collect();
            let (options, rest) = words.split_at(count_options(&words));
            let mut options = options.join(" ");
            if &found[1] == "nvidia-docker" {
                options += " --runtime nvidia";
            }
            let image = rest.first().cloned().unwrap_or_default();
            Self {
                kind: Kind::Command,
                options,
                command: rest.get(1..).unwrap_or_default().join(" "),
                line,
                image_line: workflow.line_of(step.run(), line, &image),
                image,
                sources: Rc::clone(&sources),
            }
        };
        commands.captures_iter(&step.script).map(parse).collect()
    }

    /// The line on which this part of its options is written.
    pub fn line_of(&self, workflow: &Document, option: &str) -> usize {
        let source = self
            .sources
            .iter()
            .find(|source| source.text().contains(option));
        source.map_or(self.line, |source| {
            workflow.line_of(source, source.line.max(self.line), option)
        })
    }

    pub fn has_gpu(&self) -> bool {
        let asks = pattern!(concat!(
            r"--gpus\b|--runtime[= ].?(nvidia|amd)|(NVIDIA|AMD)_VISIBLE_DEVICES",
            r"|--device[= ].?(/dev/(nvidia|kfd|dri|dxg)|\w+\.com/gpu)"
        ));
        asks.is_match(&self.options)
    }

    /// Whether its image is one that is made for a GPU.
    pub fn has_gpu_image(&self) -> bool {
        names_gpu(&self.image) || pattern!(r"torch|vllm|nvcr\.io").is_match(&self.image)
    }

    /// Whether its command looks like the job's work, and not like a chore on its files.
    pub fn runs_workload(&self) -> bool {
        pattern!(r"python|test|eval|train").is_match(&self.command)
            && !pattern!(r"^(\S*sh -\w*c )?(chown|chmod|rm) [^;&]*$").is_match(&self.command)
    }

    /// Whether a variable may hold options that cannot be seen here.
    pub fn has_hidden_options(&self) -> bool {
        let mut words = self.options.split_whitespace();
        let mut previous = "";
        let in_options = words.any(|word| {
            let hidden = word.starts_with('$') && !takes_value(previous);
            previous = word;
            hidden
        });
        // In `docker run $FLAGS image`, the variable is where the image seems to be.
        in_options
            || self.kind == Kind::Command
                && self.image.starts_with('$')
                && !self.image.to_lowercase().contains("image")
    }
}

fn takes_value(option: &str) -> bool {
    let alone = pattern!(concat!(
        r"^-[ditPq]+$|^--(rm|init|privileged|detach|interactive|tty|read-only|quiet|publish-all",
        r"|no-healthcheck|oom-kill-disable|sig-proxy|use-api-socket)$"
    ));
    let apart = option.starts_with("--") && !option.contains('=') || option.len() == 2;
    option.starts_with('-') && apart && !alone.is_match(option)
}

/// How many of `docker run`'s words come before the image.
fn count_options(words: &[String]) -> usize {
    let mut count = 0;
    while let Some(word) = words.get(count) {
        let more_follow = words
            .get(count + 1)
            .is_some_and(|next| next.starts_with('-'));
        if !(word.starts_with('-') || word.starts_with('$') && more_follow) {
            break;
        }
        count += if takes_value(word) { 2 } else { 1 };
    }
    count.min(words.len())
}

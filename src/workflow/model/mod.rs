//! A workflow as the lint rules see it: jobs with their matrices expanded, steps and containers.

mod call;
mod condition;
mod container;
mod graph;
mod job;
mod limits;
mod matrix;
mod reach;
mod script;
mod shell;
mod step;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

pub use condition::{Scenario, Status};
pub use container::{Container, Kind};
pub use job::Job;
pub use reach::Access;
pub use script::Command;
pub use shell::Shell;
pub use step::Step;

use super::words::pattern;
use super::yaml::{self, Node};
use crate::notice::Notice;

pub struct Workflow {
    pub text: String,
    pub root: Node,
    /// One for each combination of each job's matrix.
    pub jobs: Vec<Job>,
    graph: graph::Graph,
    /// Where each line of the text begins.
    line_starts: Vec<usize>,
    /// The folder that `uses: ./…` starts from, when the file lies in `.github/workflows`.
    repository: Option<PathBuf>,
}

impl Workflow {
    pub fn read(path: &Path) -> Result<Self> {
        let mut workflow = Self::parse(path, yaml::read_text(path)?)?;
        workflow.follow_local_calls();
        Ok(workflow)
    }

    pub fn parse(path: &Path, text: String) -> Result<Self> {
        Self::parse_called(path, text, &Node::default())
    }

    /// `given` holds the inputs that a caller passes.
    fn parse_called(path: &Path, text: String, given: &Node) -> Result<Self> {
        let name = path.display().to_string();
        let root = yaml::parse(&name, &text)?;
        let jobs = root.get("jobs");
        if jobs.entries().is_empty() {
            let line = jobs.line.max(1);
            bail!(
                Notice::new(format!("{name}:{line}: not a workflow: it has no `jobs`"))
                    .fix("Give lint the files in .github/workflows.")
            );
        }
        let folder = std::path::absolute(path)?.with_file_name("");
        let room = limits::Room::for_jobs(&name, jobs)?;
        let after_newlines = text.match_indices('\n').map(|(at, _)| at + 1);
        let mut workflow = Self {
            line_starts: [0].into_iter().chain(after_newlines).collect(),
            graph: graph::Graph::default(),
            text,
            root,
            jobs: Vec::new(),
            repository: (folder.ends_with(".github/workflows"))
                .then(|| folder.ancestors().nth(2).map(Path::to_owned))
                .flatten(),
        };
        for (id, node) in workflow.root.get("jobs").entries() {
            if node.get("runs-on").is_blank() && node.get("uses").is_blank() {
                bail!(
                    Notice::new(format!("{name}:{}: job `{id}` has no `runs-on`", node.line))
                        .fix("Add one, or check the indentation of the job's keys.")
                );
            }
            let legs = matrix::expand(&workflow.root, node, given, &room);
            room.check(&name, node, &legs)?;
            for leg in legs {
                let job = Job::new(&workflow, id, leg);
                workflow.jobs.push(job);
            }
        }
        workflow.graph = graph::Graph::of(&workflow.jobs);
        Ok(workflow)
    }

    fn local_path(&self, uses: &str) -> Option<PathBuf> {
        Some(self.repository.as_ref()?.join(uses.strip_prefix("./")?))
    }

    /// The source of an action in this repository.
    pub fn local_action(&self, uses: &str) -> Option<String> {
        let folder = self.local_path(uses)?;
        let read = |name| yaml::read_text(&folder.join(name)).ok();
        ["action.yml", "action.yaml"].into_iter().find_map(read)
    }

    /// An event's settings, if the workflow runs on it.
    pub fn trigger(&self, event: &str) -> Option<&Node> {
        let on = self.root.get("on");
        let listed = on.items().iter().find(|item| item.text() == event);
        listed.or(Some(on.get(event)).filter(|settings| settings.exists()))
    }

    /// A job's own setting, else the workflow's.
    pub fn setting<'a>(&'a self, job: &'a Job, key: &str) -> &'a Node {
        Some(job.node.get(key))
            .filter(|own| own.exists())
            .unwrap_or(self.root.get(key))
    }

    fn lines_from(&self, number: usize) -> impl Iterator<Item = (&str, usize)> {
        let start = self.line_starts.get(number.saturating_sub(1));
        let rest = start.map_or("", |&start| &self.text[start..]);
        rest.lines().zip(number.max(1)..)
    }

    /// The lines on which a scalar is written, with their numbers, less comments.
    pub fn lines_of(&self, scalar: &Node) -> impl Iterator<Item = (&str, usize)> {
        let mut lines = self.lines_from(scalar.line);
        let first = lines.next();
        let key_column = first.map_or(0, |(line, _)| {
            line.len() - line.trim_start_matches([' ', '-']).len()
        });
        let inside = move |(line, _): &(&str, usize)| {
            line.trim().is_empty() || line.len() - line.trim_start().len() > key_column
        };
        (first.into_iter().chain(lines.take_while(inside)))
            .filter(|(line, _)| !line.trim_start().starts_with('#'))
    }

    /// The line of the file that holds this line of a scalar, from 0. Only `|` keeps lines apart.
    pub fn line_within(&self, scalar: &Node, offset: usize) -> usize {
        let key = self.lines_from(scalar.line).next().map(|(line, _)| line);
        let is_literal = pattern!(r":\s+\|[-+\d]*\s*(#.*)?$").is_match(key.unwrap_or_default());
        scalar.line + if is_literal { offset + 1 } else { 0 }
    }

    /// The line of a scalar on which `needle` stands, at or after `from`; else `from`.
    pub fn line_of(&self, scalar: &Node, from: usize, needle: &str) -> usize {
        let found = self
            .lines_of(scalar)
            .find(|(line, number)| *number >= from && line.contains(needle));
        found.map_or(from, |(_, number)| number)
    }
}

//! A workflow as the lint rules see it: jobs with their matrices expanded, steps and containers.

mod call;
mod condition;
mod container;
mod document;
mod graph;
mod job;
mod limits;
mod matrix;
mod order;
mod reach;
mod script;
mod shell;
mod step;

use std::path::Path;

use anyhow::{Result, bail};

pub use condition::{Scenario, Status};
pub use container::{Container, Kind};
pub use document::Document;
pub use job::Job;
pub use reach::Access;
pub use script::Command;
pub use shell::Shell;
pub use step::Step;

use super::yaml::{self, Node};
use crate::notice::Notice;

pub struct Workflow {
    document: Document,
    /// One for each combination of each job's matrix.
    pub jobs: Vec<Job>,
    graph: graph::Graph,
}

impl std::ops::Deref for Workflow {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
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
        let room = limits::Room::for_jobs(&name, jobs)?;
        let mut workflow = Self {
            document: Document::new(path, text, root)?,
            jobs: Vec::new(),
            graph: graph::Graph::default(),
        };
        for (id, node) in workflow.document.root.get("jobs").entries() {
            if node.get("runs-on").is_blank() && node.get("uses").is_blank() {
                bail!(
                    Notice::new(format!("{name}:{}: job `{id}` has no `runs-on`", node.line))
                        .fix("Add one, or check the indentation of the job's keys.")
                );
            }
            let legs = matrix::expand(&workflow.root, node, given, &room);
            room.check(&name, node, &legs)?;
            for leg in legs {
                let job = Job::new(&workflow.document, id, leg);
                workflow.jobs.push(job);
            }
        }
        workflow.graph = graph::Graph::of(&workflow.jobs);
        Ok(workflow)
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
}

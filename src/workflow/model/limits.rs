//! How large a workflow lint takes, so that no file holds it for minutes or fills the memory.

use std::cell::Cell;

use crate::notice::{Notice, counted};
use crate::workflow::yaml::Node;

const MOST_JOBS: usize = 500;
const MOST_SCRIPT_BYTES: usize = 64 << 10;
const MOST_EXPANDED_BYTES: usize = 32 << 20;

/// How much the jobs may still grow to, as their matrices and variables are filled in.
pub struct Room(Cell<Option<usize>>);

impl Room {
    pub fn for_jobs(file: &str, jobs: &Node) -> Result<Self, Notice> {
        match jobs.entries().len() {
            ..=MOST_JOBS => Ok(Self(Cell::new(Some(MOST_EXPANDED_BYTES)))),
            count => Err(Notice::new(format!(
                "{file}:{}: {} are over lint's limit of {MOST_JOBS}",
                jobs.line,
                counted(count, "job")
            ))
            .fix("Split the workflow, or make one matrix of the jobs that are alike.")),
        }
    }

    /// Whether there was room for that many copies.
    pub fn take(&self, node: &Node, copies: usize) -> bool {
        let left = self
            .0
            .get()
            .and_then(|left| left.checked_sub(node.size().saturating_mul(copies)));
        self.0.set(left);
        left.is_some()
    }

    pub fn is_spent(&self) -> bool {
        self.0.get().is_none()
    }

    /// For a job that has just been expanded to `legs`.
    pub fn check(&self, file: &str, job: &Node, legs: &[Node]) -> Result<(), Notice> {
        if self.is_spent() {
            let message = format!(
                "{file}:{}: with its matrices and variables filled in, the workflow is over lint's limit of 32 MiB",
                job.line
            );
            return Err(
                Notice::new(message).fix("Make the matrix smaller, or move long scripts to files.")
            );
        }
        let steps = legs.iter().flat_map(|leg| leg.get("steps").items());
        let steps = steps.flat_map(|step| step.get("parallel").items().iter().chain([step]));
        let mut scripts = steps.flat_map(|step| [step.get("run"), step.get("with").get("run")]);
        match scripts.find(|script| script.text().len() > MOST_SCRIPT_BYTES) {
            Some(long) => Err(Notice::new(format!(
                "{file}:{}: the script is over lint's limit of 64 KiB",
                long.line
            ))
            .fix("Move it to a file, and run that.")),
            None => Ok(()),
        }
    }
}

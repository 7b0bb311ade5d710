//! A fork's commit that runs on a self-hosted GPU with nobody's approval.

use super::{Hit, Rule, Scope};
use crate::workflow::model::{Access, Job, Workflow};
use crate::workflow::words::has_word;

pub const RULE: Rule = Rule {
    id: "fork-code",
    scope: Scope::Gpu,
    cost: "Whoever can open a pull request can run code on that machine, and leave something behind \
           for later jobs.",
    fix: "Run it only `if: github.event.pull_request.head.repo.full_name == github.repository`, or \
          have a maintainer approve each commit, as `gpu-ci init` does. A fork can edit the \
          workflow, so also require approval for all outside contributors in Settings > Actions. \
          Lint cannot see settings: if that one is on, the runner is discarded after each job, or \
          the repository is private, put `# gpu-ci: ignore[fork-code]` on the job's line.",
    check,
};

fn check(workflow: &Workflow, job: &Job) -> Vec<Hit> {
    let Some(access) = workflow.fork_access(job, "pull_request") else {
        return Vec::new();
    };
    if job.has_disposable_runner() {
        return Vec::new();
    }
    let id = &job.id;
    let message = match access {
        Access::Open => {
            format!("nothing in the workflow keeps a fork's pull request off the GPU of `{id}`")
        }
        Access::OnceLabelled => {
            format!(
                "a label lets a fork onto the GPU of `{id}`, and stays on for its later commits"
            )
        }
    };
    if !job.is_self_hosted() || job.has_fresh_runner() {
        // A fork has no secrets with which to start a machine, and a T4 is most likely GitHub's.
        let needs_secrets = |starter: &Job| starter.node.all_text().contains("secrets.");
        let is_t4 = job.labels.iter().any(|label| has_word(label, "t4"));
        if is_t4 || job.has_fresh_runner() && workflow.needed_by(job).any(needs_secrets) {
            return Vec::new();
        }
    }
    // The repository may be private, or require approval.
    vec![Hit::advice(job.node.line, message)]
}

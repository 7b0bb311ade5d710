//! A stranger's pull request that reaches a GPU with the repository's own rights, or one that is gated without being checked out.

use super::{Hit, Rule, Scope};
use crate::pattern::pattern;
use crate::workflow::model::{Job, Workflow};
use crate::workflow::words::names_the_head;

pub const RULE: Rule = Rule {
    id: "pull-request-target",
    scope: Scope::GpuOrOurs,
    cost: "These events check out the default branch, and not the pull request. They skip GitHub's \
           approval of outside contributors, and carry the repository's secrets and caches onto \
           the GPU machine.",
    fix: "Test on `pull_request`, and comment from a separate `workflow_run` workflow that runs \
          none of the fork's code, as `gpu-ci init --forks` does.",
    check,
};

fn check(workflow: &Workflow, job: &Job) -> Vec<Hit> {
    let fetches_fork = job.steps.iter().any(|step| {
        let fetches = pattern!(r"\b(git|gh pr) ").is_match(&step.script);
        step.action() == "actions/checkout" && names_the_head(step.input("ref"))
            || fetches && names_the_head(&(step.node.get("env").all_text() + &step.script))
    });
    let gate = (job.steps.iter()).find(|step| step.is_our("run") || step.runs_ours(&["run"]));
    let id = &job.id;
    let hit = |event| {
        let trigger = workflow.trigger(event)?;
        let is_untested = event == "pull_request_target" && !fetches_fork;
        let gate = gate.filter(|_| is_untested && workflow.runs_on_event(job, event));
        if let Some(step) = gate {
            let message = format!(
                "on `{event}`, `{id}` gates the default branch: its checkout lacks the pull request"
            );
            // Without `against`, the eval may fetch what it tests by itself.
            let compares = !step.input("against").is_empty() || step.script.contains("--against");
            let is_exposed = job.is_self_hosted() && workflow.fork_access(job, event).is_some();
            return Some(Hit::error_if(
                compares || is_exposed,
                job.node.line,
                message,
            ));
        }
        workflow.fork_access(job, event).filter(|_| job.on_gpu)?;
        // A filter on branches is how `workflow_run` is kept to the repository's own pushes.
        if event == "workflow_run" && trigger.get("branches").exists() {
            return None;
        }
        if fetches_fork {
            let message = format!("`{event}` checks out a fork's code on the GPU of `{id}`");
            return Some(Hit::error(job.node.line, message));
        }
        let message = format!("`{event}` lets any fork start GPU job `{id}`");
        (event == "pull_request_target")
            .then(|| Hit::error_if(job.is_self_hosted(), job.node.line, message))
    };
    ["pull_request_target", "issue_comment", "workflow_run"]
        .into_iter()
        .filter_map(hit)
        .collect()
}

//! A pull-request comment from a job whose token may not write one.

use super::{Hit, Rule, Scope};
use crate::pattern::pattern;
use crate::workflow::model::{Job, Step, Workflow};

pub const RULE: Rule = Rule {
    id: "comment-permission",
    scope: Scope::GpuOrOurs,
    cost: "GitHub refuses the comment, so reviewers never see the result.",
    fix: "Give the job `permissions: {contents: read, pull-requests: write}`, or set the action's \
          `comment: never`.",
    check,
};

fn check(workflow: &Workflow, job: &Job) -> Vec<Hit> {
    let permissions = workflow.setting(job, "permissions");
    let events = [
        "pull_request",
        "pull_request_target",
        "workflow_run",
        "issue_comment",
    ];
    if permissions.text() == "write-all"
        || permissions.get("pull-requests").text() == "write"
        || !events
            .iter()
            .any(|event| workflow.runs_on_event(job, event))
    {
        return Vec::new();
    }
    let hit = |step: &Step| {
        let id = &job.id;
        if permissions.exists() {
            Hit::error(
                step.node.line,
                format!("`{id}` comments without `pull-requests: write`"),
            )
        } else {
            let message = format!(
                "`{id}` comments with the default token, which is read-only in new repositories"
            );
            Hit::advice(step.node.line, message)
        }
    };
    let needs_permission = |step: &&Step| comments(step) && !has_own_token(workflow, job, step);
    job.steps.iter().filter(needs_permission).map(hit).collect()
}

fn comments(step: &Step) -> bool {
    if step.is_ours {
        return step.input("comment") != "never" && step.input("shard").is_empty();
    }
    step.runs_ours(&["comment"])
        || pattern!(r"\bgh pr comment\b|\bcml comment\b").is_match(&step.script)
        || pattern!(r"pull-request-comment|comment-pull-request|update-comment|pr-comment")
            .is_match(&step.action())
        || step.input("script").contains("issues.createComment")
}

/// Whether it is given a token other than the job's, whose rights cannot be seen from here.
fn has_own_token(workflow: &Workflow, job: &Job, step: &Step) -> bool {
    let settings = [
        step.node.get("with"),
        step.node.get("env"),
        job.node.get("env"),
        workflow.root.get("env"),
    ];
    settings
        .into_iter()
        .flat_map(|scope| scope.entries())
        .any(|(name, value)| {
            pattern!(r"(?i)^((gh|github|repo)[-_])?token$").is_match(name)
                && !pattern!(r"(?i)github[._]token\s*\}").is_match(value.text())
        })
}

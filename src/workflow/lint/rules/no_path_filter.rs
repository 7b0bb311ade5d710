//! A GPU job that runs whatever was changed.

use super::{Hit, Rule, Scope};
use crate::pattern::pattern;
use crate::workflow::model::{Job, Step, Workflow};
use crate::workflow::yaml::Node;

pub const RULE: Rule = Rule {
    id: "no-path-filter",
    scope: Scope::Gpu,
    cost: "A change to the docs alone pays for a GPU run.",
    fix: "Have a CPU job look at the changed files and skip this one with `if`. `paths` on the \
          trigger also works, but leaves a required check pending.",
    check,
};

fn check(workflow: &Workflow, job: &Job) -> Vec<Hit> {
    let Some(event) = workflow.event_of_each_commit(job) else {
        return Vec::new();
    };
    let has_paths =
        |trigger: &Node| trigger.get("paths").exists() || trigger.get("paths-ignore").exists();
    // A job that another job's output or a label asks for is not run for every change.
    let asked_for = workflow.chain(job).iter().any(|link| {
        let deciding = link.condition().to_owned() + &link.node.get("strategy").all_text();
        deciding.contains('.')
            && pattern!(r"\.outputs\b|\.labels?\b|head_commit\.message").is_match(&deciding)
    });
    let earlier_label_check = (workflow.needed_by(job).flat_map(|need| &need.steps))
        .any(|step| step.node.all_text().contains("pull_request.labels"));
    if workflow.trigger(event).is_some_and(has_paths)
        || asked_for
        || earlier_label_check
        || filters_itself(job)
    {
        return Vec::new();
    }
    let message = format!(
        "GPU job `{}` runs on every `{event}`, whatever changed",
        job.id
    );
    vec![Hit::advice(job.node.line, message)]
}

/// Whether one of its steps lists the changed files, and a later one waits on a step's output.
fn filters_itself(job: &Job) -> bool {
    let lists_changes = |step: &Step| {
        pattern!(r"changed-files|paths-filter").is_match(&step.action())
            || pattern!(r"\bgit diff\b.*--(name-only|quiet)").is_match(&step.script)
    };
    let mut later = (job.steps.iter().skip_while(|step| !lists_changes(step))).skip(1);
    later.any(|step| pattern!(r"steps\.[\w-]+\.outputs").is_match(step.condition()))
}

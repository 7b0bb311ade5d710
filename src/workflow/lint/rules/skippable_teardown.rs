//! A cloud runner that is left running when its job fails or is cancelled.

use super::{Hit, Rule, Scope};
use crate::pattern::pattern;
use crate::workflow::model::{Job, Scenario, Status, Step, Workflow};

pub const RULE: Rule = Rule {
    id: "skippable-teardown",
    scope: Scope::Gpu,
    cost: "The GPU machine runs on, billed by the hour, until someone notices.",
    fix: "Stop it in a job of its own that `needs` the starting job and the GPU job, under \
          `if: always()`.",
    check,
};

fn check(workflow: &Workflow, job: &Job) -> Vec<Hit> {
    let chain = workflow.chain(job);
    let Some(starter) = chain[1..]
        .iter()
        .find(|link| link.has_step("starts a machine", starts_machine))
    else {
        return Vec::new();
    };
    // The GPU job is among them, and so is whatever follows it.
    let mut followers = workflow.followers(starter).split_off(1);
    followers.sort_by_key(|other| other.node.line);
    let mut teardowns = (followers.into_iter())
        .filter_map(|other| Some((other, other.steps.iter().find(|step| stops_machine(step))?)))
        .peekable();
    if teardowns.peek().is_none() {
        // A script or a called workflow may stop it out of sight.
        let named = |other: &Job| {
            pattern!(r"(?i)stop|tear|clean|destroy|delete|terminate").is_match(&other.id)
        };
        let Some(teardown) = workflow.jobs.iter().find(|other| named(other)) else {
            let message = format!("`{}` starts a GPU machine that no job stops", starter.id);
            return vec![Hit::error(starter.node.line, message)];
        };
        return skipped(job, teardown, teardown.condition())
            .into_iter()
            .collect();
    }
    // In the GPU job itself, it is the step that must outlast a failure.
    let hits = teardowns.map(|(teardown, step)| {
        skipped(
            job,
            teardown,
            if teardown.id == job.id {
                step.condition()
            } else {
                teardown.condition()
            },
        )
    });
    hits.collect::<Option<Vec<_>>>().unwrap_or_default()
}

fn skipped(gpu: &Job, teardown: &Job, condition: &str) -> Option<Hit> {
    let endings = [
        (Status::Failure, "failure", "fails"),
        (Status::Cancelled, "cancelled", "is cancelled"),
    ];
    let (.., ending) = endings.into_iter().find(|(status, result, _)| {
        let scenario =
            Scenario::after(*status).with_text(&format!("needs.{}.result", gpu.id), result);
        !scenario.allows(condition)
    })?;
    let message = format!(
        "`{}` does not stop the machine when `{}` {ending}",
        teardown.id, gpu.id
    );
    Some(Hit::error(teardown.node.line, message))
}

fn starts_machine(step: &Step) -> bool {
    let action = step.action();
    action.contains("runner") && matches!(step.input("mode"), "start" | "create")
        || pattern!(r"/(start|launch)-[\w-]*runner").is_match(&action)
        || pattern!(
            r"ec2 (run|start)-instances|compute instances (create|start)|az vm (create|start)"
        )
        .is_match(&step.script)
}

fn stops_machine(step: &Step) -> bool {
    let action = step.action();
    action.contains("runner") && matches!(step.input("mode"), "stop" | "destroy" | "delete")
        || pattern!(r"/(stop|terminate)-[\w-]*runner").is_match(&action)
        || pattern!(r"(terminate|stop)-instances|instances (delete|stop)|az vm (delete|deallocate)")
            .is_match(&step.script)
}

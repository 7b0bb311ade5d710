//! Our action on a system that it does not support.

use super::{Hit, Rule, Scope};
use crate::workflow::model::{Job, Scenario, Step, Workflow};
use crate::workflow::words::has_word;

pub const RULE: Rule = Rule {
    id: "not-linux",
    scope: Scope::GpuOrOurs,
    cost: "The action stops at once with exit 2 on anything but Linux and Windows.",
    fix: "Move the step to a Linux or Windows runner, or give it `if: runner.os != 'macOS'`.",
    check,
};

fn check(_: &Workflow, job: &Job) -> Vec<Hit> {
    let mut known = job.labels.iter().filter(|label| !label.contains("${{"));
    let Some(label) = known.find(|label| has_word(label, "macos") || has_word(label, "osx")) else {
        return Vec::new();
    };
    let scenario = Scenario::default().with_text("runner.os", "macOS");
    // A condition on the matrix is taken to keep the step to the other systems.
    let runs = |step: &&Step| {
        step.is_ours && scenario.allows(step.condition()) && !step.condition().contains("matrix.")
    };
    let hit = |step: &Step| {
        Hit::error(
            step.node.line,
            format!("the gpu-ci action runs on `{label}`"),
        )
    };
    job.steps.iter().filter(runs).map(hit).collect()
}

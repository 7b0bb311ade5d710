//! Our action on a system that it does not support.

use super::{Hit, Rule, Scope};
use crate::workflow::model::{Job, Scenario, Step, Workflow};
use crate::workflow::words::has_word;

pub const RULE: Rule = Rule {
    id: "not-linux",
    scope: Scope::GpuOrOurs,
    cost: "The action stops at once with exit 2 on anything but Linux.",
    fix: "Move the step to a Linux runner, or give it `if: runner.os == 'Linux'`.",
    check,
};

fn check(_: &Workflow, job: &Job) -> Vec<Hit> {
    let systems = [
        ("windows", "Windows"),
        ("win", "Windows"),
        ("macos", "macOS"),
        ("osx", "macOS"),
    ];
    let known = job.labels.iter().filter(|label| !label.contains("${{"));
    let Some((label, system)) = known.into_iter().find_map(|label| {
        let (_, system) = systems.iter().find(|(word, _)| has_word(label, word))?;
        Some((label, system))
    }) else {
        return Vec::new();
    };
    let scenario = Scenario::default().with_text("runner.os", system);
    // A condition on the matrix is taken to keep the step to its Linux part.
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

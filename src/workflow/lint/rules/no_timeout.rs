//! A GPU job with no time limit.

use super::{Hit, Rule, Scope};
use crate::workflow::model::{Job, Workflow};

pub const RULE: Rule = Rule {
    id: "no-timeout",
    scope: Scope::GpuSteps,
    cost: "A hung kernel or download holds the GPU for GitHub's default of six hours.",
    fix: "Set `timeout-minutes` on the job to about twice its usual time.",
    check,
};

fn check(_: &Workflow, job: &Job) -> Vec<Hit> {
    if !job.node.get("timeout-minutes").is_blank() {
        return Vec::new();
    }
    let partly = job
        .steps
        .iter()
        .any(|step| step.node.get("timeout-minutes").exists());
    let what = if partly {
        "has a timeout on its steps only"
    } else {
        "has no timeout"
    };
    vec![Hit::error_if(
        !partly,
        job.node.line,
        format!("GPU job `{}` {what}", job.id),
    )]
}

//! A GPU job with no time limit, or one too long to be any.

use super::{Hit, Rule, Scope};
use crate::workflow::model::{Job, Workflow};

pub const RULE: Rule = Rule {
    id: "no-timeout",
    scope: Scope::GpuSteps,
    cost: "A hung kernel or download holds the GPU until the limit, which by default is six hours.",
    fix: "Set `timeout-minutes` on the job to about twice its usual time.",
    check,
};

const DEFAULT_MINUTES: f64 = 360.0;

fn check(workflow: &Workflow, job: &Job) -> Vec<Hit> {
    let timeout = job.node.get("timeout-minutes");
    if !timeout.is_blank() {
        // A training run that is started by hand or at night may well need longer.
        let minutes = timeout.text().parse().unwrap_or(0.0);
        if minutes <= DEFAULT_MINUTES || workflow.event_of_each_commit(job).is_none() {
            return Vec::new();
        }
        let message = format!(
            "GPU job `{}` may take {minutes} minutes for each commit, longer than with no timeout",
            job.id
        );
        return vec![Hit::advice(timeout.line, message)];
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

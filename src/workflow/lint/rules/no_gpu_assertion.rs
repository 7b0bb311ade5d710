//! A GPU job that would not notice a missing GPU.

use super::{Hit, Rule, Scope};
use crate::workflow::model::{Job, Step, Workflow};

pub const RULE: Rule = Rule {
    id: "no-gpu-assertion",
    scope: Scope::GpuSteps,
    cost: "When the driver breaks, frameworks fall back to the CPU and GPU tests skip: the job \
           passes having tested nothing.",
    fix: "Start the job with the gpu-ci action, `gpu-ci doctor`, or at least `nvidia-smi`.",
    check,
};

fn check(_: &Workflow, job: &Job) -> Vec<Hit> {
    let asserts =
        |step: &Step| step.asserts_gpu() && step.node.get("continue-on-error").text() != "true";
    if job.steps.iter().any(asserts) || job.is_named_for_cpu() {
        return Vec::new();
    }
    let message = format!("no step of `{}` checks that there is a GPU", job.id);
    vec![Hit::advice(job.node.line, message)]
}

//! A GPU job that would not notice a missing GPU.

use super::{Hit, Rule, Scope};
use crate::workflow::model::{Container, Job, Kind, Step, Workflow};
use crate::workflow::words::pattern;

pub const RULE: Rule = Rule {
    id: "no-gpu-assertion",
    scope: Scope::GpuSteps,
    cost: "When the driver breaks, frameworks fall back to the CPU and GPU tests skip: the job \
           passes having tested nothing.",
    fix: "Start the job with the gpu-ci action, `gpu-ci doctor`, or at least `nvidia-smi`.",
    check,
};

fn check(_: &Workflow, job: &Job) -> Vec<Hit> {
    let asserts = |step: &Step| {
        (step.asserts_gpu() || is_named_as_check(step))
            && step.node.get("continue-on-error").text() != "true"
    };
    // Docker refuses to start these without a driver. A pod ignores the options.
    let needs_driver = |container: &Container| {
        pattern!(r"--gpus\b|--device[= ].?/dev/(kfd|nvidia)").is_match(&container.options)
            && (container.kind == Kind::Command || !job.is_in_group())
    };
    if job.steps.iter().any(asserts)
        || job.containers.iter().any(needs_driver)
        || job.is_named_for_cpu()
    {
        return Vec::new();
    }
    let message = format!("no step of `{}` checks that there is a GPU", job.id);
    vec![Hit::advice(job.node.line, message)]
}

/// A script or an action that cannot be read from here is taken at its name.
fn is_named_as_check(step: &Step) -> bool {
    let script = pattern!(concat!(
        r"(?i)\b((check|verify|assert|require)[-_](gpu|cuda)s?|(gpu|cuda)[-_](check|health\w*))",
        r"\.(py|sh)\b[^|]*$"
    ));
    step.script.lines().any(|line| script.is_match(line))
        || pattern!(r"/setup-(nvidia|rocm)$").is_match(&step.action())
}

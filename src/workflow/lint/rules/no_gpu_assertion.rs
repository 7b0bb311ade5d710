//! A GPU job that would not notice a missing GPU.

use super::{Hit, Rule, Scope};
use crate::pattern::pattern;
use crate::workflow::model::{Container, Job, Kind, Step, Workflow};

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
        || job.steps.iter().any(Step::makes_image) && !job.steps.iter().any(could_test)
    {
        return Vec::new();
    }
    let message = format!("no step of `{}` checks that there is a GPU", job.id);
    vec![Hit::advice(job.node.line, message)]
}

/// A script or an action that cannot be read from here is taken at its name.
fn is_named_as_check(step: &Step) -> bool {
    let script = pattern!(concat!(
        r"(?i)\b((check|verify|assert|require)[-_](gpu|cuda|xpu)s?|(gpu|cuda|xpu)[-_](check|health\w*))",
        r"\.(py|sh)\b[^|]*$"
    ));
    step.script.lines().any(|line| script.is_match(line))
        || pattern!(r"/setup-(nvidia|rocm|xpu)$").is_match(&step.action())
}

/// Whether a step does more than the chores around building an image.
fn could_test(step: &Step) -> bool {
    let chore = pattern!(concat!(
        r"^(sudo )?((docker|podman) (buildx?|push|pull|tag|log(in|out)|save|load|images?|rmi|system)",
        r"|echo|printf|cat|cd|ls|df|rm|cp|mv|mkdir|git|set|export|exit|true|else|fi|(el)?if \[+)(\s|$)",
        r"|^\w+=([^\s(]*$|\$\((date|git|echo|cat)\b)"
    ));
    step.is_ours
        || pattern!(r"^\./|^docker:|run|test|bench|eval").is_match(&step.action())
        || step.commands().iter().any(|it| !chore.is_match(&it.bare))
}

//! A GPU container left with Docker's 64 MB of shared memory.

use super::{Hit, Rule, Scope};
use crate::pattern::pattern;
use crate::workflow::model::{Container, Job, Kind, Workflow};

pub const RULE: Rule = Rule {
    id: "default-shm",
    scope: Scope::GpuSteps,
    cost: "Docker's default of 64 MB ends PyTorch's data loaders and NCCL with a bus error.",
    fix: "Add `--shm-size 8g` to the container's options.",
    check,
};

fn check(workflow: &Workflow, job: &Job) -> Vec<Hit> {
    let is_short = |container: &&Container| {
        (container.has_gpu() || container.kind == Kind::Job && !job.is_in_group())
            && !pattern!(r"--shm-size|--ipc[= ].?host|/dev/shm").is_match(&container.options)
            && !container.has_hidden_options()
            && !container.command.starts_with("nvidia-smi")
    };
    let hit = |container: &Container| {
        let message = format!(
            "the container of `{}` has the default shared memory",
            container.image
        );
        Hit::advice(container.line_of(workflow, "--gpus"), message)
    };
    job.containers.iter().filter(is_short).map(hit).collect()
}

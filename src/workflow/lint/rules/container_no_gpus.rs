//! A container on a GPU runner that is not given the GPU.

use super::{Hit, Rule, Scope};
use crate::workflow::model::{Container, Job, Kind, Workflow};

pub const RULE: Rule = Rule {
    id: "container-no-gpus",
    scope: Scope::GpuSteps,
    cost: "Docker hides the GPU unless asked, so the job pays for one and runs on the CPU.",
    fix: "Add `--gpus all` to the container's options.",
    check,
};

fn check(_: &Workflow, job: &Job) -> Vec<Hit> {
    let may_have_gpu =
        |container: &Container| container.has_gpu() || container.has_hidden_options();
    // With the GPU in one container, the others are its clients and helpers.
    if job.containers.iter().any(may_have_gpu) || job.is_named_for_cpu() {
        return Vec::new();
    }
    let hit = |container: &Container| {
        let image = &container.image;
        let for_gpu = container.has_gpu_image();
        let message = format!("the container of `{image}` is started without `--gpus`");
        match container.kind {
            Kind::Job => (!job.is_in_group()).then(|| Hit::error(container.line, message)),
            Kind::Command | Kind::Service if for_gpu => Some(Hit::error(container.line, message)),
            Kind::Command if container.runs_workload() => {
                Some(Hit::advice(container.line, message))
            }
            Kind::Command | Kind::Service => None,
        }
    };
    job.containers.iter().filter_map(hit).collect()
}

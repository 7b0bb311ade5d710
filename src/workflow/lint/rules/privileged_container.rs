//! A container that is root on the GPU host.

use super::{Hit, Rule, Scope};
use crate::workflow::model::{Job, Workflow};

pub const RULE: Rule = Rule {
    id: "privileged-container",
    scope: Scope::GpuSteps,
    cost: "Any code in the container is root on the host, and can read or alter every later job.",
    fix: "Remove it: `--gpus all` needs neither privilege nor Docker's socket. For a profiler, \
          `--cap-add SYS_ADMIN` is narrower.",
    check,
};

fn check(workflow: &Workflow, job: &Job) -> Vec<Hit> {
    let mut hits = Vec::new();
    for container in &job.containers {
        let options = container.options.replace("--privileged=false", "");
        for (option, what) in [
            ("--privileged", "is privileged"),
            ("docker.sock", "has Docker's socket mounted"),
        ] {
            if options.contains(option) {
                let message = format!("the container of `{}` {what}", container.image);
                hits.push(Hit::error(container.line_of(workflow, option), message));
            }
        }
    }
    hits
}

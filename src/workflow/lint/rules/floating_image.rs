//! An image whose tag moves.

use super::{Hit, Rule, Scope};
use crate::pattern::pattern;
use crate::workflow::model::{Container, Job, Kind, Step, Workflow};

pub const RULE: Rule = Rule {
    id: "floating-image",
    scope: Scope::GpuSteps,
    cost: "CUDA and the framework change between runs, and the difference is blamed on the commit.",
    fix: "Name an exact version, or a digest: `image@sha256:…`.",
    check,
};

fn check(workflow: &Workflow, job: &Job) -> Vec<Hit> {
    let built_here = (workflow.chain(job).iter())
        .any(|link| link.has_step("builds an image", Step::makes_image));
    let hit = |container: &Container| {
        let image = &container.image;
        let is_own = built_here && container.kind == Kind::Command;
        // Neither a database beside the job nor a container that tidies up moves its scores.
        let is_helper = !container.has_gpu()
            && match container.kind {
                Kind::Job => false,
                Kind::Service => true,
                Kind::Command => !container.has_gpu_image() && !container.runs_workload(),
            };
        if is_own || is_helper || image.is_empty() || image.contains("@sha256:") {
            return None;
        }
        let name = image.rsplit('/').next()?;
        let moves = pattern!(r"^(main|master|stable|dev|edge)$|(^|-)(latest|nightly)(-[a-z]\w*)*$");
        let what = match name.split_once(':') {
            Some((_, tag)) if moves.is_match(tag) => "has a tag that moves",
            None if !image.contains('$') => "has no tag, so it means `latest`",
            _ => return None,
        };
        Some(Hit::advice(
            container.image_line,
            format!("`{image}` {what}"),
        ))
    };
    job.containers.iter().filter_map(hit).collect()
}

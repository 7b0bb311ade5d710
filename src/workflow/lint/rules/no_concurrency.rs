//! A GPU job that goes on testing a commit after a newer one is pushed.

use super::{Hit, Rule, Scope};
use crate::workflow::model::{Job, Workflow};

pub const RULE: Rule = Rule {
    id: "no-concurrency",
    scope: Scope::Gpu,
    cost: "Each push starts another GPU run while the outdated ones go on.",
    fix: "Add `concurrency` with `group: ${{ github.workflow }}-${{ github.ref }}` and \
          `cancel-in-progress: true`.",
    check,
};

fn check(workflow: &Workflow, job: &Job) -> Vec<Hit> {
    if workflow.event_of_each_commit(job).is_none() {
        return Vec::new();
    }
    let groups = [&job.node, &workflow.root].map(|scope| scope.get("concurrency"));
    if groups
        .iter()
        .any(|group| !matches!(group.get("cancel-in-progress").text(), "" | "false"))
    {
        return Vec::new();
    }
    let hit = match groups.iter().find(|group| group.exists()) {
        None => Hit::advice(
            job.node.line,
            format!("GPU job `{}` has no concurrency group", job.id),
        ),
        // A written `false`, or one group for every branch, is a queue that someone chose.
        Some(group)
            if group.get("cancel-in-progress").exists() || !group.all_text().contains("${{") =>
        {
            return Vec::new();
        }
        Some(group) => Hit::advice(
            group.line,
            "the concurrency group does not cancel an outdated run",
        ),
    };
    vec![hit]
}

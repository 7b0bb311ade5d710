//! A gate whose failure does not fail the workflow.

use super::{Hit, Rule, Scope};
use crate::workflow::model::{Job, Step, Workflow};
use crate::workflow::words::pattern;

pub const RULE: Rule = Rule {
    id: "ignored-gate",
    scope: Scope::GpuOrOurs,
    cost: "A regression, and a broken runner too, shows as a green check.",
    fix: "Let the step fail, and put `if: always()` on the steps that must still run.",
    check,
};

fn check(workflow: &Workflow, job: &Job) -> Vec<Hit> {
    let hit = |step: &Step| {
        let is_gate = step.is_our("run") || step.is_our("gate") || step.runs_ours(&["run", "gate"]);
        let tests = pattern!(
            r"(?m)^\s*(\w+=\S*\s+)*((uv|poetry) run |python3? -m )?(pytest|ctest|lm[-_]eval)\b"
        );
        if !(is_gate || job.on_gpu && tests.is_match(&step.script)) {
            return None;
        }
        if let Some(excused) =
            pattern!(r"gpu-ci\s+(?:run|gate)\b.*(\|\|\s*(true|:|exit 0))").captures(&step.script)
        {
            let message = format!("`{}` discards the gate's verdict", &excused[1]);
            return Some(Hit::error(
                workflow.line_of(step.run(), step.run().line, &excused[1]),
                message,
            ));
        }
        let settings = [&step.node, &job.node].map(|scope| scope.get("continue-on-error"));
        let setting = settings
            .into_iter()
            .find(|setting| setting.text() == "true")?;
        // The job may act on the outcome later.
        let id = step.node.get("id").text();
        let is_read = |field| job.node.all_text().contains(&format!("steps.{id}.{field}"));
        if is_read("outcome") || is_read("outputs.verdict") {
            return None;
        }
        let what = if is_gate {
            "the gate runs"
        } else {
            "the GPU tests run"
        };
        Some(Hit::error_if(
            is_gate,
            setting.line,
            format!("{what} under `continue-on-error`"),
        ))
    };
    job.steps.iter().filter_map(hit).collect()
}

//! A gate whose failure does not fail the workflow.

use super::{Hit, Rule, Scope};
use crate::workflow::model::{Job, Step, Workflow};
use crate::workflow::words::pattern;

pub const RULE: Rule = Rule {
    id: "ignored-gate",
    scope: Scope::GpuOrOurs,
    cost: "A regression, and a broken runner too, shows as a green check.",
    fix: "Let the step fail, and put `if: always()` on the steps that must still run. A pipe needs \
          `shell: bash`.",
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
        if let Some(ending) = discarding_ending(workflow, job, step) {
            let line = workflow.line_of(step.run(), step.run().line, &ending);
            let message = format!("`{ending}` discards the gate's verdict");
            return Some(Hit::error(line, message));
        }
        let settings = [&step.node, &job.node].map(|scope| scope.get("continue-on-error"));
        let setting = settings
            .into_iter()
            .find(|setting| pattern!(r"^(true|\$\{\{\s*true\s*\}\})$").is_match(setting.text()))?;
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

/// What follows a call of the gate in the step's script, if it takes the place of the exit status.
fn discarding_ending(workflow: &Workflow, job: &Job, step: &Step) -> Option<String> {
    // What is quoted belongs to the eval's own command.
    let script = pattern!(r#"'[^'\n]*'|"[^"\n]*""#).replace_all(&step.script, "_");
    let excused = pattern!(
        r"(?m)gpu-ci\s+(?:run|gate)\b[^;\n]*(?:(\|\|\s*(?:true|:|exit 0))|(\|\|\s*echo)[^;&>\n]*$)"
    );
    if let Some(found) = excused.captures(&script) {
        return Some(found.get(1).or(found.get(2))?.as_str().to_owned());
    }
    let piped = pattern!(r"gpu-ci\s+(?:run|gate)\b[^|;\n]*(\|&?\s*(?:tee|cat|head|tail))\b");
    let pipe = piped.captures(&script)?;
    // The runner sets `pipefail` only where `bash` is asked for by name.
    let defaults = [&job.node, &workflow.root].map(|scope| scope.get("defaults").get("run"));
    let mut shells = [&step.node]
        .into_iter()
        .chain(defaults)
        .map(|scope| scope.get("shell").text());
    let shell = shells.find(|shell| !shell.is_empty()).unwrap_or_default();
    let minds_pipes = |text| pattern!(r"pipefail|PIPESTATUS").is_match(text);
    (shell != "bash" && !minds_pipes(shell) && !minds_pipes(&step.script))
        .then(|| pipe[1].to_owned())
}

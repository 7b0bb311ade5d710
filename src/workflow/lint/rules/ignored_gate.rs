//! A gate whose failure does not fail the workflow.

use super::{Hit, Rule, Scope};
use crate::pattern::pattern;
use crate::workflow::model::{Command, Job, Shell, Step, Workflow};

pub const RULE: Rule = Rule {
    id: "ignored-gate",
    scope: Scope::GpuOrOurs,
    cost: "A regression, and a broken runner too, shows as a green check.",
    fix: "Let the step fail, and put `if: always()` on the steps that must still run. \
          `shell: bash` stops a script at its first failure, in a pipe too.",
    check,
};

fn check(workflow: &Workflow, job: &Job) -> Vec<Hit> {
    let tests_decide = job.on_gpu && !has_judge(workflow, job);
    let mut hits = Vec::new();
    for step in &job.steps {
        let commands = step.commands();
        let decides = |command: &Command| is_gate(command) || tests_decide && is_test(command);
        let gates = step.is_our("run") || step.is_our("gate") || step.runs_ours(&["run", "gate"]);
        if !(gates || commands.iter().any(decides)) {
            continue;
        }
        hits.extend(continues_on_error(job, step, gates));
        let Some(shell) = Shell::of(workflow, job, step) else {
            continue;
        };
        for (index, command) in commands.iter().enumerate().filter(|(_, c)| decides(c)) {
            let Some(words) = shell.swallows(&commands, index) else {
                continue;
            };
            let gates = is_gate(command);
            let whose = if gates { "gate's" } else { "GPU tests'" };
            hits.push(Hit::error_if(
                gates,
                workflow.line_within(step.run(), command.offset),
                format!("`{words}` discards the {whose} verdict"),
            ));
        }
    }
    hits
}

fn is_gate(command: &Command) -> bool {
    pattern!(r"(^|[\s/(])gpu-ci\s+(run|gate)\b").is_match(&command.bare)
        && !command.bare.starts_with("echo ")
}

fn is_test(command: &Command) -> bool {
    let tests = pattern!(concat!(
        r"^[{(\s]*(\w+=\S*\s+)*((sudo|env|time|timeout|srun|mpirun|torchrun|coverage|python[\d.]*",
        r"|uv|poetry|pixi|hatch|conda|docker)\s(.*\s)?)?",
        r"((pytest|unittest|ctest|lm[-_]eval)(\s|$)|(make|cargo|bazel)\s+(-\S+\s+)*test)"
    ));
    let runs_none = pattern!(r"\s(install|uninstall|add|show|--version|--help|--collect-only)\b");
    tests.is_match(&command.bare) && !runs_none.is_match(&command.bare)
}

/// Whether the tests only write a report, on which a gate or a reporting action passes judgement.
fn has_judge(workflow: &Workflow, job: &Job) -> bool {
    let reports = |step: &Step| pattern!(r"junit|test-report|test-result").is_match(&step.action());
    let judges = |step: &Step| step.is_our("gate") || step.runs_ours(&["gate"]) || reports(step);
    (workflow.followers(job).iter()).any(|other| other.has_step("judges", judges))
}

fn continues_on_error(job: &Job, step: &Step, is_gate: bool) -> Option<Hit> {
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
}

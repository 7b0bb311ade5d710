//! What the pins could not reach.

use std::collections::BTreeMap;

use super::hook::{Marks, SEEDED};
use super::words::Words;
use crate::config::Determinism;
use crate::eval::Role;
use crate::eval::environment::ENV_FILE;
use crate::eval::process::Launcher;
use crate::notice::Notice;
use crate::sys::advice;

const MOST_OPERATIONS: usize = 20;

/// The user's own values that leave something unpinned.
pub fn in_variables(kept: &BTreeMap<String, String>) -> Vec<Notice> {
    let pins_nothing = |name: &str, value: &str| match name {
        "PYTHONHASHSEED" => value.parse::<u32>().is_err(),
        "CUBLAS_WORKSPACE_CONFIG" => !matches!(value, ":4096:8" | ":16:8"),
        _ => false,
    };
    let loose = kept
        .iter()
        .filter(|(name, value)| pins_nothing(name, value));
    let notices = loose.map(|(name, value)| {
        Notice::new(format!(
            "{name} is set to `{value}`, which is not repeatable"
        ))
        .fix("Unset it, and gpu-ci pins it.")
    });
    notices.collect()
}

pub fn xla_is_unpinned(flags: &str) -> bool {
    !flags.contains("xla_gpu_deterministic_ops")
        && !flags.contains("xla_gpu_exclude_nondeterministic_ops")
}

pub fn in_command(launcher: &Launcher, marks: &Marks, mode: Determinism) -> Vec<Notice> {
    let command = Words::of(launcher.command);
    let who = launcher.role.name();
    let mut gaps = Vec::new();
    if command.starts_container() {
        gaps.push(container(&command, who));
    } else {
        gaps.extend(hook_missed(&command, marks, who));
    }
    for module in SEEDED.into_iter().filter(|module| marks.failed(module)) {
        let notice = Notice::new(format!("{module} could not be pinned in the {who}"));
        gaps.push(notice.fix("Seed it in the code: this version lacks the usual calls."));
    }
    gaps.extend(in_torch(launcher, marks));
    gaps.extend(in_workers(marks));
    if launcher.role == Role::Service {
        gaps.extend(batching(&command, marks));
    } else if marks.vllm_engine_is_apart() && !is_on("VLLM_BATCH_INVARIANT", &command) {
        let notice = Notice::new("vLLM's engine runs in another process, so its batches vary")
            .cause("Before vLLM 0.35, an engine in the eval's own process keeps its GPU memory after `del`.")
            .fix("Set VLLM_ENABLE_V1_MULTIPROCESSING=0 if the eval loads one model, or upgrade vLLM.");
        gaps.push(notice);
    }
    if mode == Determinism::Warn {
        gaps.extend(left_to_strict(&command, marks));
    }
    gaps
}

fn in_torch(launcher: &Launcher, marks: &Marks) -> Vec<Notice> {
    let who = launcher.role.name();
    let named = marks.operations().into_iter().take(MOST_OPERATIONS);
    let operation = |name: String| {
        if name.to_lowercase().ends_with("attention") {
            Notice::new(format!(
                "the backward pass of {name} is not deterministic in the {who}"
            ))
            .fix("Set `determinism: strict`, under which torch takes its slower, repeatable form.")
        } else {
            Notice::new(format!(
                "the {who} ran {name}, a torch operation that has no deterministic form"
            ))
            .fix("Replace it; `determinism: strict` stops at the line that calls it.")
        }
    };
    let mut gaps: Vec<_> = named.map(operation).collect();
    // Where the hook does not reach, as in a container, only the output tells.
    if gaps.is_empty() && launcher.ran_nondeterministic_operation {
        let message = format!("the {who} ran a torch operation that has no deterministic form");
        let log = launcher.log.path();
        gaps.push(Notice::new(message).fix(format!("Search {log} for `deterministic`.")));
    }
    if marks.switched_off() {
        let message = format!("the {who} turned torch's deterministic algorithms off");
        let fix =
            "Look for `use_deterministic_algorithms(False)`, or a trainer's `deterministic=False`.";
        gaps.push(Notice::new(message).fix(fix));
    }
    gaps
}

fn in_workers(marks: &Marks) -> Vec<Notice> {
    let pools = ["joblib", "Ray", "Dask"].into_iter();
    let unordered = |pool| {
        Notice::new(format!(
            "{pool}'s workers take their tasks in no fixed order"
        ))
        .cause("Each worker has a seed of its own, so what a task draws depends on who runs it.")
        .fix("If the tasks draw random numbers, pass each one a seed.")
    };
    let mut gaps: Vec<_> = pools
        .filter(|pool| marks.had_workers(pool))
        .map(unordered)
        .collect();
    if marks.failed("workers") {
        let notice = Notice::new("the workers' seeds differ from run to run");
        gaps.push(notice.fix(advice::WORKERS_FOLDER));
    }
    gaps
}

/// Whether the user turned a variable on, in the command or around it.
fn is_on(name: &str, command: &Words) -> bool {
    let value = command
        .assigned(name)
        .last()
        .map(str::to_owned)
        .or_else(|| users_value(name));
    value.is_some_and(|value| !matches!(value.trim_matches(['"', '\'']), "" | "0"))
}

fn batching(command: &Words, marks: &Marks) -> Option<Notice> {
    let cause = "Its answers depend on which requests share a batch.";
    if marks.imported("vllm") || command.text.contains("vllm") {
        let notice = Notice::new("a vLLM server is not deterministic without VLLM_BATCH_INVARIANT");
        let fix = "Set VLLM_BATCH_INVARIANT=1, which needs compute capability 8.0 or more.";
        (!is_on("VLLM_BATCH_INVARIANT", command)).then(|| notice.cause(cause).fix(fix))
    } else {
        let flag = "--enable-deterministic-inference";
        let notice = Notice::new(format!(
            "an SGLang server is not deterministic without {flag}"
        ));
        (command.text.contains("sglang") && !command.text.contains(flag)).then(|| {
            notice
                .cause(cause)
                .fix("Add that flag to the service's `run`.")
        })
    }
}

fn left_to_strict(command: &Words, marks: &Marks) -> impl Iterator<Item = Notice> {
    let tensorflow = marks.imported("tensorflow") && !is_on("TF_DETERMINISTIC_OPS", command);
    let jax = marks.imported("jax")
        && xla_is_unpinned(command.text)
        && xla_is_unpinned(&users_value(XLA_FLAGS).unwrap_or_default());
    let loose = [tensorflow.then_some("TensorFlow"), jax.then_some("JAX")];
    loose.into_iter().flatten().map(|framework| {
        Notice::new(format!("{framework}'s GPU operations are not pinned"))
            .cause("Its switch fails an operation that it cannot pin, and has no way to warn.")
            .fix("Set `determinism: strict`.")
    })
}

fn container(command: &Words, who: &str) -> Notice {
    if command.text.contains(ENV_FILE) {
        Notice::new(format!("Python in the {who}'s container is not seeded"))
            .cause("The env file carries the variables, and not the start-up hook.")
            .fix("Seed it in the code, or run gpu-ci inside the container.")
    } else {
        Notice::new(format!("the {who}'s container does not get the pins"))
            .fix(format!("Add --env-file \"${ENV_FILE}\" to `docker run`."))
    }
}

fn hook_missed(command: &Words, marks: &Marks, who: &str) -> Option<Notice> {
    let notice = Notice::new(format!(
        "the start-up hook did not reach the {who}'s Python"
    ));
    if command.replaces_python_path() {
        let notice = notice.cause("The command replaces PYTHONPATH, which carries the hook.");
        Some(notice.fix("Add to it instead: PYTHONPATH=\"$PYTHONPATH:src\"."))
    } else if command.isolates_python() {
        let notice = notice.cause("Python skips it under -I, -E and -S.");
        Some(notice.fix("Drop that flag, or seed the code itself."))
    } else if command.runs_python() && !marks.started() {
        let notice = notice.cause("Python never started, or something dropped PYTHONPATH first.");
        Some(notice.fix("Have sudo, tox or the wrapper script pass PYTHONPATH on."))
    } else {
        None
    }
}

pub const XLA_FLAGS: &str = "XLA_FLAGS";

pub fn users_value(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}

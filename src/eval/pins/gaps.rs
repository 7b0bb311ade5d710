//! What the pins could not reach.

use std::collections::BTreeMap;

use super::hook::{Marks, SEEDED};
use super::{XLA_FLAGS, users_value};
use crate::config::Determinism;
use crate::eval::Role;
use crate::eval::environment::ENV_FILE;
use crate::eval::process::Launcher;
use crate::notice::Notice;

const PYTHON_TOOLS: [&str; 6] = [
    "pytest",
    "torchrun",
    "accelerate",
    "lm_eval",
    "lm-eval",
    "vllm",
];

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
    if launcher.ran_nondeterministic_operation {
        gaps.push(
            Notice::new(format!(
                "the {who} ran a torch operation that has no deterministic form"
            ))
            .fix(format!(
                "Search {} for `deterministic implementation`.",
                launcher.log.path()
            )),
        );
    }
    let is_set = |name: &str| {
        command.text.contains(name) || users_value(name).is_some_and(|v| v != "0" && !v.is_empty())
    };
    if launcher.role == Role::Service {
        if (marks.imported("vllm") || command.text.contains("vllm"))
            && !is_set("VLLM_BATCH_INVARIANT")
        {
            gaps.push(
                Notice::new("a vLLM server is not deterministic without VLLM_BATCH_INVARIANT")
                    .cause("Its answers depend on which requests share a batch.")
                    .fix("Set VLLM_BATCH_INVARIANT=1 (compute capability 8.0 or more), or send one request at a time."),
            );
        }
        if command.text.contains("sglang")
            && !command.text.contains("--enable-deterministic-inference")
        {
            gaps.push(
                Notice::new("an SGLang server's answers depend on which requests share a batch")
                    .fix("Start it with --enable-deterministic-inference."),
            );
        }
    }
    if mode == Determinism::Warn {
        let xla = format!(
            "{} {}",
            users_value(XLA_FLAGS).unwrap_or_default(),
            command.text
        );
        let loose = [
            (
                "TensorFlow",
                marks.imported("tensorflow") && !is_set("TF_DETERMINISTIC_OPS"),
            ),
            ("JAX", marks.imported("jax") && xla_is_unpinned(&xla)),
        ];
        for (framework, _) in loose.into_iter().filter(|(_, loose)| *loose) {
            gaps.push(
                Notice::new(format!("{framework}'s GPU operations are not pinned"))
                    .cause(
                        "Its switch fails an operation that it cannot pin, and has no way to warn.",
                    )
                    .fix("Set `determinism: strict`."),
            );
        }
    }
    gaps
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

/// A command, read roughly: what is found in it only ever adds a note to the report.
struct Words<'a> {
    text: &'a str,
    words: Vec<&'a str>,
}

impl<'a> Words<'a> {
    fn of(text: &'a str) -> Self {
        let words = text.split(|c: char| c.is_whitespace() || ";&|()".contains(c));
        let words = words.filter(|word| !word.is_empty()).collect();
        Self { text, words }
    }

    fn starts_container(&self) -> bool {
        let engine = |word: &str| matches!(program(word), "docker" | "podman" | "nerdctl");
        let starts = |word: &str| matches!(word, "run" | "exec" | "compose");
        (self.words.windows(2)).any(|pair| engine(pair[0]) && starts(pair[1]))
    }

    fn replaces_python_path(&self) -> bool {
        let mut values = self
            .words
            .iter()
            .filter_map(|word| word.strip_prefix("PYTHONPATH="));
        values.any(|value| !value.contains("PYTHONPATH"))
    }

    fn isolates_python(&self) -> bool {
        let isolates = |flags: &&str| !flags.starts_with("--") && flags.contains(['I', 'E', 'S']);
        let is_switch = |word: &&&str| {
            word.starts_with('-') && !word.starts_with("-W") && !word.starts_with("-X")
        };
        (0..self.words.len())
            .filter(|&at| is_python(self.words[at]))
            .any(|at| {
                self.words[at + 1..]
                    .iter()
                    .take_while(is_switch)
                    .any(isolates)
            })
    }

    fn runs_python(&self) -> bool {
        (self.words.iter()).any(|word| is_python(word) || PYTHON_TOOLS.contains(&program(word)))
    }
}

fn program(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

fn is_python(word: &str) -> bool {
    let version = program(word).strip_prefix("python");
    version.is_some_and(|version| version.chars().all(|c| c.is_ascii_digit() || c == '.'))
}

//! The action's steps, with a program that shows what it was given in place of gpu-ci.

use crate::runner::Runner;
use crate::support::Outcome;

const ECHO: &str =
    "#!/bin/sh\nprintf '[%s]' \"$@\"\necho \"step=$GPU_CI_STEP.\"\nexit \"${STATUS:-0}\"\n";

pub fn with_echo() -> Runner {
    let runner = Runner::new();
    runner.script("bin/echo-args", ECHO);
    runner
}

/// `inputs` are named as in a workflow; names in capitals are plain variables.
pub fn step(runner: &Runner, name: &str, inputs: &[(&str, &str)]) -> Outcome {
    let variable = |name: &str| match name.to_uppercase() {
        upper if upper == name => upper,
        upper => format!("GPU_CI_IN_{}", upper.replace('-', "_")),
    };
    let inputs = [("binary", "echo-args")].iter().chain(inputs);
    let inputs: Vec<_> = inputs
        .map(|(name, value)| (variable(name), *value))
        .collect();
    let environment: Vec<_> = inputs
        .iter()
        .map(|(name, value)| (name.as_str(), *value))
        .collect();
    runner.dist(&format!("action.sh {name}"), &environment)
}

#[test]
fn inputs_reach_the_binary_as_they_were_written() {
    let inputs = [
        ("run", "-x \"$(touch ran)\"\n`b` *"),
        ("results", " out/*.json \r\n\n--my file\n"),
        ("min-memory", "16GB"),
        ("frameworks", "torch,jax"),
        ("require-gpu", "false"),
        ("STATUS", "3"),
    ];
    step(&with_echo(), "judge", &inputs).exits(3).says(
        "[run][--out=gpu-ci-out][--run=-x \"$(touch ran)\"\n`b` *][--results=out/*.json]\
         [--results=--my file][--min-memory=16GB][--frameworks=torch,jax][--no-require-gpu]",
    );
}

#[test]
fn a_bad_input_stops_the_step_before_the_binary_and_is_in_the_summary() {
    for (inputs, said) in [
        (&[("command", "doctor")][..], "Use run, gate or comment"),
        (&[("comment", "true")], "Use always, on-failure or never"),
        (&[("require-gpu", "no")], "neither true nor false"),
        (&[("results", " \n")], "only blank space"),
        (
            &[("command", "gate"), ("gpu", "T4")],
            "`gpu` does not apply",
        ),
        (
            &[("command", "comment"), ("comment", "never")],
            "nothing to do",
        ),
        (
            &[("working-directory", "no\n::add-mask::x")],
            "there is no folder",
        ),
    ] {
        let runner = with_echo();
        step(&runner, "judge", inputs)
            .exits(2)
            .says(said)
            .never_says("[--out")
            .never_says("\n::");
        assert!(runner.project.read("temp/summary").contains(said));
    }
}

#[test]
fn on_macos_the_action_stops_with_advice() {
    step(&with_echo(), "install", &[("RUNNER_OS", "macOS")])
        .exits(2)
        .says("a Linux runner");
}

#[test]
fn a_given_binary_goes_on_path_and_nothing_is_downloaded() {
    let runner = with_echo();
    step(&runner, "install", &[("binary", "nowhere")])
        .exits(2)
        .says("not an executable file");
    step(
        &runner,
        "install",
        &[("binary", "bin/echo-args"), ("working-directory", "eval/")],
    )
    .exits(0);
    runner
        .sh("PATH=$(cat temp/path) gpu-ci later")
        .exits(0)
        .says("[later]");
    assert!(
        runner
            .project
            .read("temp/outputs")
            .contains("out=eval/gpu-ci-out\n")
    );
    assert_eq!(runner.github.count(""), 0);
}

#[test]
fn uses_in_one_job_are_told_apart_by_their_subject_and_then_their_turn() {
    let runner = with_echo();
    step(&runner, "judge", &[("comment", "never")]).says("step=.");
    step(&runner, "judge", &[]).says("step=.");
    step(
        &runner,
        "judge",
        &[("suite", "qa"), ("working-directory", "./bin")],
    )
    .says("step=bin/qa/.");
    step(&runner, "judge", &[]).says("step=2.");
}

#[test]
fn a_shard_asks_for_no_comment() {
    let runner = with_echo();
    step(&runner, "judge", &[("shard", "1/2")])
        .exits(0)
        .says("[--shard=1/2]");
    assert!(runner.project.read("temp/outputs").contains("comment=\n"));
}

#[test]
fn only_a_report_that_this_step_wrote_is_commented_and_a_failure_there_is_ignored() {
    let runner = with_echo();
    runner
        .project
        .write("gpu-ci-out/report.json", "an earlier step's");
    step(&runner, "judge", &[("STATUS", "137")]).exits(137);
    let outputs = runner.project.read("temp/outputs");
    let earlier = outputs
        .lines()
        .find_map(|line| line.strip_prefix("earlier-report="));
    let inputs = [
        ("comment", "always"),
        ("EARLIER_REPORT", earlier.unwrap()),
        ("STATUS", "2"),
    ];
    step(&runner, "comment", &inputs)
        .exits(0)
        .says("left no report")
        .never_says("[comment]");

    runner
        .project
        .write("gpu-ci-out/report.json", "this step's");
    step(&runner, "comment", &inputs)
        .exits(0)
        .says("[comment][--out=gpu-ci-out][--when=always]");
}

#[test]
fn the_binary_replaces_the_shell_so_that_a_cancel_reaches_it() {
    let runner = Runner::new();
    runner.script("bin/parent", "#!/bin/sh\necho $PPID\n");
    let parent = step(&runner, "judge", &[("binary", "parent")])
        .exits(0)
        .stdout;
    assert_eq!(parent.trim(), std::process::id().to_string());
}

#[test]
fn a_step_that_stops_before_the_binary_removes_an_earlier_report() {
    let ours = r#"{"kind": "gpu-ci-report"}"#;
    for (name, input, report, stays) in [
        ("judge", ("require-gpu", "maybe"), ours, false),
        ("install", ("binary", "absent"), ours, false),
        ("judge", ("require-gpu", "maybe"), "the user's", true),
    ] {
        let runner = with_echo();
        runner.project.write("gpu-ci-out/report.json", report);
        step(&runner, name, &[("command", "run"), input]).exits(2);
        assert_eq!(
            runner.project.path("gpu-ci-out/report.json").exists(),
            stays
        );
    }
}

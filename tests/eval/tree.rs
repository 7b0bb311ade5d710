use rustix::process::Signal;
use serde_json::json;

use crate::support::Project;
use crate::{attempts, run, run_suite, signal, start, survivors, wait_until};

/// A child, a daemon that hides as well as it can, one that ignores SIGTERM, and a stopped one.
const LEAVES_PROCESSES: &str = r#"
sleep 600 & echo $! >>pids
(env -i setsid sh -c 'echo $$ >>pids; exec sleep 600' >/dev/null 2>&1 &)
sh -c 'trap "" TERM; echo $$ >>pids; exec sleep 600' &
sleep 600 & kill -STOP $!; echo $! >>pids
until [ "$(wc -l <pids)" = 4 ]; do sleep 0.01; done
touch started
"#;

#[test]
fn a_normal_exit_leaves_no_process_behind() {
    let project = Project::new();
    run(&project, LEAVES_PROCESSES)
        .exits(0)
        .never_says("may still be running");
    assert_eq!(survivors(&project), [""; 0]);
}

#[test]
fn a_timeout_ends_the_tree_and_is_not_retried() {
    let project = Project::new();
    let command = format!("{LEAVES_PROCESSES} sleep 600");
    let outcome = run_suite(
        &project,
        json!({"run": command, "timeout": "3s", "retries": 2}),
    )
    .exits(4)
    .says("the eval timed out after 3s");
    assert_eq!(attempts(&outcome).len(), 1);
    assert_eq!(survivors(&project), [""; 0]);
}

#[test]
fn an_eval_that_exits_0_when_its_timeout_stops_it_has_still_crashed() {
    let command = "trap 'exit 0' TERM; sleep 600 & wait";
    run_suite(&Project::new(), json!({"run": command, "timeout": "300ms"})).exits(4);
}

#[test]
fn a_cancel_ends_the_tree_and_still_writes_the_report() {
    let project = Project::new();
    let child = start(
        &project,
        json!({"run": format!("{LEAVES_PROCESSES} sleep 600")}),
    );
    signal(child, Signal::INT).exits(4).says("cancelled");
    assert_eq!(project.json("gpu-ci-out/report.json")["verdict"], "crashed");
    wait_until("the tree is gone", || survivors(&project).is_empty());
}

#[test]
fn a_cancelled_eval_may_clean_up_first() {
    let project = Project::new();
    let command = "trap 'echo saved; exit' TERM; sleep 600 & touch started; wait";
    signal(start(&project, json!({"run": command})), Signal::TERM).exits(4);
    assert!(project.read("gpu-ci-out/job.log").contains("saved"));
}

#[test]
fn the_tree_ends_even_when_gpu_ci_is_killed() {
    let project = Project::new().env("TMPDIR", ".");
    let child = start(
        &project,
        json!({"run": format!("{LEAVES_PROCESSES} sleep 600")}),
    );
    assert_eq!(signal(child, Signal::KILL).code, None);
    wait_until("the tree is gone", || survivors(&project).is_empty());
}

#[test]
fn an_eval_that_signals_its_own_group_does_not_reach_gpu_ci() {
    let command = "trap '' TERM; kill 0; echo survived";
    run(&Project::new(), command).exits(0).says("survived");
}

#[test]
fn an_eval_that_reads_its_input_finds_none() {
    run(&Project::new(), "test -z \"$(cat)\"").exits(0);
}

#[test]
fn the_command_stops_at_its_first_failure_as_a_workflow_step_does() {
    let project = Project::new();
    run(&project, "false | cat\ntouch reached").exits(1);
    assert!(!project.path("reached").exists());
}

#[test]
fn a_machine_without_bash_runs_the_command_under_sh() {
    let project = Project::new().env("PATH", "/nonexistent");
    run(&project, "echo ran; false; echo $((6 * 7))reached")
        .exits(1)
        .says("ran")
        .never_says("42reached");
}

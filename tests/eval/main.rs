//! Running an eval: its shell, environment, output, process tree, pins, service and crashes.

#[path = "../support/mod.rs"]
pub mod support;

mod crashes;
mod environment;
mod output;
mod pins;
mod python_hook;
mod service;
mod tree;

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use support::{Outcome, Project};

const RUN: [&str; 4] = ["run", "--no-require-gpu", "--format", "json"];

/// Gives the project one suite named `job`, which has no results: its exit status is its verdict.
fn configure(project: &Project, determinism: &str, mut suite: Value) {
    suite["name"] = "job".into();
    let config = json!({"determinism": determinism, "suites": [suite]});
    project.write("gpu-ci.config.yml", config.to_string());
}

fn run_suite(project: &Project, suite: Value) -> Outcome {
    configure(project, "warn", suite);
    project.run(&RUN)
}

fn run(project: &Project, command: &str) -> Outcome {
    run_suite(project, json!({"run": command}))
}

fn run_under(project: &Project, determinism: &str, command: &str) -> Outcome {
    configure(project, determinism, json!({"run": command}));
    project.run(&RUN)
}

/// Starts gpu-ci, and returns once something has created the file `started`.
fn start(project: &Project, suite: Value) -> Child {
    configure(project, "warn", suite);
    let mut command = project.command(&RUN);
    let child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    wait_until("the eval has started", || project.path("started").exists());
    child.unwrap()
}

fn signal(child: Child, signal: Signal) -> Outcome {
    kill_process(Pid::from_child(&child), signal).unwrap();
    child.wait_with_output().unwrap().into()
}

#[track_caller]
fn wait_until(what: &str, done: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !done() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Those of the processes listed in the file `pids` that still exist.
fn survivors(project: &Project) -> Vec<String> {
    let pids = project.read("pids");
    assert!(!pids.trim().is_empty(), "no process was listed");
    let exists = |pid: &&str| std::path::Path::new("/proc").join(pid).exists();
    pids.lines().filter(exists).map(str::to_owned).collect()
}

fn suite(outcome: &Outcome) -> Value {
    outcome.report()["suites"][0].clone()
}

fn attempts(outcome: &Outcome) -> Vec<Value> {
    suite(outcome)["attempts"].as_array().unwrap().clone()
}

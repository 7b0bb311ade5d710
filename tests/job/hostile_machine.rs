//! Full disks, inherited signal settings, and other jobs at work on the same files.

use std::fs::File;
use std::process::Stdio;

use crate::cases;
use crate::support::{BINARY, Outcome, Project};

#[test]
fn a_full_standard_output_is_an_error() {
    let project = Project::new().file("r.json", r#"{"f1": 0.5}"#);
    for line in [
        "gate --results r.json --baseline r.json --out out",
        "completions bash",
        "--help",
    ] {
        let mut command = project.command(&Vec::from_iter(line.split(' ')));
        command.stdout(File::create("/dev/full").unwrap());
        Outcome::from(command.output().unwrap())
            .exits(2)
            .says("cannot write to standard output");
    }
    assert_eq!(project.json("out/report.json")["verdict"], "error");
}

#[test]
fn a_file_size_limit_is_an_error_and_leaves_the_baseline_whole() {
    let project = Project::new().file("r.jsonl", cases(0..2000, 9));
    project
        .gpu_ci("baseline --results r.jsonl --output b.json")
        .exits(0);
    let before = project.read("b.json");
    let line = r#"ulimit -f 1; exec "$0" baseline --results r.jsonl --output b.json --add"#;
    let output = project.program("sh").args(["-c", line, BINARY]).output();
    Outcome::from(output.unwrap())
        .exits(2)
        .says("b.json: cannot write");
    assert_eq!(project.read("b.json"), before);
}

#[test]
fn a_parent_that_ignores_sigchld_changes_nothing() {
    let project = Project::new().gpu("t4");
    let parent = "import os, signal, sys
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
os.execv(sys.argv[1], sys.argv[1:])";
    for (eval, exit) in [("true", 0), ("exit 7", 1)] {
        let mut python = project.program("python3");
        python.args([
            "-c",
            parent,
            BINARY,
            "run",
            "--timeout",
            "1m",
            "--run",
            eval,
        ]);
        Outcome::from(python.output().unwrap())
            .exits(exit)
            .never_says("may still be running");
    }
}

#[test]
fn runs_that_are_added_to_a_baseline_at_once_are_all_kept() {
    let project = Project::new().file("r.jsonl", cases(0..5000, 9));
    let record = ["baseline", "--results", "r.jsonl", "--output", "b.json"];
    project.run(&record).exits(0);
    let add = |_| {
        project
            .command(&record)
            .arg("--add")
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut adding in Vec::from_iter((0..6).map(add)) {
        assert!(adding.wait().unwrap().success());
    }
    let gated = project.gpu_ci("gate --results r.jsonl --baseline b.json --format json");
    assert_eq!(gated.report()["suites"][0]["baseline"]["runs"], 7);
}

use std::io::{BufRead, BufReader};

use serde_json::json;

use crate::support::Project;
use crate::{run, start};

/// The lines that GitHub's runner would take as commands.
fn commands(stream: &str) -> Vec<&str> {
    let lines = stream.split(['\n', '\r']);
    lines
        .filter(|line| line.trim_start().starts_with("::") || line.contains("##["))
        .collect()
}

#[test]
fn both_streams_reach_standard_error_and_the_log_in_order() {
    let project = Project::new();
    let outcome = run(&project, "echo one; echo two >&2; printf three").exits(0);
    assert!(outcome.stderr.contains("one\ntwo\nthree\n"));
    assert_eq!(outcome.report()["verdict"], "pass");
    assert_eq!(project.read("gpu-ci-out/job.log"), "one\ntwo\nthree");
}

#[test]
fn python_output_is_shown_while_the_eval_still_runs() {
    let program =
        "import os, time\nprint('halfway')\nwhile not os.path.exists('seen'): time.sleep(0.01)";
    let project = Project::new().file("slow.py", program);
    let mut child = start(
        &project,
        json!({"run": "touch started; python3 slow.py", "timeout": "2m"}),
    );
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == "halfway"));
    project.write("seen", "");
    assert!(child.wait().unwrap().success());
}

#[test]
fn output_issues_no_workflow_command() {
    let command = r"
        echo '::error::one'
        echo '  ::add-mask::two' >&2
        printf 'bar\r::warning::three\n'
        echo 'text ##[error]four'
        printf ':'; sleep 0.1; printf ':error::five\n#'; sleep 0.1; printf '#[error]six\n'
        printf '\xff\xfe\n\x1b[2K::error::seven\n'
        printf '%65536s::error::eight\n' | tr ' ' x
        printf '%300000s::error::nine\n'
        printf '::error::ten'
    ";
    let project = Project::new().file("noisy.sh", command);
    let outcome = run(&project, "bash noisy.sh").exits(0);
    assert_eq!(commands(&outcome.stderr), [""; 0]);
    for word in "one two three four five six seven eight nine ten".split(' ') {
        assert!(outcome.stderr.contains(&format!("{word}\n")), "{word}");
    }
    let log = std::fs::read(project.path("gpu-ci-out/job.log")).unwrap();
    assert!(log.starts_with(b"::error::one\n") && log.contains(&0xff));
}

#[test]
fn a_progress_bar_does_not_flood_the_job_log() {
    let command = "printf '\\rstep %s' $(seq 1000); echo";
    let outcome = run(&Project::new(), command).exits(0).says("step 1000\n");
    assert!(outcome.stderr.matches("step ").count() < 100);
}

#[test]
fn a_closed_standard_error_does_not_change_the_verdict() {
    let project = Project::new();
    let command = "touch started; until [ -e closed ]; do sleep 0.01; done; seq 100000";
    let mut child = start(&project, json!({"run": command}));
    drop(child.stderr.take());
    project.write("closed", "");
    assert!(child.wait().unwrap().success());
    assert!(project.read("gpu-ci-out/job.log").ends_with("\n100000\n"));
}

#[test]
fn an_endless_line_is_whole_in_the_log_and_cut_short_on_the_screen() {
    let project = Project::new();
    let outcome = run(
        &project,
        "head -c 8000000 /dev/zero | tr '\\0' x; echo; echo next",
    );
    assert!(outcome.stderr.len() < 2 << 20);
    outcome
        .exits(0)
        .says("the rest of that line is only in the log\nnext\n");
    assert_eq!(project.read("gpu-ci-out/job.log").len(), 8_000_006);
}

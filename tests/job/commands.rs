//! `demo`, `completions`, and a command line that is wrong.

use crate::support::{BINARY, Project};

#[test]
fn the_demo_shows_a_pass_and_a_caught_regression_and_leaves_nothing() {
    for project in [Project::new(), Project::new().gpu("t4")] {
        let project = project.file("gpu-ci.config.yml", "not: read");
        let report = project.gpu_ci("demo --format json").exits(0).report();
        let suites = report["suites"].as_array().unwrap().iter();
        assert_eq!(
            Vec::from_iter(suites.map(|suite| &suite["verdict"])),
            ["pass", "regression", "regression"]
        );
        assert!(!project.path("gpu-ci-out").exists());
    }
}

#[test]
fn the_demo_ends_after_its_verdicts() {
    let outcome = Project::new().gpu_ci("demo").exits(0);
    outcome
        .says("(pass)")
        .never_says("pinned")
        .never_says("attempt")
        .never_says("git commit");
}

#[test]
fn an_error_is_said_once_where_the_report_and_the_progress_are_read_together() {
    let project = Project::new();
    project.prepare(&format!("'{BINARY}' doctor >log 2>&1 || true"));
    assert_eq!(project.read("log").matches("--no-require-gpu").count(), 1);
    assert!(project.gpu_ci("doctor").stderr.contains("--no-require-gpu"));
}

#[test]
fn the_demo_fails_on_a_gpu_that_computes_wrongly() {
    Project::new().gpu("corrupt").gpu_ci("demo").exits(3);
}

#[test]
fn bash_completes_a_commands_flags() {
    let project = Project::new();
    project.write(
        "completions",
        project.gpu_ci("completions bash").exits(0).stdout,
    );
    let script = "source completions; COMP_WORDS=(gpu-ci run --tol); COMP_CWORD=2
        $(complete -p gpu-ci | sed 's/.*-F \\([^ ]*\\).*/\\1/') gpu-ci --tol run; echo ${COMPREPLY[*]}";
    let completed = project
        .program("bash")
        .args(["-c", script])
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&completed.stdout), "--tolerance\n");
}

#[test]
fn a_wrong_command_line_exits_2_and_writes_nothing() {
    let project = Project::new();
    project
        .gpu_ci("run --tolerence 1")
        .exits(2)
        .says("--tolerance");
    project.gpu_ci("gate").exits(2).says("Pass --results");
    project.gpu_ci("--help").exits(0).says("Exit codes");
    assert!(!project.path("gpu-ci-out").exists());
}

#[test]
fn a_run_leaves_nothing_for_git_to_add() {
    let project = Project::new().gpu("t4");
    project
        .gpu_ci("run")
        .exits(0)
        .says("only the runner is checked");
    let script = "git init -q && git status --porcelain --ignored gpu-ci-out";
    let status = project.program("sh").args(["-c", script]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&status.stdout), "!! gpu-ci-out/\n");
}

#[test]
fn a_setting_that_would_do_nothing_is_an_error() {
    for (line, said) in [
        ("run --run true --results ''", "--results is empty"),
        (
            "run --run true --tolerance 0.1",
            "there are no results to judge",
        ),
        ("doctor --gpu ,", "--gpu is empty"),
    ] {
        crate::project().gpu_ci(line).exits(2).says(said);
    }
}

#[test]
fn a_misnamed_config_does_not_leave_only_the_runner_checked() {
    for name in ["gpu-ci.yml", ".gpu-ci.yaml", ".github/gpu-ci.config.yml"] {
        let project = crate::project().file(name, "suites: [{run: 'false'}]");
        let said = format!("{name} is not read");
        project.gpu_ci("run").exits(2).says(&said);
        project.gpu_ci(&format!("run --config {name}")).exits(1);
        project.gpu_ci("run --run true").exits(0);
    }
    let project = crate::project().file(".gpu-ci.yml", "stages: [test]");
    project.gpu_ci("run").exits(0);
}

#[test]
fn a_config_with_the_other_ending_is_not_passed_over() {
    let project = crate::project().file("gpu-ci.config.yaml", "suites: [{run: 'false'}]");
    project
        .gpu_ci("run")
        .exits(2)
        .says("Move its settings to gpu-ci.config.yml");
    project.gpu_ci("run --config gpu-ci.config.yaml").exits(1);
}

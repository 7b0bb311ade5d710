//! What an earlier run left in `--out` never stands for this one.

use crate::support::{BINARY, Outcome, Project};

const PROPOSAL: &str = "gpu-ci-out/baselines/b.json";
const GATE: &str = "gate --results r.json --baseline b.json --out gpu-ci-out";

/// A run that passed, and proposed its better score as the baseline.
fn after_a_pass() -> Project {
    let project = Project::new()
        .file("b.json", r#"{"f1": 0.5}"#)
        .file("r.json", r#"{"f1": 0.9}"#);
    project.gpu_ci(GATE).exits(0);
    assert!(project.path(PROPOSAL).exists());
    project
}

#[test]
fn a_killed_run_leaves_a_report_that_says_it_did_not_finish() {
    let project = after_a_pass().env("TMPDIR", ".");
    let mut shell = project.program("sh");
    shell.args([
        "-c",
        r#"exec "$0" run --no-require-gpu --run "kill -9 $$""#,
        BINARY,
    ]);
    assert_eq!(shell.output().unwrap().status.code(), None);
    assert_eq!(project.json("gpu-ci-out/report.json")["verdict"], "crashed");
    assert!(
        project
            .read("gpu-ci-out/report.md")
            .contains("did not finish")
    );
    assert!(!project.path(PROPOSAL).exists());
}

#[test]
fn a_bad_flag_or_config_replaces_the_report_and_the_proposals() {
    for line in [
        "run --no-such-flag",
        "run --timeout soon",
        "run --config absent.yml",
        "gate --out gpu-ci-out --tolerance lots",
        "gate --out gpu-ci-out",
        "doctor --out gpu-ci-out --config absent.yml",
    ] {
        let project = after_a_pass();
        project.gpu_ci(line).exits(2);
        assert_eq!(
            project.json("gpu-ci-out/report.json")["verdict"],
            "error",
            "{line}"
        );
        assert!(!project.path(PROPOSAL).exists(), "{line}");
    }
}

#[test]
fn where_nothing_can_be_written_the_earlier_report_is_removed() {
    let project = after_a_pass();
    let mut shell = project.program("sh");
    shell.args(["-c", &format!(r#"ulimit -f 0; exec "$0" {GATE}"#), BINARY]);
    Outcome::from(shell.output().unwrap())
        .exits(2)
        .says("cannot write");
    for file in ["gpu-ci-out/report.json", "gpu-ci-out/report.md", PROPOSAL] {
        assert!(!project.path(file).exists(), "{file}");
    }
}

#[test]
fn a_proposal_that_is_the_baseline_and_files_that_are_no_proposals_are_kept() {
    let project = after_a_pass().file("gpu-ci-out/baselines/mine.json", "{}");
    let line = format!("gate --results r.json --baseline ./{PROPOSAL} --out gpu-ci-out");
    project.gpu_ci(&line).exits(0);
    project.gpu_ci("run --no-require-gpu").exits(0);
    assert!(project.path(PROPOSAL).exists());
    assert!(project.path("gpu-ci-out/baselines/mine.json").exists());
}

#[test]
fn the_unfinished_report_is_not_read_as_results() {
    let project = Project::new()
        .file("b.json", r#"{"f1": 0.5}"#)
        .file("all/r.json", r#"{"f1": 0.5}"#);
    for _ in 0..2 {
        project
            .gpu_ci("gate --results all --baseline b.json --out all/out")
            .exits(0);
    }
}

#[test]
fn drafts_that_a_killed_write_left_are_cleared_and_nothing_else() {
    let drafts = [
        "gpu-ci-out/.gpu-ci-a1B2c3.draft",
        "gpu-ci-out/baselines/deep/.gpu-ci-a1B2c3.draft",
    ];
    let project = after_a_pass().file("gpu-ci-out/.gpu-ci-config", "mine");
    drafts.iter().for_each(|draft| project.write(draft, "half"));
    project.gpu_ci("run --no-require-gpu").exits(0);
    assert!(!drafts.iter().any(|draft| project.path(draft).exists()));
    assert_eq!(project.read("gpu-ci-out/.gpu-ci-config"), "mine");
}

fn scores() -> Project {
    Project::new()
        .file("good.json", r#"{"f1": 0.9}"#)
        .file("bad.json", r#"{"f1": 0.5}"#)
}

#[test]
fn a_shard_with_a_bad_flag_does_not_leave_its_earlier_part() {
    let project = scores();
    let shard =
        "run --no-require-gpu --shard 1/1 --run 'cp good.json r.json' --results r.json --out s";
    project.gpu_ci(shard).exits(0);
    project
        .gpu_ci(&format!("{shard} --timeout banana"))
        .exits(2);
    project
        .gpu_ci("gate --results s --baseline good.json")
        .exits(4);
    project.write("s/part-1-of-1.json", "mine");
    project.gpu_ci(shard).exits(2).says("is not gpu-ci's");
}

#[test]
fn a_bad_flag_before_the_command_replaces_the_report_too() {
    let project = scores();
    project
        .gpu_ci("gate --results good.json --baseline good.json --out o")
        .exits(0);
    project.gpu_ci("--bogus gate --out o").exits(2);
    assert_eq!(project.json("o/report.json")["verdict"], "error");
}

#[test]
fn a_baseline_that_lies_where_proposals_go_is_kept() {
    let project = scores();
    project
        .gpu_ci("baseline --results good.json --output baselines/x.json")
        .exits(0);
    let recorded = project.read("baselines/x.json");
    project
        .gpu_ci("gate --results bad.json --baseline x.json --out .")
        .says("is not gpu-ci's");
    assert_eq!(project.read("baselines/x.json"), recorded);

    project
        .gpu_ci("gate --results good.json --baseline x.json --out o")
        .exits(2);
    project
        .gpu_ci("gate --baseline o/baselines/x.json --out o --tolerence 1")
        .exits(2);
    assert!(project.path("o/baselines/x.json").exists());
}

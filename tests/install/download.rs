//! Installing a release.

use std::fs;

use serde_json::json;

use crate::runner::{PROGRAM, Runner};
use crate::support::Outcome;

#[track_caller]
fn installed(outcome: Outcome) -> String {
    let path = outcome.exits(0).stdout.trim().to_owned();
    assert_eq!(fs::read_to_string(&path).unwrap(), PROGRAM);
    path
}

#[test]
fn any_one_downloader_will_do_even_after_a_cut_and_an_outage() {
    for tool in ["python3", "curl", "wget"] {
        let runner = Runner::new();
        if !runner.provide(tool) {
            eprintln!("this machine has no {tool} to try");
            continue;
        }
        runner.release();
        runner.github.set(
            json!({"faults": [{"on": "_files", "cut": true}, {"on": "_files", "status": 503}]}),
        );
        let path = installed(runner.install(&[]));
        assert_eq!(runner.downloads(), 3, "{tool}");
        assert_eq!(
            format!("{}/gpu-ci", runner.project.read("temp/path").trim()),
            path
        );
    }
}

#[test]
fn with_no_downloader_it_says_what_to_install() {
    let runner = Runner::new();
    runner.release();
    runner
        .install(&[])
        .exits(2)
        .says("no curl, wget, python3 or apt")
        .says("`binary`");
}

#[test]
fn a_download_that_is_not_the_committed_one_is_never_run_or_kept() {
    let runner = Runner::released();
    runner
        .project
        .write("program", format!("{PROGRAM}# swapped\n"));
    runner
        .sh("action/dist/pack.sh releases/v1.2.3 $(uname -m)=program")
        .exits(0);
    runner.install(&[]).exits(2).says("SHA-256");
    assert_eq!(runner.project.read("temp/trace"), "");
    assert_eq!(runner.sh("find cache -type f").exits(0).stdout, "");
    assert!(!runner.project.path("temp/path").exists());
    assert!(runner.project.read("temp/summary").contains("SHA-256"));
}

#[test]
fn the_cache_is_reused_unless_it_was_changed() {
    let runner = Runner::released();
    let path = installed(runner.install(&[]));
    installed(runner.install(&[]));
    assert_eq!(runner.downloads(), 1);
    fs::write(&path, "#!/bin/sh\necho planted\n").unwrap();
    installed(runner.install(&[]).never_says("planted"));
    assert_eq!(runner.downloads(), 2);
}

#[test]
fn jobs_that_install_at_once_all_get_a_whole_binary() {
    let runner = Runner::released();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| installed(runner.install(&[])));
        }
    });
    assert_eq!(runner.sh("find cache -type f").stdout.lines().count(), 1);
}

#[test]
fn a_tool_cache_that_cannot_be_written_is_passed_over() {
    let runner = Runner::released();
    runner.project.write("cache", "not a folder");
    assert!(installed(runner.install(&[])).contains("/temp/gpu-ci/"));
}

#[test]
fn a_fork_is_asked_first_and_its_parent_if_it_has_no_release() {
    for (owner, parent_asked) in [("example-fork/gpu-ci", 0), ("example/gpu-ci", 1)] {
        let runner = Runner::released();
        runner
            .github
            .set(json!({"releases": {owner: runner.project.path("releases")}}));
        installed(runner.install(&[("GPU_CI_REPOSITORY", "example-fork/gpu-ci")]));
        assert_eq!(runner.github.count("GET /example-fork/"), 1);
        assert_eq!(runner.github.count("GET /example/"), parent_asked);
    }
}

#[test]
fn a_mirror_is_the_only_place_asked() {
    let runner = Runner::released();
    let mirror = format!("{}/example/mirror/releases/download/", runner.github.url);
    runner
        .install(&[("GPU_CI_MIRROR", &mirror)])
        .exits(2)
        .says("404");
    runner
        .github
        .set(json!({"releases": {"example/mirror": runner.project.path("releases")}}));
    installed(runner.install(&[("GPU_CI_MIRROR", &mirror)]));
    assert_eq!(runner.github.count("GET /example/gpu-ci/"), 0);
}

#[test]
fn a_mirrors_password_stays_out_of_the_log() {
    let runner = Runner::new();
    runner.release();
    runner.script("bin/curl", "#!/bin/sh\necho \"refused: $*\" >&2\nexit 22\n");
    let mirror = runner.github.url.replace("://", "://user:hunter2@");
    runner
        .install(&[("GPU_CI_MIRROR", &mirror)])
        .exits(2)
        .says("refused")
        .never_says("hunter2");
    assert!(!runner.project.read("temp/summary").contains("hunter2"));
}

#[test]
fn a_machine_with_no_build_is_told_so() {
    let runner = Runner::released();
    fs::remove_file(runner.project.path("bin/uname")).unwrap();
    runner.script("bin/uname", "#!/bin/sh\necho ppc64le\n");
    runner
        .install(&[("RUNNER_OS", "Linux")])
        .exits(2)
        .says("no build for ppc64le");
}

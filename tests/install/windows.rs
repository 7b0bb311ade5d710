//! The action's scripts on a Windows runner, with a stand-in for the cygpath of Git's bash.

use serde_json::json;

use crate::runner::{PROGRAM, Runner};
use crate::steps::{step, with_echo};

const WINDOWS: (&str, &str) = ("RUNNER_OS", "Windows");

/// The root folder is drive Z.
const CYGPATH: &str = r#"#!/bin/bash
case $1 in
  -u) path=${3#Z:}; echo "${path//\\//}" ;;
  -w) echo "Z:${3//\//\\}" ;;
esac
"#;

fn on_drive(path: std::path::PathBuf) -> String {
    format!("Z:{}", path.display()).replace('/', "\\")
}

#[test]
fn the_windows_archive_is_checked_installed_and_put_on_path() {
    let runner = Runner::new();
    runner.script("bin/cygpath", CYGPATH);
    assert!(runner.provide("python3"));
    runner.project.write("program.exe", PROGRAM);
    runner.project.write("for-linux", "not this one");
    let pack = "action/dist/pack.sh releases/v1.2.3 $(uname -m)=for-linux $(uname -m)=program.exe";
    runner
        .sh(&format!(
            "{pack} && cp releases/v1.2.3/release.txt action/dist"
        ))
        .exits(0);
    let releases = runner.project.path("releases");
    runner
        .github
        .set(json!({"releases": {"example/gpu-ci": releases}}));

    let cache = on_drive(runner.project.path("cache"));
    let install = || runner.install(&[WINDOWS, ("RUNNER_TOOL_CACHE", &cache)]);
    let binary = std::path::PathBuf::from(install().exits(0).stdout.trim());
    assert!(binary.ends_with("gpu-ci.exe") && binary.starts_with(runner.project.path("cache")));
    assert_eq!(std::fs::read_to_string(&binary).unwrap(), PROGRAM);
    let folder = on_drive(binary.parent().unwrap().into());
    assert_eq!(runner.project.read("temp/path").trim(), folder);

    runner
        .sh("rm -r cache; for it in releases/*/*-windows.tar.gz; do echo >>$it; done")
        .exits(0);
    install().exits(2).says("SHA-256");
}

#[test]
fn a_job_that_turns_the_translation_of_paths_off_does_so_not_for_the_download() {
    let runner = Runner::released();
    let curl = "#!/bin/sh\necho \"curl has [$MSYS_NO_PATHCONV$MSYS2_ARG_CONV_EXCL]\"; exit 1\n";
    runner.script("bin/curl", curl);
    let off = [("MSYS_NO_PATHCONV", "1"), ("MSYS2_ARG_CONV_EXCL", "*")];
    runner.install(&off).exits(2).says("curl has []");
}

#[test]
fn a_bash_that_is_not_gits_is_named() {
    let outcome = step(&with_echo(), "install", &[WINDOWS]);
    outcome.exits(2).says("Install Git for Windows");
}

#[test]
fn a_folder_on_a_drive_is_not_put_below_the_working_directory() {
    let runner = with_echo();
    runner.script("bin/cygpath", CYGPATH);
    let inputs = [
        WINDOWS,
        ("out", r"D:\a\out"),
        ("working-directory", "model"),
    ];
    step(&runner, "install", &inputs).exits(0);
    assert!(
        runner
            .project
            .read("temp/outputs")
            .starts_with("out=D:\\a\\out\n")
    );
}

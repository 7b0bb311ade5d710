//! The config file, and flags over it.

use crate::support::Project;
use crate::{flipped, pair};

const TWO_SUITES: &str = "\
suites:
  - {name: steady, results: baseline.json, baseline: baseline.json}
  - name: worse
    results: results.json
    baseline: baseline.json
";

fn configured(config: impl AsRef<[u8]>) -> Project {
    pair(flipped(0, 0), flipped(10, 0)).file("gpu-ci.config.yml", config)
}

#[test]
fn several_suites_give_one_report_and_the_worst_verdict() {
    let project = configured(TWO_SUITES);
    let outcome = project.gpu_ci("gate").exits(1);
    outcome.says("worse: exact_match fell 5.0 points; 1 of 2 suites pass (regression)");
    project.gpu_ci("gate --suite steady").exits(0);
    project
        .gpu_ci("gate --suite stedy")
        .exits(2)
        .says("one of: steady, worse");
    project.write("results.json", "");
    assert_eq!(
        project.gpu_ci("gate --format json").exits(2).report()["suites"][0]["verdict"],
        "pass"
    );
}

#[test]
fn a_flag_for_one_suite_needs_to_know_which() {
    let project = configured(TWO_SUITES);
    project
        .gpu_ci("gate --baseline results.json")
        .exits(2)
        .says("--suite");
    project
        .gpu_ci("gate --suite worse --baseline results.json")
        .exits(0);
    project
        .gpu_ci("gate --results results.json")
        .exits(1)
        .says("worse: ");
}

#[test]
fn an_unknown_key_gives_its_line_and_the_nearest_key() {
    let refused = |config: &str| configured(config).gpu_ci("gate").exits(2);
    let misspelt =
        format!("{TWO_SUITES}    metrics:\n      exact_match:\n        tolerence: 0.1\n");
    refused(&misspelt)
        .says("gpu-ci.config.yml:8: unknown key `tolerence`")
        .says("Did you mean `tolerance`?");
    refused("gpu:\n  count: 1\n  min_memory: 16GB\n")
        .says(":3: unknown key")
        .says("mean `min-memory`?");
    refused("\ndeterminism: strickt\n")
        .says(":2: unknown value")
        .says("mean `strict`?");
}

#[test]
fn a_bad_value_gives_its_line() {
    let faults = [
        (
            "timeout: 20",
            ":6: suites[1].timeout: `20` is not a time limit",
        ),
        (
            "retries: -1",
            ":6: suites[1].retries: `-1` is not a whole number",
        ),
        ("ok-exit-codes: [0, 300]", "`300` is not an exit code"),
        ("metrics: {f1: {min: .nan}}", "is not a number"),
        ("metrics: {f1: {}, f1: {}}", "duplicate entry"),
        (
            "metrics: {f1: {min: 2, max: 1}}",
            "suite worse: f1 has `min` above `max`",
        ),
        ("metrics: {f1: {sigma: 0}}", "out of range"),
        ("tolerance: 0.1", "It belongs to a metric"),
        ("rtol: 0.1", "are for arrays"),
        ("service: {run: x, ready: 'http://127.0.0.1:1'}", "no eval"),
    ];
    for (line, message) in faults {
        configured(format!("{TWO_SUITES}    {line}\n"))
            .gpu_ci("gate")
            .exits(2)
            .says(message);
    }
}

#[test]
fn a_config_saved_on_windows_is_the_same_config() {
    let text = format!("\u{feff}{}", TWO_SUITES.replace('\n', "\r\n"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into_bytes(), utf16] {
        configured(bytes)
            .gpu_ci("gate")
            .exits(1)
            .says("1 of 2 suites pass");
    }
}

#[test]
fn a_config_that_cannot_be_read_names_the_fix() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:abc\nsize 12\n";
    let faults = [
        ("suites:\n\t- name: a\n", "replace the tabs"),
        ("gpu:\n  count:\u{a0}1\n", "no-break space"),
        ("```yaml\ngpu: {}\n```\n", "Remove the ```"),
        ("", "empty"),
        ("# none\n", "empty"),
        (pointer, "LFS"),
    ];
    for (config, message) in faults {
        configured(config)
            .gpu_ci("gate")
            .exits(2)
            .says("gpu-ci.config.yml")
            .says(message);
    }
    Project::new()
        .gpu_ci("gate --config other.yml")
        .exits(2)
        .says("other.yml: there is no such config");
}

#[test]
fn a_version_keeps_its_trailing_zero() {
    let project = Project::new()
        .gpu("t4")
        .file("gpu-ci.config.yml", "gpu: {min-cuda: 12.10}\n");
    project.gpu_ci("doctor").exits(3).says("12.10");
}

#[test]
fn text_scores_of_arrays_are_refused() {
    let header = r#"{"x":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}"#;
    let arrays = [
        &(header.len() as u64).to_le_bytes(),
        header.as_bytes(),
        &[7],
    ]
    .concat();
    let project = configured("suites: [{results: x, baseline: x, score: f1}]").file("x", arrays);
    project
        .gpu_ci("gate")
        .exits(2)
        .says("`score` is for rows of text");
}

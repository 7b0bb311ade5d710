//! A test command that exits 1 for a failure that the baseline has too.

use crate::project;

const SUMMARY: &str = "=== 1 failed, 1 passed in 0.01s ===";
const STOPPED: &str = "!!! stopping after 1 failures !!!";
const TRACEBACK: &str = "Traceback (most recent call last):\n  File \"x.py\", line 1";

/// The exit code is the same whether exit 1 is listed or not, and whether the run is sharded.
fn assert_exits(output: &str, ran_all: bool, exit: i32) {
    let junit = |rest: &str| {
        format!(r#"<testsuite><testcase name="a"><failure/></testcase>{rest}</testsuite>"#)
    };
    let second = r#"<testcase name="b"/>"#;
    for accepted in ["0", "0, 1"] {
        let config = format!(
            "suites: [{{run: 'cp now.xml junit.xml; cat output; exit 1', results: junit.xml, baseline: old.xml, ok-exit-codes: [{accepted}]}}]"
        );
        let project = project()
            .file("gpu-ci.config.yml", config)
            .file("output", output)
            .file("old.xml", junit(second))
            .file("now.xml", junit(if ran_all { second } else { "" }));
        project.gpu_ci("run").exits(exit);
        project.gpu_ci("run --shard 1/1 --out part").exits(0);
        project.gpu_ci("gate --results part").exits(exit);
    }
}

#[test]
fn it_does_not_excuse_tests_that_never_ran() {
    assert_exits(&format!("{STOPPED}\n{SUMMARY}"), false, 4);
    assert_exits(&format!("{STOPPED}\n{SUMMARY}"), true, 0);
    assert_exits(SUMMARY, false, 0);
}

#[test]
fn nor_a_crash_after_the_tests() {
    assert_exits(&format!("{SUMMARY}\n{TRACEBACK}\nKeyError: 1"), true, 4);
}

#[test]
fn an_exception_that_only_passes_the_failure_on_or_was_survived_is_no_crash() {
    for after in [
        format!("{TRACEBACK}\nsubprocess.CalledProcessError: 1"),
        format!("{TRACEBACK}\nAssertionError"),
        format!("Exception ignored in: f\n{TRACEBACK}\nOSError"),
    ] {
        assert_exits(&format!("{SUMMARY}\n{after}"), true, 0);
    }
}

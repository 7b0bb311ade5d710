use crate::support::{Outcome, Project, assert_close, fixture};
use crate::{gate, pair};

fn judge(project: &Project, results: &str) -> Outcome {
    project.run(&["gate", "--format", "json", "--results", results])
}

fn judge_text(xml: &str) -> Outcome {
    judge(&Project::new().file("junit.xml", xml), "junit.xml")
}

#[test]
fn tests_are_paired_by_class_and_name() {
    let outcome = gate(&pair("junit")).says("tests.test_arith::test_add[0]");
    let passed = outcome.metric("passed");
    assert_eq!(
        [&passed["n"], &passed["worse"], &passed["better"]],
        [42, 11, 1]
    );
}

#[test]
fn each_runners_outcomes_are_those_that_it_printed() {
    for (runner, passed, ran) in [
        ("pytest", 2, 5),
        ("nextest", 2, 3),
        ("gtest", 1, 2),
        ("ctest", 1, 3),
    ] {
        let path = fixture(&format!("harness/junit-runners/{runner}.xml"));
        let metric = judge(&Project::new(), &path).exits(1).metric("passed");
        assert_eq!(metric["n"], ran, "{runner}");
        assert_close(
            &metric["current"],
            f64::from(passed) / f64::from(ran),
            1e-12,
        );
    }
}

#[test]
fn the_files_of_a_folder_are_one_run_and_flaky_tests_are_named() {
    let outcome = judge(&Project::new(), &fixture("harness/junit-runners"));
    let outcome = outcome.says("kernels::passes_on_retry passed only on a retry");
    assert_eq!(outcome.metric("passed")["n"], 13);
}

#[test]
fn a_coverage_report_beside_the_tests_is_left_alone_but_an_empty_report_is_not() {
    let project = Project::new()
        .file(
            "out/a.xml",
            r#"<testsuite><testcase name="a"/></testsuite>"#,
        )
        .file("out/coverage.xml", r#"<?xml version="1.0"?><coverage/>"#);
    judge(&project, "out").exits(0);
    project.write("out/b.xml", "");
    judge(&project, "out").exits(2).says("out/b.xml");
}

#[test]
fn a_test_that_one_shard_skips_and_another_runs_counts_as_run() {
    let project = Project::new()
        .file(
            "out/1.xml",
            r#"<testsuite><testcase name="a"><skipped/></testcase></testsuite>"#,
        )
        .file(
            "out/2.xml",
            r#"<testsuite><testcase name="a"/></testsuite>"#,
        );
    assert_eq!(judge(&project, "out").exits(0).metric("passed")["n"], 1);
}

#[test]
fn a_failure_outside_any_test_is_an_error() {
    for suite in [r#"<testsuite errors="1">"#, "<testsuite><error/>"] {
        let outcome = judge_text(&format!(r#"{suite}<testcase name="a"/></testsuite>"#));
        outcome.exits(2).says("a failure that belongs to no test");
    }
}

#[test]
fn a_run_of_no_tests_is_an_error() {
    let outcome = judge_text(r#"<testsuites><testsuite tests="0"/></testsuites>"#);
    outcome.exits(2).says("no test was run");
}

#[test]
fn a_run_of_skipped_tests_is_not_a_pass() {
    let outcome = judge_text(r#"<testsuite><testcase name="a"><skipped/></testcase></testsuite>"#);
    assert_ne!(outcome.code, Some(0));
    outcome.says("skipped");
}

#[test]
fn damage_is_reported_with_its_line() {
    let start = "<testsuite>\n<testcase name=\"a\"/>\n";
    judge_text(start)
        .exits(2)
        .says("junit.xml:3: the file ends");
    let crossed = format!("{start}<testcase name=\"b\"></testsuite>");
    judge_text(&crossed)
        .exits(2)
        .says("junit.xml:3: the XML is malformed");
}

#[test]
fn names_are_unescaped_and_raw_output_is_tolerated() {
    let xml = "<testsuite name=\"s\"><testcase name=\"a&lt;b\"><failure>x & \x1b[31my\
               <![CDATA[<skipped/>]]></failure></testcase></testsuite>";
    judge_text(xml).exits(1).says("s::a<b");
}

#[test]
fn skipped_tests_are_listed_with_no_baseline_and_a_warning_when_they_are_half_the_suite() {
    for (ran, warns) in [(2, true), (3, false)] {
        let test = |id: usize| {
            let skipped = if id < 2 { "<skipped/>" } else { "" };
            format!(r#"<testcase name="t{id}">{skipped}</testcase>"#)
        };
        let tests: String = (0..2 + ran).map(test).collect();
        let project = Project::new().file("junit.xml", format!("<testsuite>{tests}</testsuite>"));
        let outcome = project
            .gpu_ci("gate --results junit.xml")
            .exits(0)
            .says("2 tests skipped");
        assert_eq!(outcome.stdout.contains("tests were skipped"), warns);
        project
            .gpu_ci("gate --results junit.xml --baseline junit.xml")
            .never_says("skipped");
    }
}

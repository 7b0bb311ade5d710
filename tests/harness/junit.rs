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

/// One test, with this inside it.
fn recording(inside: &str) -> String {
    format!(
        r#"<testsuite name="s"><testcase classname="t" name="test_loss">{inside}</testcase></testsuite>"#
    )
}

fn properties(pairs: &[(&str, &str)]) -> String {
    let property =
        |(name, value): &(&str, &str)| format!(r#"<property name="{name}" value="{value}"/>"#);
    format!(
        "<properties>{}</properties>",
        String::from_iter(pairs.iter().map(property))
    )
}

/// Gates `now` against a baseline that is stored from `before`.
fn judge_properties(now: &str, before: &str) -> Outcome {
    let project = Project::new()
        .file("now.xml", now)
        .file("before.xml", before);
    project
        .gpu_ci("baseline --results before.xml --output stored.json")
        .exits(0);
    project.gpu_ci("gate --results now.xml --baseline stored.json --format json")
}

#[test]
fn a_tests_properties_are_its_metrics() {
    let run = |dice| {
        recording(&properties(&[
            ("dice", dice),
            ("seed", "7"),
            ("model", "tiny"),
        ]))
    };
    let before = run("0.9");
    judge_properties(&before, &before)
        .exits(0)
        .never_says("tiny");
    let outcome = judge_properties(&run("tensor(0.5, device='cuda:0')"), &before).exits(1);
    let dice = outcome.metric("t::test_loss/dice");
    assert_eq!([&dice["baseline"], &dice["current"]], [0.9, 0.5]);
    assert_eq!(outcome.metric("passed")["verdict"], "pass");
}

#[test]
fn the_scores_in_a_recorded_dict_are_metrics_too() {
    let run = |f1| {
        let dict = format!(
            "{{'f1': np.float64({f1}), 'accuracy': 0.9, 'MARKER': 3, 'Is MARKER correct': 1}}"
        );
        recording(&properties(&[("metrics", &dict)]))
    };
    let outcome = judge_properties(&run(0.5), &run(0.9))
        .exits(1)
        .never_says("MARKER");
    assert_eq!(outcome.metric("t::test_loss/metrics.f1")["current"], 0.5);
    assert_eq!(
        outcome.metric("t::test_loss/metrics.accuracy")["verdict"],
        "pass"
    );
}

#[test]
fn a_property_that_is_gone_is_a_mismatch_unless_its_test_failed() {
    let before = recording(&properties(&[("accuracy", "0.9")]));
    let verdict =
        |now: &str| judge_properties(&recording(now), &before).report()["verdict"].clone();
    assert_eq!(verdict(""), "mismatch");
    assert_eq!(verdict("<failure/>"), "regression");
}

#[test]
fn a_property_that_is_recorded_twice_is_judged_twice() {
    let run = |first| recording(&properties(&[("f1", first), ("f1", "0.8")]));
    judge_properties(&run("0.3"), &run("0.9")).exits(1);
}

#[test]
fn of_a_suites_properties_only_scores_are_metrics() {
    let run = |f1| {
        let own = properties(&[("f1", f1), ("java.version", "17")]);
        recording("").replacen("<testcase", &format!("{own}<testcase"), 1)
    };
    let outcome = judge_properties(&run("0.3"), &run("0.9")).exits(1);
    assert_eq!(
        outcome.never_says("java").metric("f1")["verdict"],
        "regression"
    );
}

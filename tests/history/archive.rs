use serde_json::json;

use crate::support::Project;
use crate::{assert_shows, downloaded, history, page, report, steady};

#[test]
fn the_gates_own_reports_make_a_page_with_their_slide() {
    let project = Project::new();
    let scores = |run: u32| json!({"suite": "qa", "accuracy": 0.8 - 0.008 * f64::from(run)});
    for run in 1..=11 {
        project.write("old.json", scores(run - 1).to_string());
        project.write("new.json", scores(run).to_string());
        let gate = format!("gate --results new.json --baseline old.json --out runs/{run}");
        project.gpu_ci(&gate).exits(0);
    }
    (history(&project).exits(0)).says("qa: accuracy slid down 8.0 points over 10 runs");
}

#[test]
fn a_flaky_test_shows_with_no_baseline() {
    let project = Project::new();
    for (run, outcome) in ["", "<failure/>", "", "<failure/>"].iter().enumerate() {
        let case = format!(r#"<testcase name="test_matmul">{outcome}</testcase>"#);
        project.write("junit.xml", format!("<testsuite>{case}</testsuite>"));
        project.gpu_ci(&format!("gate --results junit.xml --out runs/{run}"));
    }
    history(&project).exits(0);
    assert_shows(&project.read("history.html"), "test_matmul 3 2 0");
}

#[test]
fn runs_are_in_the_order_that_they_started_and_not_that_of_their_folders() {
    let mut reports = steady(3);
    reports.swap(0, 2);
    let html = page(&reports);
    assert_shows(&html, "c2 1970-01-01 pass c1 1970-01-01 pass c0");
}

#[test]
fn reports_with_no_time_are_in_the_order_of_their_numbered_folders() {
    let mut reports = steady(11);
    (reports.iter_mut()).for_each(|report| report["context"]["started"] = json!(null));
    (reports.iter_mut()).for_each(|report| report["context"]["run_id"] = json!(null));
    assert_shows(&page(&reports), "c10 pass c9 pass");
}

#[test]
fn a_damaged_report_is_named_and_skipped() {
    let newer = r#"{"kind": "gpu-ci-report", "format": 9}"#;
    let project = downloaded(&steady(2))
        .file("runs/cut/report.json", r#"{"kind": "gpu-ci-rep"#)
        .file("runs/binary/report.json", [0xff, 0x00, 0x80])
        .file("runs/newer/report.json", newer)
        .file("runs/0/gpu-ci/baselines/baseline.json", "{}");
    (history(&project).exits(0))
        .says("skipped runs/cut/report.json")
        .says("skipped runs/binary/report.json")
        .says("skipped runs/newer/report.json")
        .never_says("baseline.json")
        .says("from 2 runs");
    let html = project.read("history.html").replace("&#x2f;", "/");
    assert_shows(&html, "runs/cut/report.json");
}

#[test]
fn copies_and_shard_parts_are_not_runs() {
    let mut part = report(5, 0.8, 0.8);
    part["shard"] = json!({"index": 1, "count": 2});
    let project = downloaded(&[report(1, 0.8, 0.8), report(1, 0.8, 0.8), part]);
    let twice = project.gpu_ci("history runs runs/0/gpu-ci/report.json --output history.html");
    twice.exits(0).says("from 1 run\n");
    (project
        .gpu_ci("history runs/2 --output parts.html")
        .exits(2))
    .says("only parts of sharded");
}

#[test]
fn with_no_report_it_fails_and_leaves_the_old_page() {
    let earlier = downloaded(&steady(1));
    history(&earlier).exits(0);
    let old = earlier.read("history.html");
    let project = Project::new().file("history.html", &old);
    history(&project).exits(2).says("runs: cannot read");
    project.write("runs/1/report.json", "");
    history(&project).exits(2).says("gh run download");
    assert_eq!(project.read("history.html"), old);
}

#[test]
fn the_page_replaces_only_a_page_of_ours() {
    let project = downloaded(&steady(1));
    history(&project).exits(0);
    history(&project).exits(0);
    let theirs = "<!doctype html>\n<title>Our gpu-ci history</title>";
    project.write("history.html", theirs);
    history(&project)
        .exits(2)
        .says("not a page that gpu-ci wrote");
    assert_eq!(project.read("history.html"), theirs);
}

#[test]
fn the_page_never_replaces_a_report() {
    let project = downloaded(&steady(1));
    (project.gpu_ci("history runs --output runs/0/gpu-ci/report.json")).exits(2);
    assert_eq!(project.json("runs/0/gpu-ci/report.json")["format"], 1);
}

#[test]
fn two_models_with_one_suite_name_are_apart_and_neither_hides_the_other() {
    let mut reports = [report(1, 0.8, 0.7), report(2, 0.5, 0.5)];
    for (report, folder) in reports.iter_mut().zip(["ranker", "tagger"]) {
        report["context"]["directory"] = json!(folder);
    }
    let html = page(&reports);
    for text in [
        "qa (ranker) regression",
        "qa (tagger) pass",
        "latest regression",
    ] {
        assert_shows(&html, text);
    }
}

#[test]
fn recording_a_baseline_does_not_turn_the_page_green() {
    let project = downloaded(&[report(1, 0.8, 0.7)]).file("now", r#"{"accuracy": 0.7}"#);
    let flags = "--no-require-gpu --run 'cp now r.json' --results r.json --output b.json";
    (project.gpu_ci(&format!("baseline --runs 1 --out runs/2 {flags}"))).exits(0);
    history(&project).exits(0).says("from 1 run\n");
    assert_shows(&project.read("history.html"), "latest regression");
    let alone = project.gpu_ci("history runs/2 --output alone.html");
    alone.exits(2).says("only reports of `baseline`");
}

use serde_json::{Value, json};

use crate::{assert_shows, metric, page, report, steady, words};

fn on(mut report: Value, gpu: &str, driver: &str) -> Value {
    report["runner"] = json!({"gpus": [{"name": gpu}], "driver": driver});
    report
}

fn with_slice(mut report: Value, name: &str, baseline: f64, current: f64) -> Value {
    let mut slice = metric(&mut crate::report(0, baseline, current)).clone();
    slice["slice"] = json!(name);
    let metrics = report["suites"][0]["metrics"].as_array_mut().unwrap();
    metrics.push(slice);
    report
}

fn with_fallen(mut report: Value, ids: &[&str]) -> Value {
    let fell = |id| json!({"id": id, "baseline": 1, "current": 0});
    metric(&mut report)["fell"] = ids.iter().map(fell).collect();
    metric(&mut report)["worse"] = json!(ids.len());
    report
}

#[test]
fn each_run_gives_its_value_baseline_and_verdict() {
    let html = page(&[report(0, 0.8, 0.8), report(1, 0.8, 0.75)]);
    let run = "c1 (1970-01-01): 75.0%, −5.0 points from 80.0%: regression";
    assert_shows(&html, run);
    assert_shows(&html, "pass 1 regression 1");
}

#[test]
fn changes_of_gpu_and_driver_are_marked_across_runs_that_name_neither() {
    let [a, b, c, d] = steady(4).try_into().unwrap();
    let [a, c] = [on(a, "Tesla T4", "535"), on(c, "Tesla T4", "550")];
    let html = page(&[a, b, c, on(d, "L40S", "550")]);
    assert_shows(&html, "1 driver 535 → 550 at c2");
    assert_shows(&html, "2 GPU Tesla T4 → L40S at c3");
}

#[test]
fn the_legs_of_a_matrix_are_charted_apart() {
    let legs = |run: Value| [on(run.clone(), "T4", "550"), on(run, "L4", "550")];
    let html = page(&steady(3).into_iter().flat_map(legs).collect::<Vec<_>>());
    assert_shows(&html, "qa (T4)");
    assert_shows(&html, "qa (L4)");
    assert!(!html.contains('→'));
}

#[test]
fn the_heat_map_leads_with_the_slice_that_sank_along_with_its_baseline() {
    let run = |(run, report)| {
        let sunk = 0.8 - 0.05 * run as f64;
        with_slice(with_slice(report, "law", 0.8, 0.8), "math", sunk, sunk)
    };
    let html = page(
        &steady(3)
            .into_iter()
            .enumerate()
            .map(run)
            .collect::<Vec<_>>(),
    );
    assert_shows(&html, "math 70.0% −10.0 points law 80.0% no change");
    assert!(html.contains(r#"class="shade-3" style="flex:1" title="c2 (1970-01-01): 70.0%""#));
}

#[test]
fn a_case_that_comes_and_goes_flips_more_than_one_that_stays_broken() {
    let run = |(run, report)| match run % 2 {
        0 => with_fallen(report, &["broken", "flaky"]),
        _ => with_fallen(report, &["broken"]),
    };
    let html = page(
        &steady(6)
            .into_iter()
            .enumerate()
            .map(run)
            .collect::<Vec<_>>(),
    );
    assert_shows(&html, "flaky 6 3 0 accuracy c5 (1970-01-01) broken 1 6 0");
}

#[test]
fn a_new_baseline_or_a_full_list_does_not_make_a_case_flip_back() {
    let fallen = with_fallen(report(0, 0.8, 0.795), &["q7"]);
    let adopted = report(1, 0.795, 0.795);
    assert_shows(&page(&[fallen.clone(), adopted]), "q7 1 1 0");
    let mut crowded = with_fallen(report(1, 0.8, 0.3), &["q1"]);
    metric(&mut crowded)["worse"] = json!(100);
    assert_shows(&page(&[fallen, crowded]), "q7 1 1 0");
}

#[test]
fn gpu_minutes_and_cost_add_up_over_unfit_runs_too() {
    let mut reports = steady(3);
    (reports[0]["gpu_minutes"], reports[0]["cost"]) = (json!(10), json!(0.52));
    (reports[1]["gpu_minutes"], reports[1]["cost"]) = (json!(2.5), json!(0.13));
    (reports[1]["verdict"], reports[1]["suites"]) = (json!("unfit"), json!([]));
    let html = page(&reports);
    assert_shows(&html, "GPU-minutes 12.5 6.25 a run, known for 2 cost 0.65");
}

#[test]
fn every_name_stays_text() {
    let name = "\"'><script>x</script>{{ 7 * 7 }}";
    let run = |(run, value): (usize, f64)| {
        let report = with_fallen(report(run, value, value), &[name]);
        let mut report = with_slice(on(report, &format!("{name}{run}"), name), name, 0.8, value);
        for field in ["commit", "branch", "repository"] {
            report["context"][field] = json!(name);
        }
        let url = ["javascript:x()".to_owned(), format!("https://{name}")];
        report["context"]["run_url"] = json!(url[run % 2]);
        report["suites"][0]["name"] = json!(name);
        metric(&mut report)["name"] = json!(name);
        report
    };
    let values = [0.8, 0.792, 0.784].into_iter().enumerate();
    let html = page(&values.map(run).collect::<Vec<_>>());
    assert_shows(&html, "&lt;script&gt;");
    for markup in ["<script", "\"'>", "javascript:"] {
        assert!(!html.contains(markup), "{markup}");
    }
}

#[test]
fn extreme_absent_and_mismatched_values_leave_the_chart_drawable() {
    let mut reports = steady(4);
    metric(&mut reports[0])["current"] = json!(null);
    metric(&mut reports[1])["current"] = json!(70);
    metric(&mut reports[1])["verdict"] = json!("mismatch");
    assert!(!words(&page(&reports)).contains("7000%"));
    for (baseline, current) in [(0.0, 0.0), (1e-300, 2e-300), (-1e300, 1e300)] {
        let html = page(&[report(0, baseline, current)]);
        assert!(!html.contains("NaN") && !html.contains("inf%"));
    }
}

#[test]
fn one_failure_in_a_thousand_runs_is_still_shown() {
    let mut reports = steady(1000);
    reports[503] = report(503, 0.8, 0.7);
    let html = page(&reports);
    assert_shows(&html, "c503 (1970-01-21): 70.0%");
    assert!(html.len() < 500_000, "{} bytes", html.len());
}

#[test]
fn the_latest_verdict_is_that_of_the_worst_job_until_it_is_run_again() {
    let failed = on(report(1, 0.8, 0.7), "T4", "550");
    let mut passed = on(report(2, 0.8, 0.8), "L4", "550");
    passed["context"]["run_id"] = json!(1);
    assert_shows(
        &page(&[failed.clone(), passed.clone()]),
        "latest regression",
    );
    passed["context"]["run_attempt"] = json!(2);
    assert_shows(&page(&[failed, passed]), "latest pass");
}

#[test]
fn an_older_value_does_not_pass_for_the_latest() {
    let mut reports = steady(2);
    assert_shows(&page(&reports), "accuracy 80.0%");
    metric(&mut reports[1])["current"] = json!(null);
    assert_shows(&page(&reports), "accuracy no latest value");
}

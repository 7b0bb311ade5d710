//! Ratios to the base commit, and curves.

use serde_json::json;

use crate::support::Project;
use crate::{assert_shows, history, metric, page, report, steady, words};

#[test]
fn a_timing_is_shown_as_a_ratio_to_the_base_whatever_the_machine() {
    let timed = |number: usize, base: f64, ratio: f64| {
        let mut report = report(number, base, base * ratio);
        *metric(&mut report) = json!({
            "name": "latency_ms", "baseline": base, "current": base * ratio, "verdict": "pass",
            "direction": "lower", "tolerance": 0.03 * base,
        });
        let interval = [ratio - 0.01, ratio + 0.01];
        let timings = json!([{"name": "latency_ms", "ratio": ratio, "interval": interval}]);
        report["suites"][0]["against"] = json!({"revision": "base", "timings": timings});
        report
    };
    let html = page(&[timed(0, 50.0, 1.0), timed(1, 90.0, 1.025)]);
    assert_shows(&html, "latency_ms times the base’s; lower is better 1.025×");
    assert_shows(&html, "(95%: 1.015× to 1.035×)");
    assert!(!words(&page(&steady(2))).contains("against the base"));
}

#[test]
fn the_gates_curves_are_drawn_for_passes_and_failures() {
    let curve = |second: f64| format!("step,loss\n10,3\n20,{second}\n30,1\n");
    let project = Project::new().file("old.csv", curve(2.0));
    for (run, (second, code)) in [(2.9, 1), (2.0, 0)].into_iter().enumerate() {
        project.write("new.csv", curve(second));
        let gate = format!("gate --results new.csv --baseline old.csv --out runs/{run}");
        project.gpu_ci(&gate).exits(code);
    }
    history(&project).exits(0);
    let html = project.read("history.html");
    assert_shows(&html, "Curves loss by step");
    assert_shows(&html, "10 20 30");
    let middle = |class: &str| -> [f64; 2] {
        let (_, path) = html
            .split_once(&format!("class=\"{class}\" d=\"M"))
            .unwrap();
        [2, 3].map(|at| path.split(' ').nth(at).unwrap().parse().unwrap())
    };
    let [failed, passed] = ["line regression earlier", "line pass"].map(middle);
    assert_eq!(passed, middle("baseline"));
    assert!(failed[0] == 50.0 && failed[1] < passed[1], "{failed:?}");
}

#[test]
fn a_chart_that_cannot_be_drawn_is_left_out() {
    for chart in [json!({}), json!({"from": 5, "to": 5, "current": [1, 2]})] {
        let mut reports = steady(1);
        metric(&mut reports[0])["curve"] = json!({"axis": "step", "chart": chart});
        assert!(!words(&page(&reports)).contains("Curves"));
    }
}

//! The Mermaid chart in a report.

use crate::*;

fn markdown(project: &Project) -> String {
    project.gpu_ci(&format!("{GATE} --out out"));
    project.read("out/report.md")
}

fn lines(markdown: &str) -> Vec<Vec<f64>> {
    let lists = markdown
        .lines()
        .filter_map(|line| line.strip_prefix("  line "));
    lists
        .map(|list| serde_json::from_str(list).unwrap())
        .collect()
}

#[test]
fn a_long_curve_is_thinned_and_keeps_its_spike() {
    let spike = losses(20_000, |step, loss| if step == 12_345 { 9.0 } else { loss });
    let report = markdown(&suite("", losses(20_000, |_, loss| loss), spike));
    let [baseline, current] = lines(&report).try_into().unwrap();
    assert_eq!((baseline.len(), current.len()), (100, 100));
    assert_eq!((baseline[61], current[61]), (2.0, 9.0));
    assert!(
        report.contains("x-axis \"step \" 1 --> 20000") && report.len() < 3500,
        "{report}"
    );
}

#[test]
fn uneven_steps_are_drawn_in_their_places() {
    let report = markdown(&suite(
        "",
        "step,loss\n0,8\n1,6\n2,4\n6,2\n",
        "step,loss\n0,8\n1,6\n2,4\n6,3\n",
    ));
    assert_eq!(lines(&report)[1], [8.0, 4.0, 3.5, 3.0]);
}

#[test]
fn a_pass_has_no_chart() {
    assert!(!markdown(&suite("", healthy(), healthy())).contains("mermaid"));
}

#[test]
fn a_name_cannot_leave_its_label() {
    let named = |last: u32| {
        format!(
            "{{\"step\": 1, \"a\\\"```%%{{<b>/loss\": 2}}\n{{\"step\": 2, \"a\\\"```%%{{<b>/loss\": {last}}}\n"
        )
    };
    let report = markdown(&suite("", named(1), named(3)));
    let label = report.lines().find(|line| line.contains("y-axis")).unwrap();
    assert_eq!(
        Vec::from_iter(label.split_whitespace())[1..4],
        ["\"a", "b", "loss"]
    );
}

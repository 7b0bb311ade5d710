//! Stored curves, and the band that several runs show.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Normal};

use crate::*;

/// A run that lies a little off throughout, and has noise at every step.
fn seeded(seed: u64, scale: f64) -> String {
    let noise = Normal::new(0.0, 0.02).unwrap();
    let draws = Vec::from_iter(noise.sample_iter(ChaCha8Rng::seed_from_u64(seed)).take(101));
    losses(100, |step, loss| {
        loss * scale * (1.0 + draws[0] / 2.0 + draws[step as usize])
    })
}

fn of_five_runs(keys: &str) -> Project {
    let project = suite(keys, "", "");
    for seed in 0..5 {
        project.write("new", seeded(seed, 1.0));
        let add = if seed > 0 { "--add" } else { "" };
        project
            .gpu_ci(&format!("baseline --results new --output old {add}"))
            .exits(0);
    }
    project
}

#[test]
fn a_stored_curve_has_a_line_a_step_and_gates_as_its_source_does() {
    let project = suite("", "", healthy());
    project
        .gpu_ci("baseline --results new --output old")
        .exits(0);
    assert!(
        project
            .read("old")
            .contains(&format!("\n      [40, {}],\n", falling(40)))
    );
    project
        .gpu_ci("baseline --results old --output again")
        .exits(0);
    assert_eq!(project.read("again"), project.read("old"));
    gives(&project, "pass");
    project.write("new", spiked());
    assert_eq!(
        gives(&project, "regression").metric("loss")["curve"]["first"]["step"],
        40.0
    );
}

#[test]
fn five_runs_widen_the_band_for_other_seeds_and_not_for_faults() {
    gives(&suite("", seeded(0, 1.0), seeded(5, 1.0)), "regression");
    let project = of_five_runs("");
    for seed in 0..15 {
        project.write("new", seeded(seed, 1.0));
        gives(&project, "pass");
    }
    project.gpu_ci(GATE).says("within the runs' spread");
    for (run, verdict) in [
        (spiked(), "regression"),
        (leaked(), "mismatch"),
        (seeded(7, 1.15), "regression"),
    ] {
        project.write("new", run);
        gives(&project, verdict);
    }
}

#[test]
fn max_drop_limits_how_far_runs_widen_the_band() {
    let project = of_five_runs("metrics: {loss: {max-drop: 3%}}");
    project.write("new", seeded(9, 1.0));
    gives(&project, "regression");
}

#[test]
fn a_broken_or_shorter_run_is_not_added() {
    let project = of_five_runs("");
    let before = project.read("old");
    for (run, reason) in [
        (leaked(), "too far"),
        (losses(50, |_, loss| loss), "other steps"),
    ] {
        project.write("new", run);
        project
            .gpu_ci("baseline --results new --output old --add")
            .exits(2)
            .says(reason);
    }
    assert_eq!(project.read("old"), before);
}

#[test]
fn a_damaged_stored_curve_is_an_error() {
    for points in [
        "[]",
        "[[2, 1], [1, 1]]",
        "[[1, null]]",
        "[[1, [1, 2, 3]]]",
        "[[1, [1, 2]], [2, [1]]]",
        "[[1, []]]",
    ] {
        let curves = format!(r#""curves": {{"loss": {{"axis": "step", "points": {points}}}}}"#);
        let stored = format!(r#"{{"kind": "gpu-ci-baseline", "format": 1, "runs": 2, {curves}}}"#);
        gives(&suite("", stored, healthy()), "error").says("the baseline is damaged");
    }
}

#[test]
fn a_stored_curve_reads_the_same_however_it_is_laid_out() {
    let project = of_five_runs("");
    let stored = project.read("old");
    let value: serde_json::Value = serde_json::from_str(&stored).unwrap();
    for text in [
        format!("{value}"),
        format!("{value:#}"),
        stored.replace('\n', "\r\n"),
    ] {
        project.write("reformatted", text);
        project
            .gpu_ci("baseline --results reformatted --output again")
            .exits(0);
        assert_eq!(project.read("again"), stored);
    }
    project.write("old", stored.replace("[40, ", "[38, "));
    gives(&project, "error").says("the step 38 is repeated or out of order");
}

//! The arithmetic against scipy and numpy; `fixtures/statistics` holds their values.

use crate::support::assert_close;
use crate::{Gating, pair, rows};
use gpu_ci::gate::stats;
use gpu_ci::model::series::percentile;
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
struct Reference {
    mcnemar: Vec<(usize, usize, f64)>,
    exact: Vec<(Vec<f64>, f64)>,
    saddlepoint: Vec<(Vec<f64>, f64)>,
    t: Vec<(usize, f64)>,
    paired: Vec<Paired>,
}

#[derive(Deserialize)]
struct Paired {
    baseline: Vec<f64>,
    current: Vec<f64>,
    interval: [f64; 2],
    percentiles: Vec<(f64, f64)>,
}

fn reference() -> Reference {
    serde_json::from_str(include_str!("../../fixtures/statistics/reference.json")).unwrap()
}

#[track_caller]
fn assert_ratio(actual: f64, expected: f64, within: f64) {
    assert!(
        (actual / expected - 1.0).abs() <= within,
        "{actual} is not {expected}"
    );
}

#[test]
fn pass_fail_cases_get_the_exact_mcnemar_test_at_any_size() {
    for (worse, better, p) in reference().mcnemar {
        assert_ratio(
            stats::sign_flip(&[vec![1.0; worse], vec![-1.0; better]].concat()),
            p,
            1e-9,
        );
    }
}

#[test]
fn few_differences_or_few_values_are_exact() {
    for (drops, p) in reference().exact {
        assert_ratio(stats::sign_flip(&drops), p, 1e-9);
    }
}

#[test]
fn the_saddlepoint_is_within_two_percent_of_exact() {
    for (drops, p) in reference().saddlepoint {
        assert_ratio(stats::sign_flip(&drops), p, 0.02);
    }
    let all_worse: Vec<f64> = (1..=100).map(|size| f64::from(size).sqrt()).collect();
    assert_ratio(stats::sign_flip(&all_worse), 0.5_f64.powi(100), 1e-9);
}

#[test]
fn critical_values_equal_scipys() {
    for (degrees, critical) in reference().t {
        assert_ratio(stats::t_critical(degrees), critical, 1e-7);
    }
}

#[test]
fn intervals_and_percentiles_equal_scipys_and_numpys() {
    for mut case in reference().paired {
        let run = |values: &[f64]| rows(values.len(), |row| json!({"reward": values[row]}));
        let metric = pair(run(&case.baseline), run(&case.current))
            .judged()
            .metric("reward");
        assert_close(&metric["interval"][0], case.interval[0], 1e-7);
        assert_close(&metric["interval"][1], case.interval[1], 1e-7);
        for (percent, value) in case.percentiles {
            assert_ratio(percentile(&mut case.current, percent), value, 1e-12);
        }
    }
}

#[test]
fn the_adjustment_steps_up_and_never_decreases() {
    let adjusted = stats::step_up(&[0.25, 0.0625, 0.015625, 0.0703125]);
    assert_eq!(adjusted, [0.25, 0.09375, 0.0625, 0.09375]);
}

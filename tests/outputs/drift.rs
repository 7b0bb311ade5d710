use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};
use serde_json::Value;

use crate::support::{Project, assert_close};
use crate::{GATE, floats, gate, suite};

type Rows = Vec<Vec<f64>>;

/// Standard normal draws, each passed through `shape` with its column.
fn draw(seed: u64, rows: usize, width: usize, shape: impl Fn(usize, f64) -> f64) -> Rows {
    let mut draws = StandardNormal.sample_iter(ChaCha8Rng::seed_from_u64(seed));
    let mut value = |column| shape(column, draws.next().unwrap());
    (0..rows)
        .map(|_| (0..width).map(&mut value).collect())
        .collect()
}

fn normal(seed: u64, rows: usize, width: usize) -> Rows {
    draw(seed, rows, width, |_, z| z)
}

fn drift_suite(old: &Rows, new: &Rows) -> Project {
    let [old, new] = [old, new].map(|rows| floats(&[rows.len(), rows[0].len()], &rows.concat()));
    suite("drift: {max-kl: 0.1}", &old, &new)
}

fn drift(old: &Rows, new: &Rows) -> Value {
    gate(&drift_suite(old, new)).metric("array")
}

#[test]
fn two_samples_of_one_distribution_score_near_zero_at_1000_by_768() {
    let anisotropic = |column: usize, z: f64| 0.3 + z / (1.0 + column as f64).sqrt();
    let [old, new] = [1, 2].map(|seed| draw(seed, 1000, 768, anisotropic));
    let metric = drift(&old, &new);
    assert_close(&metric["current"], 0.0, 0.05);
    assert_eq!(metric["verdict"], "pass");
    assert_eq!(metric["tensor"]["paired"], false);
}

#[test]
fn the_estimate_is_the_closed_form_for_gaussians() {
    let old = normal(1, 4000, 4);
    let shifted = drift(&old, &draw(2, 4000, 4, |_, z| z + 0.5));
    assert_close(&shifted["current"], 4.0 * 0.5 * 0.5 / 2.0, 0.06);
    assert_eq!(shifted["verdict"], "regression");
    // The divergence is from the baseline to this run; the other way round it would be 1.27.
    let widened = drift(&old, &draw(3, 4000, 4, |_, z| 2.0 * z));
    assert_close(&widened["current"], 2.0 * (3.0 - 4_f64.ln()), 0.3);
    let mut correlated = normal(4, 4000, 4);
    (correlated.iter_mut()).for_each(|row| row[1] = 0.8 * row[0] + 0.6 * row[1]);
    assert_close(&drift(&old, &correlated)["current"], -0.6_f64.ln(), 0.06);
}

#[test]
fn a_shift_outside_the_leading_directions_is_seen() {
    let spread = |column| if column < 4 { 30.0 } else { 1.0 };
    let old = draw(1, 300, 64, |column, z| z * spread(column));
    let new = draw(2, 300, 64, |column, z| z * spread(column) + 0.3);
    assert_close(&drift(&old, &new)["current"], 60.0 * 0.3 * 0.3 / 2.0, 0.7);
}

#[test]
fn identical_arrays_score_zero_even_with_constant_columns() {
    let some_constant = draw(1, 60, 8, |column, z| if column < 4 { 0.1 } else { z });
    for rows in [some_constant, vec![vec![0.1; 8]; 20], vec![vec![0.0]; 20]] {
        let metric = drift(&rows, &rows);
        assert_eq!(metric["current"], 0.0);
        assert_close(&metric["tensor"]["mean_cosine"], 1.0, 1e-12);
    }
}

#[test]
fn one_wild_row_is_no_drift_and_many_are() {
    let (old, mut new) = (normal(1, 1000, 8), normal(2, 1000, 8));
    new[0][3] = 60.0;
    assert_eq!(drift(&old, &new)["verdict"], "pass");
    new[..40].iter_mut().for_each(|row| row[3] = 60.0);
    assert_eq!(drift(&old, &new)["verdict"], "regression");
}

#[test]
fn a_row_that_blew_up_on_either_side_hides_no_drift_of_the_others() {
    for (side, factor) in [(0, 1e4), (1, 1e4), (0, 1e30)] {
        let mut sides = [normal(1, 500, 24), draw(2, 500, 24, |_, z| z + 1.0)];
        sides[side][3].iter_mut().for_each(|value| *value *= factor);
        let outcome = gate(&drift_suite(&sides[0], &sides[1])).exits(1);
        let outcome = outcome.says("1 row far from the rest");
        assert_close(&outcome.metric("array")["current"], 24.0 / 2.0, 3.0);
    }
}

#[test]
fn embeddings_that_collapse_to_one_point_are_a_regression() {
    let metric = drift(&normal(1, 100, 32), &vec![vec![0.0; 32]; 100]);
    assert_eq!(metric["verdict"], "regression");
}

#[test]
fn paired_rows_give_their_mean_cosine_and_need_fewer_rows() {
    let (old, new) = (normal(1, 30, 16), draw(1, 30, 16, |_, z| z + 0.25));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let cosine = |(a, b): (&Vec<f64>, &Vec<f64>)| dot(a, b) / (dot(a, a) * dot(b, b)).sqrt();
    let mean = old.iter().zip(&new).map(cosine).sum::<f64>() / 30.0;
    (drift_suite(&old, &new).gpu_ci(GATE).exits(1)).says(&format!("mean cosine {mean:.4}"));
}

#[test]
fn a_handful_of_rows_is_not_called_a_regression_on_noise() {
    let verdicts: Vec<Value> = (0..16)
        .map(|seed| drift(&normal(seed, 12, 24), &normal(seed + 100, 15, 24))["verdict"].clone())
        .collect();
    assert!(!verdicts.contains(&"regression".into()), "{verdicts:?}");
    let too_few = drift_suite(&normal(1, 50, 4), &normal(2, 3, 4));
    too_few.gpu_ci(GATE).exits(1).says("needs 10 rows a side");
}

#[test]
fn drift_that_few_rows_cannot_confirm_is_inconclusive_with_extra_runs_too() {
    let project = drift_suite(&normal(1, 12, 1), &draw(2, 12, 1, |_, z| z + 1.0));
    let config = "suites: [{name: few, run: cp new out, results: out, baseline: old, \
                  drift: {max-kl: 0.1}, extra-runs: 2}]";
    let project = project.file("gpu-ci.config.yml", config);
    let outcome = project.gpu_ci("run --no-require-gpu --format json");
    let outcome = outcome.exits(0).says("too few rows");
    assert_eq!(outcome.report()["verdict"], "inconclusive");
}

#[test]
fn the_figure_does_not_depend_on_row_order_threads_or_units() {
    let (old, mut new) = (normal(1, 200, 24), draw(2, 150, 24, |_, z| 1.2 * z));
    let expected = drift(&old, &new)["current"].clone();
    assert!(expected.as_f64().unwrap() > 0.1);
    new.reverse();
    for threads in ["1", "5"] {
        let project = drift_suite(&old, &new).env("RAYON_NUM_THREADS", threads);
        assert_eq!(gate(&project).metric("array")["current"], expected);
    }
    let old = draw(1, 200, 24, |_, z| 1e200 * z);
    let huge = drift(&old, &draw(2, 150, 24, |_, z| 1.2e200 * z));
    assert_close(&huge["current"], expected.as_f64().unwrap(), 1e-9);
}

#[test]
fn a_nan_is_a_regression_here_and_a_mismatch_in_the_baseline() {
    let (sound, mut broken) = (normal(1, 20, 4), normal(2, 20, 4));
    broken[7][2] = f64::NAN;
    let outcome = drift_suite(&sound, &broken).gpu_ci(GATE).exits(1);
    outcome.says("NaN or infinity in 1 row, first in row 7");
    assert_eq!(drift(&sound, &broken)["verdict"], "regression");
    assert_eq!(drift(&broken, &sound)["verdict"], "mismatch");
}

#[test]
fn only_arrays_of_rows_of_one_width_have_a_drift() {
    let narrower = drift(&normal(1, 20, 4), &normal(1, 20, 3));
    assert_eq!(narrower["verdict"], "mismatch");
    for shape in [&[8][..], &[2, 2, 2]] {
        let array = floats(shape, &[1.0; 8]);
        (gate(&suite("drift: {max-kl: 1}", &array, &array)).exits(2)).says("N×D");
    }
}

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Normal};
use serde_json::{Value, json};

use crate::{assert_shows, downloaded, history, metric, page, report};

/// Each run is gated against the one before it.
fn ratchet(values: &[f64]) -> Vec<Value> {
    let run = |run: usize| report(run, values[run.saturating_sub(1)], values[run]);
    (0..values.len()).map(run).collect()
}

fn has_slide(reports: &[Value]) -> bool {
    let outcome = history(&downloaded(reports)).exits(0);
    outcome.stderr.contains(" slid ")
}

fn noise(seed: u64, deviation: f64) -> impl Iterator<Item = f64> {
    (Normal::new(0.0, deviation).unwrap()).sample_iter(ChaCha8Rng::seed_from_u64(seed))
}

#[test]
fn small_steps_that_add_up_are_called_out_with_their_first_and_last_commit() {
    let html = page(&ratchet(&[0.8, 0.8, 0.798, 0.79, 0.789, 0.781, 0.781]));
    assert_shows(&html, "qa: accuracy slid down 1.9 points over 4 runs");
    assert_shows(&html, "from 80.0% at c1 (1970-01-01) to 78.1% at c5");
}

#[test]
fn a_lower_is_better_metric_slides_upwards() {
    for (values, slides) in [([0.8, 0.808, 0.816], true), ([0.816, 0.808, 0.8], false)] {
        let mut reports = ratchet(&values);
        (reports.iter_mut()).for_each(|report| metric(report)["direction"] = json!("lower"));
        assert_eq!(page(&reports).contains("slid up 1.6 points"), slides);
        assert_eq!(has_slide(&reports), slides);
    }
}

#[test]
fn a_slide_shows_against_a_fixed_baseline_and_past_a_drop_that_was_caught() {
    let values = [0.8, 0.794, 0.5, 0.788, 0.782].into_iter().enumerate();
    let reports: Vec<Value> = values.map(|(run, now)| report(run, 0.8, now)).collect();
    assert_shows(&page(&reports), "slid down 1.8 points");
}

#[test]
fn one_accepted_drop_a_recovery_and_exactly_the_tolerance_are_no_slide() {
    assert!(!has_slide(&ratchet(&[0.8, 0.8, 0.7, 0.7, 0.7])));
    assert!(!has_slide(&ratchet(&[0.8, 0.792, 0.784, 0.776, 0.8])));
    assert!(!has_slide(&ratchet(&[0.75, 0.745, 0.74])));
}

#[test]
fn noise_is_no_slide_and_does_not_hide_one() {
    for seed in 0..6 {
        let jitter = noise(seed, 0.005).take(120).enumerate();
        let (level, sinking): (Vec<Value>, Vec<Value>) = jitter
            .map(|(run, jitter)| {
                let baseline = 0.8 - 0.005 * (run / 12) as f64;
                let sinking = report(run, baseline, baseline + jitter);
                (report(run, 0.8, 0.8 + jitter), sinking)
            })
            .unzip();
        assert!(!has_slide(&level), "seed {seed}");
        assert!(has_slide(&sinking), "seed {seed}");
    }
}

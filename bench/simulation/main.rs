//! Drives the real gate with simulated suites, and prints how often it errs beside a plain band
//! and an unpaired z-test. Exits 1 when a row misses its target.
//!
//!     cargo run --release --example simulate

mod rivals;
mod rows;
mod world;

use std::process::ExitCode;

use gpu_ci::baseline::average;
use gpu_ci::job::extra_runs::settle;
use gpu_ci::verdict::Verdict;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use rows::Row;
use world::World;

const SEED: u64 = 1;

/// Whether the gate, the plain band and the z-test each failed the run.
fn trial(row: &Row, broken: bool, stream: u64) -> [bool; 3] {
    let mut random = ChaCha8Rng::seed_from_u64(SEED);
    random.set_stream(stream);
    let world = World::new(&row.model, &mut random);
    let mut baseline = world.run(&mut random);
    for _ in 1..row.baseline_runs {
        average(&mut baseline, &world.run(&mut random)).expect("the same suite");
    }
    let changed = world.changed(broken, &mut random);
    let mut current = changed.run(&mut random);
    let band = rivals::band(&baseline, &current, &row.suite);
    let z_test = rivals::z_test(&baseline, &current);
    let again = || Ok(changed.run(&mut random));
    let comparison = settle(
        Some(&baseline),
        &mut current,
        &row.suite,
        row.suite.extra_runs,
        again,
    );
    let verdict = comparison.expect("comparable runs").verdict();
    assert!(verdict <= Verdict::Regression, "{}: {verdict}", row.name);
    [verdict == Verdict::Regression, band, z_test]
}

/// The percentage of trials that each of the three failed.
fn failure_rates(row: &Row, broken: bool) -> [f64; 3] {
    let stream = |number: u64| 2 * number + u64::from(broken);
    let numbers = (0..row.trials).into_par_iter();
    let trials: Vec<[bool; 3]> = numbers
        .map(|number| trial(row, broken, stream(number)))
        .collect();
    [0, 1, 2].map(|judge| {
        100.0 * trials.iter().filter(|failed| failed[judge]).count() as f64 / row.trials as f64
    })
}

fn main() -> ExitCode {
    println!("| suite | drop | trials | gpu-ci | plain band | unpaired z-test |");
    println!("|---|---|--:|--:|--:|--:|");
    let mut all_met = true;
    for row in rows::all() {
        let (alarms, caught) = (failure_rates(&row, false), failure_rates(&row, true));
        let [gate, band, z_test] =
            [0, 1, 2].map(|judge| format!("{:.1}% / {:.1}%", alarms[judge], caught[judge]));
        println!(
            "| {} | {} | {} | **{gate}** | {band} | {z_test} |",
            row.name, row.drop, row.trials
        );
        if alarms[0] > row.most_alarms || caught[0] < row.least_caught {
            eprintln!(
                "missed: at most {}% false alarms and at least {}% caught",
                row.most_alarms, row.least_caught
            );
            all_met = false;
        }
    }
    ExitCode::from(u8::from(!all_met))
}

//! Curves from runs that gpu-ci makes itself.

use crate::*;

const RUN: &str = "run --no-require-gpu --format json";

#[test]
fn a_curve_is_gated_against_another_commit() {
    let project = Project::new().file("losses", healthy());
    project.write(
        "gpu-ci.config.yml",
        "suites:\n  - {run: cp losses log.csv, results: log.csv, against: HEAD, extra-runs: 1}\n",
    );
    let commit = "git init -q && git add . && git -c user.name=ci -c user.email=ci@example.com commit -qm base";
    project.prepare(commit);
    project.gpu_ci(RUN).exits(0);
    project.write("losses", spiked());
    assert_eq!(
        project.gpu_ci(RUN).exits(1).metric("loss")["curve"]["first"]["step"],
        40.0
    );
}

#[test]
fn baseline_runs_records_the_band_of_its_seeds() {
    let config =
        "suites:\n  - {run: cp seed-$GPU_CI_SEED log.csv, results: log.csv, baseline: old}\n";
    let project = Project::new().file("gpu-ci.config.yml", config);
    let off_by = |share: f64| losses(100, |_, loss| loss * (1.0 + share));
    for (seed, share) in [0.0, 0.02, -0.02, 0.01, -0.01].into_iter().enumerate() {
        project.write(&format!("seed-{seed}"), off_by(share));
    }
    project
        .gpu_ci("baseline --runs 5 --no-require-gpu")
        .exits(0);
    project.write("seed-0", off_by(0.04));
    project.gpu_ci(RUN).exits(0);
    project.write("seed-0", off_by(0.2));
    project.gpu_ci(RUN).exits(1);
}

#[test]
fn baseline_runs_refuses_a_seed_that_would_switch_the_gate_off() {
    let config =
        "suites:\n  - {run: cp seed-$GPU_CI_SEED log.csv, results: log.csv, baseline: old}\n";
    for (broken, said) in [
        (5.0, "too far"),
        (f64::NAN, "not a finite number at step 11"),
    ] {
        for seed in ["seed-0", "seed-1"] {
            let project = Project::new()
                .file("gpu-ci.config.yml", config)
                .file("old", healthy());
            let project = project.file("seed-0", healthy()).file("seed-1", healthy());
            project.write(
                seed,
                losses(100, |step, loss| {
                    if (11..100).contains(&step) {
                        broken
                    } else {
                        loss
                    }
                }),
            );
            project
                .gpu_ci("baseline --runs 2 --no-require-gpu")
                .exits(1)
                .says("the run with seed 1")
                .says(said);
            assert_eq!(project.read("old"), healthy());
        }
    }
}

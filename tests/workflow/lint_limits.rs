//! Workflows that are too large to be written by hand.

use crate::support::{Outcome, Project};

fn lint(jobs: &str) -> Outcome {
    let workflow = format!("on: pull_request\njobs:\n{jobs}");
    Project::new()
        .file("w.yml", workflow)
        .gpu_ci("lint w.yml --format json")
}

fn chained(count: usize) -> String {
    let job = |n| {
        format!(
            "  j{n}: {{runs-on: [self-hosted, gpu], needs: j{}, steps: [run: pytest]}}\n",
            n - 1
        )
    };
    (1..=count).map(job).collect()
}

fn script(lines: usize) -> String {
    let script = "          docker run --gpus all image\n".repeat(lines);
    format!("  a:\n    runs-on: gpu\n    steps:\n      - run: |\n{script}")
}

#[test]
fn a_long_chain_of_jobs_is_checked_up_to_a_limit() {
    assert_eq!(lint(&chained(300)).exits(1).report()["gpu_jobs"], 300);
    lint(&chained(501))
        .exits(2)
        .says("w.yml:2: 501 jobs are over lint's limit of 500");
}

#[test]
fn a_long_script_is_checked_up_to_a_limit() {
    lint(&script(500)).says("\"line\": 506");
    lint(&script(20_000))
        .exits(2)
        .says("w.yml:6: the script is over lint's limit of 64 KiB");
}

#[test]
fn a_workflow_that_grows_without_end_as_it_is_filled_in_is_refused() {
    let long = "x".repeat(60_000);
    let axis = Vec::from_iter(0..32);
    let uses = "${{ env.A }}".repeat(1000);
    for job in [
        format!("strategy: {{matrix: {{a: {axis:?}, b: {axis:?}}}}}, name: {long}"),
        format!("env: {{A: {long}}}, name: '{uses}'"),
    ] {
        lint(&format!("  a: {{runs-on: gpu, {job}}}"))
            .exits(2)
            .says("limit of 32 MiB");
    }
}

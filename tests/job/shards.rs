//! Shards write parts, and one job gates them together.

use crate::support::{Outcome, Project};
use crate::{cases, project};

const GATE: &str = "gate --baseline eval/baseline.json --results";

fn shard(project: &Project, index: u32, out: &str) -> Outcome {
    let eval = "cp $GPU_CI_SHARD-of-$GPU_CI_SHARDS.jsonl out.jsonl";
    project.gpu_ci(&format!("run --shard {index}/2 --run '{eval}' --results out.jsonl --baseline absent.json --out {out}"))
}

fn sharded() -> Project {
    let project = project()
        .file("1-of-2.jsonl", cases(0..100, 10))
        .file("2-of-2.jsonl", cases(100..200, 0));
    let project = project
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_SHA", "aaa");
    shard(&project, 1, "parts/1").exits(0);
    shard(&project, 2, "parts/2").exits(0);
    project
}

#[test]
fn the_parts_are_gated_as_one_run() {
    let project = sharded();
    for folders in ["parts/1 parts/2", "parts", "'parts/*'"] {
        let outcome = project
            .gpu_ci(&format!("{GATE} {folders} --format json"))
            .exits(1);
        let metric = outcome.metric("accuracy");
        assert_eq!(
            (metric["n"].as_u64(), metric["worse"].as_u64()),
            (Some(200), Some(10))
        );
        assert_eq!(outcome.report()["suites"][0]["current"]["gpu"], "Tesla T4");
    }
}

#[test]
fn a_baseline_is_recorded_from_the_parts() {
    let project = sharded();
    project
        .gpu_ci("baseline --results parts --output {gpu}.json")
        .exits(0);
    let stored = project.json("t4.json");
    assert_eq!(
        (stored["n"].as_u64(), stored["commit"].as_str()),
        (Some(200), Some("aaa"))
    );
    project
        .gpu_ci("baseline --results parts/1 --output half.json")
        .exits(1)
        .says("shard 2/2 is missing");
}

#[test]
fn a_missing_repeated_or_foreign_shard_is_a_mismatch() {
    let project = sharded();
    let gate = |project: &Project, folders: &str| {
        project
            .gpu_ci(&format!("{GATE} {folders}"))
            .exits(1)
            .says("(mismatch)")
    };
    gate(&project, "parts/2").says("shard 1/2 is missing");
    gate(&project, "parts parts/1").says("shard 1/2 is repeated");
    let project = project.env("GITHUB_SHA", "bbb");
    shard(&project, 2, "parts/2").exits(0);
    gate(&project, "parts").says("mixed commits: aaa, bbb");
}

#[test]
fn a_shard_that_crashed_is_not_replaced_by_its_earlier_part() {
    let project = sharded();
    std::fs::remove_file(project.path("2-of-2.jsonl")).unwrap();
    shard(&project, 2, "parts/2").exits(4);
    project
        .gpu_ci(&format!("{GATE} parts"))
        .exits(4)
        .says("shard 2/2 failed");
    project
        .gpu_ci(&format!("{GATE} parts/2"))
        .exits(1)
        .says("shard 1/2 is missing")
        .says("shard 2/2 failed");
}

#[test]
fn the_parts_hold_every_suite_of_the_config() {
    let suite = |name: &str| {
        format!(
            "  - {{name: {name}, run: cp {name}-$GPU_CI_SHARD.jsonl out.jsonl, results: out.jsonl, baseline: eval/baseline.json}}\n"
        )
    };
    let project = project().file(
        "gpu-ci.config.yml",
        format!(
            "suites:\n{}{}  - {{name: tests, run: 'true'}}\n",
            suite("steady"),
            suite("worse")
        ),
    );
    for (index, ids) in [(1, 0..100), (2, 100..200)] {
        project.write(&format!("steady-{index}.jsonl"), cases(ids.clone(), 0));
        project.write(&format!("worse-{index}.jsonl"), cases(ids, 10));
        project
            .gpu_ci(&format!("run --shard {index}/2 --out merged"))
            .exits(0);
    }
    project
        .gpu_ci("gate --results merged")
        .exits(1)
        .says("worse: accuracy fell 5.0 points; 1 of 2");
}

#[test]
fn shards_of_several_gpu_models_have_no_baseline_of_one() {
    let project = sharded().gpu("l40s");
    shard(&project, 2, "parts/2").exits(0);
    project
        .gpu_ci("baseline --results parts --output {gpu}.json")
        .exits(2)
        .says("not of one known GPU model");
}

#[test]
fn the_gate_gives_the_shards_warnings_once() {
    let outcome = sharded().gpu_ci(&format!("{GATE} parts"));
    outcome
        .says("shard 1/2: the eval was not seen to use the GPU")
        .never_says("shard 2/2: the eval");
}

#[test]
fn shards_of_a_command_with_no_results_pass_or_fail_together() {
    for (second, exit) in [("true", 0), ("false", 1)] {
        let project = project();
        project
            .gpu_ci("run --run true --shard 1/2 --out parts/1")
            .exits(0);
        project
            .gpu_ci("gate --results parts")
            .exits(1)
            .says("2/2 is missing");
        project.gpu_ci(&format!("run --run {second} --shard 2/2 --out parts/2"));
        project.gpu_ci("gate --results parts").exits(exit);
        project.gpu_ci(&format!("{GATE} parts")).exits(2 - exit);
    }
}

#[test]
fn an_earlier_part_does_not_stand_in_for_a_shard_that_stopped_at_its_config() {
    let project = sharded();
    project
        .gpu_ci("run --config absent.yml --shard 1/2 --out parts/1")
        .exits(2);
    project
        .gpu_ci(&format!("{GATE} parts"))
        .exits(4)
        .says("shard 1/2 failed");
}

#[test]
fn a_command_that_no_shard_ran_does_not_pass() {
    let config = "suites: [{name: unit, run: 'true'}, {name: other, run: 'false'}]";
    let project = project().file("gpu-ci.config.yml", config);
    project
        .gpu_ci("run --suite unit --shard 1/1 --out parts")
        .exits(0);
    project.gpu_ci("gate --results parts").exits(2);
    project.gpu_ci("gate --results parts --suite unit").exits(0);
}

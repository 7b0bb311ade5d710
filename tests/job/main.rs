//! The main job from end to end, on the stand-in driver.

#[path = "../support/mod.rs"]
pub mod support;

mod commands;
mod earlier_run;
mod extra_runs;
mod hostile_machine;
mod known_failures;
mod run;
mod shards;

use support::Project;

/// JSON Lines of these cases, of which the first `failing` of the whole suite fail.
fn cases(ids: std::ops::Range<usize>, failing: usize) -> String {
    ids.map(|id| format!("{{\"id\": {id}, \"accuracy\": {}}}\n", id >= failing))
        .collect()
}

/// A T4, and a baseline of 200 cases that all pass.
fn project() -> Project {
    Project::new()
        .gpu("t4")
        .file("eval/baseline.json", cases(0..200, 0))
}

//! The script of the CPU job in front, run as the runner would run it.

use crate::support::{Outcome, Project};
use crate::{WORKFLOW, git, yaml};

/// Commits a change to `path`, and gives the script's outcome and whether it asks for the GPU.
fn decide(path: &str, base: Option<&str>, held: bool) -> (Outcome, bool) {
    let project = Project::new();
    project.gpu_ci("init").exits(0);
    git(&project, "init -q");
    git(&project, "add .");
    git(&project, "commit -q -m start");
    let start = git(&project, "rev-parse HEAD");
    project.write(path, "changed");
    git(&project, "add .");
    git(&project, "commit -q -m change");
    project.write("output", "");
    let workflow = yaml(&project, WORKFLOW);
    let script = workflow["jobs"]["plan"]["steps"][1]["run"]
        .as_str()
        .unwrap();
    let output = (project.program("bash").args(["-e", "-c", script]))
        .env("BASE", base.unwrap_or(&start))
        .env("HELD", held.to_string())
        .env("GITHUB_OUTPUT", "output")
        .output();
    (
        output.unwrap().into(),
        project.read("output") == "gpu=true\n",
    )
}

#[test]
fn only_the_docs_are_spared_the_gpu() {
    for (path, needed) in [
        ("README.md", false),
        ("docs/a.py", false),
        ("model.py", true),
        ("prompts/system.md", true),
        ("prompt.md", true),
    ] {
        let (outcome, asks) = decide(path, None, false);
        outcome.exits(0);
        assert_eq!(asks, needed, "{path}");
    }
}

#[test]
fn without_a_commit_to_compare_with_the_gpu_runs() {
    for base in ["", &"0".repeat(40)] {
        assert!(decide("README.md", Some(base), false).1, "{base:?}");
    }
}

#[test]
fn a_held_commit_fails_unless_it_needs_no_gpu() {
    let (outcome, asks) = decide("model.py", None, true);
    outcome.exits(1).says("re-running this job");
    assert!(!asks);
    decide("README.md", None, true).0.exits(0);
}

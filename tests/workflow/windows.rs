//! Workflows for a Windows runner.

use crate::support::Project;
use crate::{WORKFLOW, yaml};

const INIT: &str = "init --action example/gpu-ci@v0 --runner self-hosted,Windows,gpu";

#[test]
fn every_job_on_windows_runs_its_steps_in_bash_and_lint_is_content() {
    for preset in "eval smoke pytest speed lm-eval safety sharded training".split(' ') {
        let project = Project::new().file("requirements.txt", "torch\n");
        project
            .gpu_ci(&format!("{INIT} --preset {preset}"))
            .exits(0);
        let workflow = yaml(&project, WORKFLOW);
        let jobs = workflow["jobs"].as_object().unwrap().values();
        let jobs = Vec::from_iter(jobs.filter(|job| job["runs-on"][1] == "Windows"));
        assert!(!jobs.is_empty(), "{preset}");
        for job in jobs {
            assert_eq!(job["defaults"]["run"]["shell"], "bash", "{preset}");
        }
        let gets_cuda = project.read(WORKFLOW).contains("download.pytorch.org");
        assert_eq!(gets_cuda, preset != "smoke", "{preset}");
        project.gpu_ci("lint").exits(0);
    }
}

#[test]
fn poetrys_programs_are_looked_for_where_windows_has_them() {
    let project = Project::new().file("poetry.lock", "");
    project.gpu_ci(INIT).exits(0);
    let workflow = project.read(WORKFLOW);
    assert!(workflow.contains("/Scripts/poetry") && !workflow.contains("/bin"));
}

#[test]
fn what_needs_linux_is_refused_and_nothing_is_written() {
    for flags in [
        "--preset docker",
        "--preset kubernetes",
        "--preset service",
        "--container python:3.12",
    ] {
        let project = Project::new();
        let outcome = project.gpu_ci(&format!("{INIT} {flags}"));
        outcome.exits(2).says("`Windows` is a Windows runner");
        assert!(!project.path(WORKFLOW).exists());
    }
}

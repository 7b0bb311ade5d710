//! The `history` preset: one workflow that follows all of the repository's gates.

use serde::Serialize;

use super::action::Action;
use super::place::Place;
use super::{Options, quote, repository};
use crate::notice::Notice;
use crate::workflow::model::{Job, Step, Workflow};

#[derive(Serialize)]
pub struct History {
    action: Action,
    branch: String,
    /// Patterns for the workflows whose names `init` did not give.
    other_gates: Vec<String>,
    file: String,
}

impl History {
    pub fn settle(options: &Options, place: &Place, file: &str) -> (Self, Vec<Notice>) {
        let workflows = repository::workflows(&place.up, file);
        let has = |workflow: &Workflow, wanted: fn(&Step) -> bool| {
            workflow.jobs.iter().flat_map(|job| &job.steps).any(wanted)
        };
        let judges = |step: &Step| {
            step.is_our("run") || step.is_our("gate") || step.runs_ours(&["run", "gate"])
        };
        let gates = Vec::from_iter(workflows.iter().filter(|(_, it)| has(it, judges)));
        let keeps_its_report = |step: &Step| {
            step.action().contains("upload-artifact") && step.input("name").starts_with("gpu-ci")
        };
        let unkept = gates.iter().find(|(_, it)| !has(it, keeps_its_report));
        // A called workflow has no run of its own: its caller's is the one that completes.
        let is_a_gate = |name: &str| {
            gates
                .iter()
                .any(|(path, _)| path.strip_prefix(&place.up) == Some(name))
        };
        let calls_a_gate = |job: &Job| {
            job.node
                .get("uses")
                .text()
                .strip_prefix("./")
                .is_some_and(is_a_gate)
        };
        let followed = workflows
            .iter()
            .filter(|(_, it)| has(it, judges) || it.jobs.iter().any(calls_a_gate));
        // A workflow with no name goes by its path.
        let names = Vec::from_iter(followed.map(|(path, it)| match it.root.get("name").text() {
            "" => path.strip_prefix(&place.up).unwrap_or(path),
            name => name,
        }));
        let publishes = |step: &Step| step.action().contains("pages");
        let site = workflows.iter().find(|(_, it)| has(it, publishes));
        let site = (site.map(|(path, _)| path.as_str()))
            .or(repository::has_branch("gh-pages").then_some("the branch gh-pages"));
        let is_given = [&options.gpu, &options.run, &options.container].map(Option::is_some);
        let warnings = [
            (is_given.contains(&true) || options.runner.is_some() || options.forks)
                .then(|| Notice::new("this preset runs no eval, so it uses only --action and --force")),
            names.is_empty().then(|| {
                Notice::new("no workflow runs gpu-ci yet, so there are no reports to keep")
                    .fix("Add one with `gpu-ci init`.")
            }),
            unkept.map(|(path, _)| {
                Notice::new(format!("{path} uploads no artifact whose name starts with gpu-ci, so its reports are not kept"))
                    .fix("Upload gpu-ci-out under such a name.")
            }),
            site.map(|site| {
                Notice::new(format!("the page would replace the Pages site of {site}"))
                    .fix("Remove the `publish` job, and have your site's build run `gpu-ci history` on the data branch.")
            }),
        ];
        let others =
            (names.iter()).filter(|name| **name != "gpu-ci" && !name.starts_with("gpu-ci-"));
        let history = Self {
            action: Action::settle(options.action.as_deref()),
            branch: quote::pattern(repository::default_branch().as_deref().unwrap_or("main")),
            other_gates: others.map(|name| quote::pattern(name)).collect(),
            file: file.to_owned(),
        };
        (history, warnings.into_iter().flatten().collect())
    }
}

//! What a workflow does before gpu-ci's step. It does that once, with the head's files.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use super::model::{Job, Step, Workflow};
use super::words::names_the_head;
use super::yaml::{self, Node};
use crate::pattern::pattern;

const FOLDER: &str = ".github/workflows";

#[derive(Default)]
pub struct Surroundings {
    /// The workflow and those that it calls, from the repository's root.
    pub files: BTreeSet<String>,
    /// The folders of the repository's own actions that it uses.
    pub actions: BTreeSet<String>,
    pub scripts: String,
    /// Its variables, and the inputs of its actions.
    pub settings: String,
    /// Where its steps run.
    pub folders: Vec<String>,
    /// It may get the event's pull request otherwise than as the checkout.
    pub may_fetch_the_change: bool,
}

impl Surroundings {
    /// Where the running workflow is not known, it is each one that uses gpu-ci.
    pub fn of(root: &Path, running: Option<String>) -> Self {
        let entries = root.join(FOLDER).read_dir().into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
        let mut found = Self::default();
        for name in names {
            let path = format!("{FOLDER}/{name}");
            let is_ours = || leads_to_us(root, &path, &mut BTreeSet::new());
            if running.as_ref().map_or_else(is_ours, |it| *it == name) {
                found.add_workflow(root, &path);
            }
        }
        found
    }

    fn add_workflow(&mut self, root: &Path, path: &str) {
        if !self.files.insert(path.to_owned()) {
            return;
        }
        let Ok(workflow) = Workflow::read(&root.join(path)) else {
            self.may_fetch_the_change = true;
            return self.scripts += &yaml::read_text(&root.join(path)).unwrap_or_default();
        };
        self.add_settings(&workflow.root);
        let is_our_step = |step: &Step| {
            step.is_our("run") || step.runs_ours(&["run"]) || uses_us(root, &step.node)
        };
        let has_us = |job: &&Job| job.steps.iter().any(is_our_step) || uses_us(root, &job.node);
        let ours = workflow.jobs.iter().filter(has_us);
        let mut jobs = Vec::from_iter(ours.flat_map(|job| workflow.chain(job)));
        if jobs.is_empty() {
            jobs.extend(&workflow.jobs);
            // Our step may be in another repository's workflow.
            let is_remote = |job: &&Job| job.node.get("uses").text().contains('@');
            self.may_fetch_the_change |= jobs.iter().any(is_remote);
        }
        let ids = BTreeSet::from_iter(jobs.iter().map(|job| &job.id));
        for job in workflow.jobs.iter().filter(|job| ids.contains(&job.id)) {
            self.add_settings(&job.node);
            if let Some(called) = local(&job.node) {
                self.add_workflow(root, called);
            }
            let last = job.steps.iter().rposition(is_our_step);
            let earlier = job.steps.iter().take(last.map_or(usize::MAX, |it| it + 1));
            for step in earlier {
                self.may_fetch_the_change |= may_fetch(&step.node);
                if !step.is_ours {
                    self.add_step(root, &step.node);
                }
            }
        }
        let calls = workflow.jobs.iter().filter_map(|job| local(&job.node));
        self.files.extend(calls.map(str::to_owned));
    }

    fn add_step(&mut self, root: &Path, step: &Node) {
        if step.get("uses").text().contains("gpu-ci@") {
            return;
        }
        self.add_settings(step);
        self.scripts += &format!("{}\n", without_path_filter(step.get("run").text()));
        let Some(folder) = local(step) else { return };
        let Some((path, action)) = action(root, folder) else {
            return;
        };
        // An action at the root is not the whole repository.
        let own = if folder.is_empty() { &path } else { folder };
        if self.actions.insert(own.to_owned()) {
            for step in action.get("runs").get("steps").items() {
                self.add_step(root, step);
            }
        }
    }

    /// Of a workflow, a job or a step.
    fn add_settings(&mut self, node: &Node) {
        self.may_fetch_the_change |= may_fetch(node);
        // A workflow or action of the repository's own may pass these on to our step.
        let is_passed_on = |input: &str| local(node).is_some() && matches!(input, "run" | "setup");
        let inputs = node.get("with").entries().iter();
        let inputs = inputs.filter_map(|(name, value)| (!is_passed_on(name)).then_some(value));
        let others = ["env", "uses", "container", "services"].map(|key| node.get(key));
        for value in inputs.chain(others) {
            self.settings += &format!("{}\n", value.all_text());
        }
        for node in [node, node.get("defaults").get("run")] {
            let folder = node.get("working-directory");
            self.folders
                .extend(folder.exists().then(|| folder.text().to_owned()));
        }
    }
}

/// Whether a workflow, job or step downloads an artifact, or gives the pull request's commit to
/// something that runs. A checkout's `ref` is left out: what it took can be seen.
fn may_fetch(node: &Node) -> bool {
    let uses = node.get("uses").text();
    let keys = ["run", "env", "container", "services", "outputs"];
    let mut texts = Vec::from(keys.map(|key| node.get(key)));
    let inputs = node.get("with");
    let is_only_a_key = uses.starts_with("actions/cache");
    let is_the_checkout = uses.starts_with("actions/checkout") && !inputs.get("path").exists();
    texts.extend((!is_only_a_key && !is_the_checkout).then_some(inputs));
    let other_ways =
        pattern!(r"gh run download|downloadArtifact|artifacts_url|gh pr diff|GITHUB_EVENT_PATH");
    let fetches = |text: String| names_the_head(&text) || other_ways.is_match(&text);
    uses.contains("download-artifact") || texts.into_iter().map(Node::all_text).any(fetches)
}

/// The `plan` job that `init` writes lists paths only to ask git whether they changed.
fn without_path_filter(script: &str) -> Cow<'_, str> {
    let asks = pattern!(r#"git diff-tree --quiet .*"\$\{paths\[@\]\}""#);
    if asks.is_match(script) && script.matches("${paths").count() == 1 {
        pattern!(r"(?m)^\s*paths\+?=\(.*$").replace_all(script, "")
    } else {
        script.into()
    }
}

/// The path of the repository's own workflow or action that a job or step uses.
fn local(node: &Node) -> Option<&str> {
    let path = node.get("uses").text().strip_prefix("./")?;
    Some(path.trim_end_matches(['/', '.']))
}

fn action(root: &Path, folder: &str) -> Option<(String, Node)> {
    ["action.yml", "action.yaml"].into_iter().find_map(|name| {
        let path = format!("{folder}/{name}");
        let path = path.trim_start_matches('/');
        let text = yaml::read_text(&root.join(path)).ok()?;
        Some((path.to_owned(), yaml::parse(path, &text).ok()?))
    })
}

fn uses_us(root: &Path, node: &Node) -> bool {
    local(node).is_some_and(|path| leads_to_us(root, path, &mut BTreeSet::new()))
}

/// Whether a workflow or an action's folder mentions gpu-ci, or uses one that does.
fn leads_to_us(root: &Path, path: &str, seen: &mut BTreeSet<String>) -> bool {
    let text = match action(root, path) {
        Some((_, action)) => action.all_text(),
        None => yaml::read_text(&root.join(path)).unwrap_or_default(),
    };
    let words = text.split(|c: char| c.is_whitespace() || "\"',{}".contains(c));
    let mut used = words.filter_map(|word| word.strip_prefix("./"));
    seen.insert(path.to_owned())
        && (text.contains("gpu-ci") || used.any(|path| leads_to_us(root, path, seen)))
}

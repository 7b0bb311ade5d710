//! One job, and whether it holds a GPU.

use std::cell::RefCell;
use std::collections::HashMap;

use regex_lite::Captures;

use super::{Container, Document, Scenario, Status, Step};
use crate::pattern::pattern;
use crate::workflow::words::{has_word, is_standard_runner, names_gpu, names_unhosted_gpu};
use crate::workflow::yaml::Node;

pub struct Job {
    pub id: String,
    pub node: Node,
    pub steps: Vec<Step>,
    pub containers: Vec<Container>,
    /// The labels and group that choose its runner. An expression of unknown value stays as written.
    pub labels: Vec<String>,
    pub on_gpu: bool,
    /// Whether it enters an environment, which can hold it for reviewers.
    pub has_environment: bool,
    /// Whether its `if` can never hold.
    pub is_off: bool,
    answers: RefCell<HashMap<&'static str, bool>>,
}

impl Job {
    pub(super) fn new(workflow: &Document, id: &str, node: Node) -> Self {
        // In `node`, an input's default has already replaced the input.
        let written = workflow.root.get("jobs").get(id);
        let steps: Vec<_> = (node.get("steps").items().iter())
            .zip(written.get("steps").items())
            .filter(|(_, written)| !is_off(written))
            .flat_map(|(step, _)| match step.get("parallel").items() {
                [] => std::slice::from_ref(step),
                group => group,
            })
            .map(|step| Step::new(workflow, step.clone()))
            .collect();
        let mut job = Self {
            id: id.to_owned(),
            containers: Container::all(workflow, &node, &steps),
            labels: labels(&node),
            on_gpu: false,
            has_environment: has_environment(&node),
            is_off: is_off(written),
            answers: RefCell::default(),
            node,
            steps,
        };
        job.on_gpu = job.holds_gpu(&workflow.root);
        job
    }

    /// Whether any step is so. Every job of a chain asks this of the others, so the answer is kept
    /// under the question's name.
    pub fn has_step(&self, question: &'static str, is_so: impl Fn(&Step) -> bool) -> bool {
        let mut answers = self.answers.borrow_mut();
        *answers
            .entry(question)
            .or_insert_with(|| self.steps.iter().any(is_so))
    }

    pub(super) fn holds_gpu(&self, workflow: &Node) -> bool {
        if self.labels.iter().any(|label| names_gpu(label)) {
            return true;
        }
        let cpu = |label: &String| has_word(label, "cpu") || is_standard_runner(label);
        if self.labels.iter().any(cpu) {
            return false;
        }
        let gpu_machine = |step: &Node| {
            let mut inputs = step.get("with").entries().iter();
            inputs.any(|(key, value)| key.ends_with("type") && names_gpu(value.text()))
        };
        let started_with_gpu = self.starters().any(|starter| {
            let steps = workflow.get("jobs").get(starter).get("steps");
            steps.items().iter().any(gpu_machine)
        });
        let named_for_it = has_word(&self.id, "gpu") && !has_word(&self.id, "build");
        started_with_gpu
            || named_for_it && names_gpu(&self.id) && self.is_self_hosted()
            || self.containers.iter().any(Container::has_gpu)
            || self.steps.iter().any(Step::asserts_gpu)
    }

    /// The jobs whose outputs name this one's runner.
    fn starters(&self) -> impl Iterator<Item = &str> {
        let outputs = pattern!(r"needs\.([\w-]+)\.outputs");
        (self.labels.iter()).filter_map(|label| Some(outputs.captures(label)?.get(1)?.as_str()))
    }

    /// Whether the runner is surely the user's own. A lone name may be one that GitHub hosts.
    pub fn is_self_hosted(&self) -> bool {
        let is_own =
            |label: &String| label.eq_ignore_ascii_case("self-hosted") || names_unhosted_gpu(label);
        self.labels.iter().any(is_own)
            || self.node.get("runs-on").items().len() > 1
            || self.has_fresh_runner()
    }

    /// Whether another job starts a machine for this one.
    pub fn has_fresh_runner(&self) -> bool {
        self.starters().next().is_some()
    }

    /// Whether its label asks a service for a machine that is discarded after the job.
    pub fn has_disposable_runner(&self) -> bool {
        let service =
            pattern!(r"(?i)^(ubicloud|cirun-|codebuild-|runs-on=|ghcr\.io/cirruslabs/)|ephemeral");
        let lasts = pattern!(r"(?i)no[nt]?.?ephemeral");
        (self.labels.iter()).any(|label| service.is_match(label) && !lasts.is_match(label))
    }

    /// Whether the runner is chosen by its group, as pods on Kubernetes often are. Those bring
    /// their own GPU and shared memory, and ignore Docker's options.
    pub fn is_in_group(&self) -> bool {
        self.node.get("runs-on").get("group").exists()
    }

    /// Whether its name says that it leaves the runner's GPU alone.
    pub fn is_named_for_cpu(&self) -> bool {
        has_word(&self.id, "cpu") && !names_gpu(&self.id)
    }

    /// Whether its steps are in another workflow.
    pub fn is_call(&self) -> bool {
        self.node.get("uses").exists()
    }

    /// Its `if`.
    pub fn condition(&self) -> &str {
        self.node.get("if").text()
    }
}

fn is_off(job_or_step: &Node) -> bool {
    let condition = job_or_step.get("if").text();
    let endings = [Status::Success, Status::Failure, Status::Cancelled];
    !(endings.into_iter()).any(|status| Scenario::after(status).allows(condition))
}

/// A job that calls a workflow cannot have one itself, so it passes one as an input.
fn has_environment(job: &Node) -> bool {
    let passes = |(input, value): &(String, Node)| {
        pattern!(r"(?i)(^|[-_])environment([-_]name)?$").is_match(input) && !value.is_blank()
    };
    !job.get("environment").is_blank() || job.get("with").entries().iter().any(passes)
}

fn labels(job: &Node) -> Vec<String> {
    let inputs = job.get("with").entries().iter();
    let passed = inputs.filter(|(key, _)| pattern!(r"^(runner|runs[-_]on)").is_match(key));
    (passed.map(|(_, value)| value).chain([job.get("runs-on")]))
        .flat_map(|node| match node.entries() {
            [] => node.items().iter().collect::<Vec<_>>(),
            entries => entries
                .iter()
                .flat_map(|(_, value)| value.items())
                .collect(),
        })
        .map(|label| without_account_names(&label.all_text()))
        .collect()
}

/// In `github.repository == 'NVIDIA/cccl' && 'big' || 'small'`, the name says nothing of a runner.
fn without_account_names(label: &str) -> String {
    let operands = pattern!(r"[^&|]+");
    let account = pattern!(r"(?i)github\.[\w.]*(repo|owner|organization|actor|login)");
    let blank = |operand: &Captures<'_>| {
        let is_test = pattern!(r"(?i)[=!]=|(contains|with)\(").is_match(&operand[0]);
        if is_test && account.is_match(&operand[0]) {
            pattern!(r"'[^']*'")
                .replace_all(&operand[0], "''")
                .into_owned()
        } else {
            operand[0].to_owned()
        }
    };
    operands.replace_all(label, blank).into_owned()
}

//! A job that calls a workflow of this repository runs wherever that one's GPU jobs do.

use super::condition::Fact;
use super::{Job, Scenario, Workflow};
use crate::workflow::yaml::{self, Node};

impl Workflow {
    pub(super) fn follow_local_calls(&mut self) {
        for index in 0..self.jobs.len() {
            if let Some(gpu) = self.called_gpu_job(&self.jobs[index]) {
                self.jobs[index].labels = gpu.labels;
                self.jobs[index].on_gpu = true;
            }
        }
    }

    /// One workflow often serves CPU and GPU callers, so it is read with this caller's inputs.
    fn called_gpu_job(&self, caller: &Job) -> Option<Job> {
        let path = self.local_path(caller.node.get("uses").text())?;
        let given = caller.node.get("with");
        // A called workflow that cannot be read is reported when it is linted itself.
        let called = Self::parse_called(&path, yaml::read_text(&path).ok()?, given).ok()?;
        let declared = called.root.get("on").get("workflow_call").get("inputs");
        let scenario = with_inputs(declared, given);
        let mut jobs = (called.jobs.into_iter()).filter(|job| scenario.allows(job.condition()));
        jobs.find_map(|mut job| {
            job.steps.retain(|step| scenario.allows(step.condition()));
            for label in &mut job.labels {
                if let Some(chosen) = scenario.text_of(label) {
                    *label = chosen;
                }
            }
            job.holds_gpu(&called.document.root).then_some(job)
        })
    }
}

fn with_inputs(declared: &Node, given: &Node) -> Scenario {
    let inputs = declared.entries().iter();
    inputs.fold(Scenario::default(), |scenario, (name, input)| {
        let value = Some(given.get(name)).filter(|value| value.exists());
        let text = value.unwrap_or(input.get("default")).text();
        let fact = match input.get("type").text() {
            _ if text.contains("${{") => Fact::Unknown,
            "boolean" => Fact::Flag(text == "true"),
            "string" => Fact::Text(text.to_owned()),
            _ => Fact::Unknown,
        };
        scenario.with(&format!("inputs.{name}"), fact)
    })
}

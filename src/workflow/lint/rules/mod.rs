//! The rules, a file each.

mod comment_permission;
mod container_no_gpus;
mod default_shm;
mod floating_image;
mod fork_code;
mod ignored_gate;
mod no_concurrency;
mod no_gpu_assertion;
mod no_path_filter;
mod no_timeout;
mod no_upload_on_failure;
mod not_linux;
mod privileged_container;
mod pull_request_target;
mod skippable_teardown;
mod uncached_weights;

use super::Severity;
use crate::workflow::model::{Job, Workflow};

pub static ALL: [Rule; 16] = [
    comment_permission::RULE,
    container_no_gpus::RULE,
    default_shm::RULE,
    floating_image::RULE,
    fork_code::RULE,
    ignored_gate::RULE,
    no_concurrency::RULE,
    no_gpu_assertion::RULE,
    no_path_filter::RULE,
    no_timeout::RULE,
    no_upload_on_failure::RULE,
    not_linux::RULE,
    privileged_container::RULE,
    pull_request_target::RULE,
    skippable_teardown::RULE,
    uncached_weights::RULE,
];

pub struct Rule {
    pub id: &'static str,
    scope: Scope,
    pub cost: &'static str,
    pub fix: &'static str,
    pub check: fn(&Workflow, &Job) -> Vec<Hit>,
}

/// The jobs that a rule looks at.
enum Scope {
    /// GPU jobs, those that call another workflow included.
    Gpu,
    /// GPU jobs whose steps are in this file.
    GpuSteps,
    /// GPU jobs, and any job that uses gpu-ci.
    GpuOrOurs,
}

impl Rule {
    pub fn applies_to(&self, job: &Job) -> bool {
        match self.scope {
            Scope::Gpu => job.on_gpu,
            Scope::GpuSteps => job.on_gpu && !job.is_call(),
            Scope::GpuOrOurs => {
                let mut steps = job.steps.iter();
                job.on_gpu
                    || steps.any(|step| step.is_ours || step.runs_ours(&["run", "gate", "comment"]))
            }
        }
    }
}

/// What a rule saw.
pub struct Hit {
    pub severity: Severity,
    pub line: usize,
    pub message: String,
}

impl Hit {
    fn error(line: usize, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            line,
            message: message.into(),
        }
    }

    fn advice(line: usize, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Advice,
            ..Self::error(line, message)
        }
    }

    /// An error where the file leaves no doubt, else advice.
    fn error_if(sure: bool, line: usize, message: impl Into<String>) -> Self {
        (if sure { Self::error } else { Self::advice })(line, message.into())
    }
}

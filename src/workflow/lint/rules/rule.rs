//! What a rule is, and what it finds.

use crate::workflow::lint::Severity;
use crate::workflow::model::{Job, Workflow};

pub struct Rule {
    pub id: &'static str,
    pub scope: Scope,
    pub cost: &'static str,
    pub fix: &'static str,
    pub check: fn(&Workflow, &Job) -> Vec<Hit>,
}

/// The jobs that a rule looks at.
pub enum Scope {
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
    pub fn error(line: usize, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            line,
            message: message.into(),
        }
    }

    pub fn advice(line: usize, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Advice,
            ..Self::error(line, message)
        }
    }

    /// An error where the file leaves no doubt, else advice.
    pub fn error_if(sure: bool, line: usize, message: impl Into<String>) -> Self {
        (if sure { Self::error } else { Self::advice })(line, message.into())
    }
}

//! The accelerator: inventory, assertion, smoke kernel, health, leases and usage.

mod record;

pub use record::*;

use crate::config::GpuRequirements;
use crate::notice::Notice;

/// The runner as asserted. Holds its lease, if any, until dropped.
pub struct Claim {
    pub runner: Runner,
    /// Variables that confine the eval to the leased GPUs.
    pub environment: Vec<(String, String)>,
}

/// For `run`: checks every layer, and leases `count` GPUs. Unfit when `runner.failure()` is some.
pub fn claim(requirements: &GpuRequirements) -> Claim {
    Claim {
        runner: examine(requirements),
        environment: Vec::new(),
    }
}

/// For `doctor`: checks every layer, and leases nothing.
pub fn examine(_requirements: &GpuRequirements) -> Runner {
    Runner::default()
}

/// The hidden `probe` command: the child process that talks to the driver.
pub fn probe_main(_arguments: &[String]) -> std::process::ExitCode {
    std::process::ExitCode::FAILURE
}

/// The GPU model as `{gpu}` spells it in a baseline path, such as `t4` or `a100`.
pub fn model_slug(name: &str) -> String {
    name.to_lowercase().replace(' ', "-")
}

/// Whether a GPU was used.
pub enum Activity {
    Used,
    /// Certainly not: the suite is unfit.
    Untouched(Notice),
    /// Probably not: a warning.
    Doubtful(Notice),
    /// There is no GPU, or no way to tell.
    Unknown,
}

/// Watches the claimed GPUs while a suite's service and eval run.
pub struct Sampler {}

impl Sampler {
    pub fn start(_runner: &Runner) -> Self {
        Self {}
    }

    pub fn finish(self) -> (Usage, Activity) {
        (Usage::default(), Activity::Unknown)
    }
}

//! The accelerator: inventory, assertion, smoke kernel, health, leases and usage.
//!
//! This process never loads a driver library. Whatever talks to the driver runs in `probe`, a
//! child under a deadline, which can hang or crash alone and takes its GPU memory with it.

mod child;
mod claim;
mod diagnosis;
mod fault;
mod frameworks;
mod health;
mod inventory;
mod layer;
mod layers;
mod lease;
mod locks;
mod memory_errors;
mod model;
mod probe;
mod record;
mod requirements;
mod space;
mod trial;
mod usage;
mod wording;

pub use model::{USUAL_SLUGS, slug as model_slug};
pub use probe::main as probe_main;
pub use record::*;
pub use trial::damage;
pub use usage::{Activity, Sampler};

pub use claim::Claim;

use crate::config::GpuRequirements;
use crate::sys;

/// For `run`: checks every layer, and leases `count` GPUs. Unfit when `runner.failure()` is some.
pub fn claim(requirements: &GpuRequirements) -> Claim {
    layers::check(requirements, requirements.count)
}

/// For `doctor`: checks every layer, and leases nothing.
pub fn examine(requirements: &GpuRequirements) -> Runner {
    layers::check(requirements, None).runner
}

/// The visible GPUs and their driver, unchecked: it creates no context, so it disturbs no job.
pub fn identify() -> Runner {
    let found = probe::Inventory::take(&[]);
    found.map_or_else(
        |_| Runner::default(),
        |found| found.runner(&sys::host::read()),
    )
}

//! The accelerator: inventory, assertion, smoke kernel, health, leases and usage.
//!
//! This process never loads a driver library. Whatever talks to the driver runs in `probe`, a
//! child under a deadline, which can hang or crash alone and takes its GPU memory with it.

mod child;
mod diagnosis;
mod driver_folder;
mod fault;
mod frameworks;
mod health;
mod host;
mod inventory;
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

pub use model::{USUAL_SLUGS, slug as model_slug};
pub use probe::main as probe_main;
pub use record::*;
pub use trial::damage;
pub use usage::{Activity, Sampler};

use std::os::fd::{AsRawFd, RawFd};

use crate::config::GpuRequirements;

/// Variables for a child process, over those that it inherits.
type Environment = Vec<(String, String)>;

/// The runner as asserted. Holds its lease, if any, until dropped.
#[derive(Default)]
pub struct Claim {
    pub runner: Runner,
    /// Variables that confine the eval to the leased GPUs, and lead it to the driver.
    pub environment: Environment,
    /// How long the lease took to get: time in which the job had no GPU.
    pub waited: std::time::Duration,
    /// Each GPU's uncorrectable errors when it was claimed.
    ecc_errors: Vec<Option<u64>>,
    locks: Vec<locks::Lock>,
}

impl Claim {
    /// The lease's open locks. It lasts as long as any process has them.
    pub fn lease(&self) -> Vec<RawFd> {
        self.locks.iter().map(AsRawFd::as_raw_fd).collect()
    }
}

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
        |found| found.runner(&host::Host::read()),
    )
}

fn gigabytes(bytes: u64) -> String {
    crate::config::Memory { bytes }.to_string()
}

fn uuids(gpus: &[Device]) -> Vec<String> {
    gpus.iter().map(|gpu| gpu.uuid.clone()).collect()
}

/// `Tesla T4`, or `4 × NVIDIA L4 and Tesla T4`.
fn describe(gpus: &[Device]) -> String {
    let mut counts = indexmap::IndexMap::<&str, usize>::new();
    for gpu in gpus {
        *counts.entry(&gpu.name).or_default() += 1;
    }
    let groups = counts.into_iter().map(|(name, count)| match count {
        1 => name.to_owned(),
        _ => format!("{count} × {name}"),
    });
    groups.collect::<Vec<_>>().join(" and ")
}

/// One GPU among several, with as much of its UUID as `nvidia-smi -L` needs to tell it apart.
fn label(gpu: &Device) -> String {
    format!("{} ({:.12})", gpu.name, gpu.uuid)
}

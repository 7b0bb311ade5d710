//! Jobs that share a host take turns at its GPUs.
//!
//! A GPU has two locks. A job first takes the `queue` lock of every GPU that it could use, in UUID
//! order, so no two jobs wait for each other. At the head of the queue it takes `lease` locks once
//! enough are free. Nobody passes it meanwhile, so small jobs cannot starve a large one.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use super::fault::Fault;
use super::health::{self, Reading};
use super::locks::{self, FOLDER_VARIABLE, Lock};
use super::probe::{self, Inventory};
use super::{Device, Environment, describe, uuids};
use crate::notice::Notice;
use crate::{cancel, log};

const POLL: Duration = Duration::from_millis(100);
const REMINDER: Duration = Duration::from_secs(60);
/// The leased UUIDs. An eval that runs gpu-ci must not wait for its own job.
const LEASED: &str = "GPU_CI_LEASED";
pub const MASK: &str = "CUDA_VISIBLE_DEVICES";
pub const BY_BUS: (&str, Option<&str>) = ("CUDA_DEVICE_ORDER", Some("PCI_BUS_ID"));

pub struct Lease {
    pub gpus: Vec<Device>,
    pub locks: Vec<Lock>,
    pub waited: Duration,
}

/// Waits for `count` of the candidates, of which there are at least that many.
pub fn acquire(candidates: &[Device], count: usize) -> Result<Lease, Notice> {
    let inherited = std::env::var(LEASED).unwrap_or_default();
    if candidates.iter().all(|gpu| inherited.contains(&gpu.uuid)) {
        return Ok(Lease {
            gpus: candidates.iter().take(count).cloned().collect(),
            locks: Vec::new(),
            waited: Duration::ZERO,
        });
    }
    let mut waiter = Waiter {
        folder: locks::folder(),
        wanted: format!("{count} of {}", describe(candidates)),
        since: Instant::now(),
        reminders: 0,
    };
    let mut in_order = uuids(candidates);
    in_order.sort();
    in_order.dedup();
    let mut queue = Vec::new();
    while let Some(uuid) = in_order.get(queue.len()) {
        match waiter.try_lock(uuid, "queue")? {
            Some(place) => queue.push(place),
            None => waiter.pause()?,
        }
    }
    let mut free = Vec::new();
    let mut next_look = Instant::now();
    loop {
        let before = free.len();
        for (at, gpu) in candidates.iter().enumerate() {
            // A lock that this job already holds is refused like any other.
            free.extend(waiter.try_lock(&gpu.uuid, "lease")?.map(|lock| (at, lock)));
        }
        if free.len() >= count && (free.len() > before || Instant::now() >= next_look) {
            next_look = Instant::now() + Duration::from_secs(5);
            let held = occupancy(candidates, count)?;
            let occupied = free.iter().filter(|(at, _)| held[*at] > 0).count();
            // A GPU that is unleased but in use is taken only if waiting can bring no better.
            if free.len() - occupied >= count || candidates.len() - occupied < count {
                free.sort_by_key(|(at, _)| (held[*at], *at));
                free.truncate(count);
                free.sort_by_key(|(at, _)| *at);
                let gpus = free.iter().map(|(at, _)| candidates[*at].clone()).collect();
                return Ok(Lease {
                    gpus,
                    locks: free.into_iter().map(|(_, lock)| lock).collect(),
                    waited: waiter.since.elapsed(),
                });
            }
        }
        waiter.pause()?;
    }
}

/// The memory that other processes hold on each candidate, where there is a choice to make.
fn occupancy(candidates: &[Device], count: usize) -> Result<Vec<u64>, Notice> {
    let mut held = vec![0; candidates.len()];
    if candidates.len() > count {
        let readings: Vec<Reading> = probe::ask("health", &uuids(candidates), &[])?;
        for ((held, gpu), reading) in held.iter_mut().zip(candidates).zip(&readings) {
            *held = health::held_bytes(gpu, reading).unwrap_or_default();
        }
    }
    Ok(held)
}

struct Waiter {
    folder: PathBuf,
    wanted: String,
    since: Instant,
    reminders: u32,
}

impl Waiter {
    fn try_lock(&self, uuid: &str, kind: &str) -> Result<Option<Lock>, Notice> {
        locks::try_lock(&self.folder, &format!("{uuid}.{kind}")).map_err(|error| {
            Notice::new(format!("{}: cannot lock a GPU: {error}", self.folder.display()))
                .cause("Jobs lease GPUs through files in this folder, which all of them must be able to write.")
                .fix(format!("Give it mode 1777, or set {FOLDER_VARIABLE} to one folder in every job on the host."))
        })
    }

    fn pause(&mut self) -> Result<(), Notice> {
        if self.since.elapsed() >= REMINDER * self.reminders {
            let (wanted, folder) = (&self.wanted, self.folder.display());
            log::progress(&match self.reminders {
                0 => format!("waiting for {wanted}: other jobs hold the leases in {folder}"),
                minutes => format!("still waiting for {wanted} after {minutes} min"),
            });
            self.reminders += 1;
        }
        thread::sleep(POLL);
        match cancel::requested() {
            true => Err(Fault::Cancelled.into()),
            false => Ok(()),
        }
    }
}

/// Confines an eval to the leased GPUs. `visible` is in PCI order unless a mask was set.
pub fn environment(leased: &[Device], visible: &[Device], masked: bool) -> Environment {
    // An index counts every GPU of the machine, hidden ones too.
    let unmasked = masked.then(|| {
        let inventory = probe::ask::<Inventory>("inventory", &[], &[BY_BUS, (MASK, None)]);
        inventory.and_then(|found| found.gpus).unwrap_or_default()
    });
    let all = unmasked.as_deref().unwrap_or(visible);
    let index = |gpu: &Device| {
        let index = all.iter().position(|other| other.uuid == gpu.uuid)?;
        gpu.uuid.starts_with("GPU-").then(|| index.to_string())
    };
    // A MIG instance has no index, and a broken hidden GPU can keep the rest from being counted.
    let names = leased.iter().map(index).collect::<Option<Vec<_>>>();
    vec![
        (BY_BUS.0.into(), BY_BUS.1.unwrap_or_default().into()),
        (
            MASK.into(),
            names.unwrap_or_else(|| uuids(leased)).join(","),
        ),
        (LEASED.into(), uuids(leased).join(",")),
    ]
}

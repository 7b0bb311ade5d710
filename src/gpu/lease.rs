//! Jobs that share a host take turns at its GPUs.
//!
//! A GPU has two locks. A job first takes the `queue` lock of every GPU that it could use, in UUID
//! order, so no two jobs wait for each other. At the head of the queue it takes `lease` locks once
//! enough are free. Nobody passes it meanwhile, so small jobs cannot starve a large one.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use super::Device;
use super::claim::Environment;
use super::fault::Fault;
use super::health::{self, Reading};
use super::locks::{self, FOLDER_VARIABLE, Lock};
use super::probe::{self, Inventory};
use super::wording::{describe, uuids};
use crate::notice::Notice;
use crate::sys::advice;
use crate::{cancel, log};

const POLL: Duration = Duration::from_millis(100);
const LOOK_AGAIN: Duration = Duration::from_secs(5);
const REMINDER: Duration = Duration::from_secs(60);
/// The leased UUIDs. An eval that runs gpu-ci must not wait for its own job.
const LEASED: &str = "GPU_CI_LEASED";
pub const MASK: &str = "CUDA_VISIBLE_DEVICES";
const ORDER: &str = "CUDA_DEVICE_ORDER";
const PCI_ORDER: &str = "PCI_BUS_ID";
pub const BY_BUS: (&str, Option<&str>) = (ORDER, Some(PCI_ORDER));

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
    let _place = waiter.reach_head_of_queue(candidates)?;
    let mut free = waiter.gather(candidates, count)?;
    free.sort_by_key(|gpu| (gpu.held_bytes, gpu.at));
    free.truncate(count);
    free.sort_by_key(|gpu| gpu.at);
    Ok(Lease {
        gpus: free.iter().map(|gpu| candidates[gpu.at].clone()).collect(),
        locks: free.into_iter().map(|gpu| gpu.lock).collect(),
        waited: waiter.since.elapsed(),
    })
}

/// A candidate that no other job has leased.
struct Free {
    at: usize,
    lock: Lock,
    /// By processes that take no lease.
    held_bytes: u64,
}

fn measure(free: &mut [Free], candidates: &[Device]) -> Result<(), Fault> {
    let uuid = |gpu: &Free| candidates[gpu.at].uuid.clone();
    let uuids: Vec<String> = free.iter().map(uuid).collect();
    let readings: Vec<Reading> = probe::ask("health", &uuids, &[])?;
    for (gpu, reading) in free.iter_mut().zip(&readings) {
        gpu.held_bytes = health::held_bytes(&candidates[gpu.at], reading).unwrap_or_default();
    }
    Ok(())
}

struct Waiter {
    folder: PathBuf,
    wanted: String,
    since: Instant,
    reminders: u32,
}

impl Waiter {
    fn reach_head_of_queue(&mut self, candidates: &[Device]) -> Result<Vec<Lock>, Notice> {
        let mut in_order = uuids(candidates);
        in_order.sort();
        let mut places = Vec::new();
        while let Some(uuid) = in_order.get(places.len()) {
            match self.try_lock(uuid, "queue")? {
                Some(place) => places.push(place),
                None => self.pause()?,
            }
        }
        Ok(places)
    }

    /// Locks candidates as they come free, until `count` are idle or no wait can make them so.
    fn gather(&mut self, candidates: &[Device], count: usize) -> Result<Vec<Free>, Notice> {
        let mut free = Vec::new();
        let mut next_look = Instant::now();
        loop {
            let before = free.len();
            for (at, gpu) in candidates.iter().enumerate() {
                // A lock that this job already holds is refused like any other.
                if let Some(lock) = self.try_lock(&gpu.uuid, "lease")? {
                    free.push(Free {
                        at,
                        lock,
                        held_bytes: 0,
                    });
                }
            }
            if free.len() >= count && (free.len() > before || Instant::now() >= next_look) {
                next_look = Instant::now() + LOOK_AGAIN;
                if candidates.len() > count {
                    measure(&mut free, candidates)?;
                }
                let occupied = free.iter().filter(|gpu| gpu.held_bytes > 0).count();
                if free.len() - occupied >= count || candidates.len() - occupied < count {
                    return Ok(free);
                }
            }
            self.pause()?;
        }
    }

    fn try_lock(&self, uuid: &str, kind: &str) -> Result<Option<Lock>, Notice> {
        locks::try_lock(&self.folder, &format!("{uuid}.{kind}")).map_err(|error| {
            Notice::new(format!("{}: cannot lock a GPU: {error}", self.folder.display()))
                .cause("Jobs lease GPUs through files in this folder, which all of them must be able to write.")
                .fix(format!("{}, or set {FOLDER_VARIABLE} to one folder in every job on the host.", advice::OPEN_TO_ALL))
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
        (ORDER.into(), PCI_ORDER.into()),
        (
            MASK.into(),
            names.unwrap_or_else(|| uuids(leased)).join(","),
        ),
        (LEASED.into(), uuids(leased).join(",")),
    ]
}

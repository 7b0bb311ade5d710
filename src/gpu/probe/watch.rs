//! `watch UUID…`: samples the GPUs until dismissed, and keeps sending a summary so far.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use nvml_wrapper::Device;
use serde::{Deserialize, Serialize};

use super::Message;
use super::channel::{send, until_dismissed};
use super::clocks::Clocks;
use super::nvml::{self, Occupancy};
use crate::sys::process::die;

const INTERVAL: Duration = Duration::from_millis(100);
const SAMPLES_A_MESSAGE: u32 = 10;
/// How long a dismissed watcher may take over its last sample.
const LAST_WORDS: Duration = Duration::from_secs(5);

/// What has happened since the first sample, over all the GPUs.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    pub watched: Duration,
    pub longest_gap: Duration,
    /// Whether the last sample was taken after the eval ended.
    pub is_final: bool,
    /// Whether any query for memory, processes or utilisation went unanswered.
    pub has_blind_spots: bool,
    /// The most memory in use beyond that of the first sample.
    pub peak_bytes: Option<u64>,
    /// From 0 to 1.
    pub mean_utilisation: Option<f64>,
    /// Whether a kernel ran, the first second aside: NVML's figure still covers the smoke test then.
    pub was_busy: bool,
    /// What the first sample found in use, and whether it listed a process.
    pub resident_bytes: u64,
    pub has_residents: bool,
    pub has_newcomers: bool,
    /// Whether the driver's own record of processes grew, where every GPU keeps one.
    pub accounts_grew: Option<bool>,
    pub clocks: Clocks,
}

struct Sample {
    at: Instant,
    gpus: Vec<Occupancy>,
    utilisation: Option<f64>,
}

impl Sample {
    fn take(devices: &[Device]) -> Self {
        let percent = |device: &Device| Some(f64::from(device.utilization_rates().ok()?.gpu));
        let total: Option<f64> = devices.iter().map(percent).sum();
        Self {
            utilisation: total.map(|total| total / 100.0 / devices.len() as f64),
            gpus: devices.iter().map(nvml::occupancy).collect(),
            at: Instant::now(),
        }
    }

    fn used_bytes(&self) -> Option<u64> {
        self.gpus.iter().map(|gpu| gpu.used_bytes).sum()
    }

    fn processes(&self) -> impl Iterator<Item = (usize, u32)> {
        (self.gpus.iter().enumerate())
            .flat_map(|(index, gpu)| gpu.pids.iter().flatten().map(move |pid| (index, *pid)))
    }
}

impl Summary {
    fn add(&mut self, sample: &Sample, first: &Sample) {
        let watched = sample.at - first.at;
        let gap = watched - self.watched;
        self.watched = watched;
        self.longest_gap = self.longest_gap.max(gap);

        let used = sample.used_bytes().zip(first.used_bytes());
        let growth = used.map(|(now, before)| now.saturating_sub(before));
        self.peak_bytes = self.peak_bytes.max(growth);
        let is_new = |process| first.processes().all(|resident| resident != process);
        self.has_newcomers |= sample.processes().any(is_new);

        if let Some(now) = sample.utilisation.filter(|_| !watched.is_zero()) {
            let mean = self.mean_utilisation.get_or_insert(now);
            *mean += (now - *mean) * gap.div_duration_f64(watched);
            self.was_busy |= now > 0.0 && watched > Duration::from_secs(1);
        }
        self.has_blind_spots |= used.is_none()
            || sample.utilisation.is_none()
            || sample.gpus.iter().any(|gpu| gpu.pids.is_none());
    }
}

/// In accounting mode the driver lists every process that has had a context, however briefly.
/// The smoke test had one, so an empty list is one that does not show this job's processes.
fn accounts(devices: &[Device]) -> Option<Vec<Vec<u32>>> {
    let of = |device: &Device| {
        device.is_accounting_enabled().ok().filter(|on| *on)?;
        let mut pids = device.accounting_pids().ok()?;
        pids.sort_unstable();
        (!pids.is_empty()).then_some(pids)
    };
    devices.iter().map(of).collect()
}

pub fn watch(uuids: &[String]) {
    let (dismiss, dismissal) = mpsc::channel();
    thread::spawn(move || {
        until_dismissed();
        let _ = dismiss.send(());
        thread::sleep(LAST_WORDS);
        die();
    });
    let Ok(session) = nvml::open() else { return };
    let find = |uuid: &String| session.device_by_uuid(uuid.as_str()).ok();
    let Some(devices) = uuids.iter().map(find).collect::<Option<Vec<_>>>() else {
        return;
    };

    let accounts_before = accounts(&devices);
    let first = Sample::take(&devices);
    let mut summary = Summary {
        resident_bytes: first.used_bytes().unwrap_or_default(),
        has_residents: first.processes().next().is_some(),
        ..Summary::default()
    };
    summary.add(&first, &first);
    for count in 0.. {
        devices
            .iter()
            .for_each(|device| summary.clocks.sample(device));
        if count % SAMPLES_A_MESSAGE == 0 {
            send(&Message::Answer(&summary));
        }
        let dismissed = dismissal.recv_timeout(INTERVAL).is_ok();
        summary.add(&Sample::take(&devices), &first);
        if dismissed {
            break;
        }
    }
    let both = accounts_before.zip(accounts(&devices));
    summary.accounts_grew = both.map(|(before, after)| before != after);
    summary.is_final = true;
    send(&Message::Answer(&summary));
}

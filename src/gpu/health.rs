//! What NVML's readings mean for a job that is about to start.

use super::diagnosis::diagnose_nvml;
use super::fault::NvmlFault;
use super::probe::Health;
use super::wording::{gigabytes, label};
use super::{Device, Status, memory_errors};
use crate::notice::Notice;

pub type Reading = Result<Health, NvmlFault>;

/// The memory that other processes hold, if that is more than a desktop or an idle driver takes.
pub fn held_bytes(gpu: &Device, reading: &Reading) -> Option<u64> {
    let used = reading.as_ref().ok()?.occupancy.used_bytes?;
    (used > gpu.memory_bytes / 20).then_some(used)
}

/// Who holds a GPU's memory, when someone does.
pub fn holders(gpu: &Device, reading: &Reading) -> Option<String> {
    let (held, total) = (
        gigabytes(held_bytes(gpu, reading)?),
        gigabytes(gpu.memory_bytes),
    );
    let pids = reading.as_ref().ok()?.occupancy.pids.iter().flatten();
    let pids: Vec<String> = pids.take(8).map(u32::to_string).collect();
    let who = match pids.as_slice() {
        [] => String::new(),
        pids => format!(" (host PID {})", pids.join(", ")),
    };
    Some(format!("other processes hold {held} of its {total}{who}"))
}

/// Every finding, or one line that says what was found well.
pub fn assess(gpus: &[Device], readings: &[Reading]) -> Vec<(Status, Notice)> {
    let mut findings = Vec::new();
    for (gpu, reading) in gpus.iter().zip(readings) {
        for finding in concerns(gpu, reading) {
            if !findings.contains(&finding) {
                findings.push(finding);
            }
        }
    }
    if findings.is_empty() {
        findings.push(all_well(readings));
    }
    findings
}

fn concerns(gpu: &Device, reading: &Reading) -> Vec<(Status, Notice)> {
    let name = label(gpu);
    let health = match reading {
        Ok(health) => health,
        Err(lost @ NvmlFault::GpuLost) => {
            return vec![(Status::Failed, diagnose_nvml(*lost, &name))];
        }
        Err(fault) => {
            let notice = diagnose_nvml(*fault, "health and usage cannot be read");
            // Jetson and some containers have no NVML, and nothing is wrong with them.
            let status = if notice.fix.is_some() {
                Status::Warning
            } else {
                Status::Skipped
            };
            return vec![(status, notice)];
        }
    };
    let mut findings = Vec::from_iter(memory_errors::assess(gpu, health));
    if let Some(holders) = holders(gpu, reading) {
        let notice = Notice::new(format!("{name}: {holders}"))
            .cause("Another job, or what an earlier one left running. The eval may run out of memory, or be slow.")
            .fix("Stop what `nvidia-smi` shows. If jobs share this host, set `gpu.count` in each.");
        findings.push((Status::Warning, notice));
    }
    let near_limit =
        (health.celsius.zip(health.slowdown_celsius)).is_some_and(|(now, limit)| now + 5 >= limit);
    if health.throttled || near_limit {
        let state = if health.throttled {
            "is throttled"
        } else {
            "is close to throttling"
        };
        let heat = (health.celsius).map_or(String::new(), |celsius| format!(" at {celsius} °C"));
        let notice = Notice::new(format!("{name} {state}{heat}"))
            .cause("It is too hot or short of power, so timings will be slow; scores are not affected.")
            .fix("Check the runner's cooling and power supply; `nvidia-smi -q -d PERFORMANCE` gives the reason.");
        findings.push((Status::Warning, notice));
    }
    findings
}

/// Claims only what every GPU answered.
fn all_well(readings: &[Reading]) -> (Status, Notice) {
    let all = || readings.iter().flatten();
    let mut facts = Vec::new();
    if all().all(|health| health.occupancy.used_bytes.is_some()) {
        facts.push("memory free".to_owned());
    }
    if all().all(|health| health.uncorrected_errors.is_some()) {
        facts.push("no uncorrectable ECC errors".to_owned());
    }
    let hottest = all().filter_map(|health| health.celsius).max();
    facts.extend(hottest.map(|celsius| format!("{celsius} °C")));
    match facts.is_empty() {
        true => (
            Status::Skipped,
            Notice::new("NVML has no readings for this GPU"),
        ),
        false => (Status::Ok, Notice::new(facts.join(", "))),
    }
}

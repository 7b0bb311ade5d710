//! What NVML tells of the GPUs. Any one query may be unsupported, which is no fault.

use nvml_wrapper::bitmasks::device::ThrottleReasons;
use nvml_wrapper::enum_wrappers::device::{
    EccCounter, MemoryError, TemperatureSensor, TemperatureThreshold,
};
use nvml_wrapper::enums::device::UsedGpuMemory;
use nvml_wrapper::error::NvmlError;
use nvml_wrapper::{Device, Nvml};
use serde::{Deserialize, Serialize};

use super::announce;
use crate::gpu::fault::NvmlFault;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct System {
    pub driver: String,
    /// Every GPU, whatever `CUDA_VISIBLE_DEVICES` says.
    pub gpu_count: u32,
    pub has_lost_gpu: bool,
}

/// Who is on a GPU.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Occupancy {
    pub used_bytes: Option<u64>,
    /// The host's PIDs, even in a container, where the list may also be empty.
    pub pids: Option<Vec<u32>>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Health {
    pub occupancy: Occupancy,
    /// Since the driver was loaded or the GPU was reset.
    pub uncorrected_errors: Option<u64>,
    pub celsius: Option<u32>,
    pub slowdown_celsius: Option<u32>,
    pub throttled: bool,
}

impl From<NvmlError> for NvmlFault {
    fn from(error: NvmlError) -> Self {
        match error {
            NvmlError::LibloadingError(_)
            | NvmlError::FailedToLoadSymbol(_)
            | NvmlError::LibraryNotFound => Self::Absent,
            NvmlError::DriverNotLoaded => Self::NoDriver,
            NvmlError::GpuLost => Self::GpuLost,
            NvmlError::OperatingSystem | NvmlError::NoPermission => Self::Blocked,
            NvmlError::LibRmVersionMismatch => Self::Mismatch,
            NvmlError::Unknown => Self::Unknown,
            other => Self::Other(other.into()),
        }
    }
}

pub fn open() -> Result<Nvml, NvmlFault> {
    announce("nvmlInit");
    Ok(Nvml::init()?)
}

pub fn system(nvml: &Nvml) -> Result<System, NvmlFault> {
    announce("NVML's list of GPUs");
    let gpu_count = nvml.device_count()?;
    let is_lost = |index| matches!(nvml.device_by_index(index), Err(NvmlError::GpuLost));
    Ok(System {
        driver: nvml.sys_driver_version()?,
        gpu_count,
        has_lost_gpu: (0..gpu_count).any(is_lost),
    })
}

pub fn total_memory(nvml: &Nvml, uuid: &str) -> Option<u64> {
    announce("nvmlDeviceGetMemoryInfo");
    Some(nvml.device_by_uuid(uuid).ok()?.memory_info().ok()?.total)
}

pub fn health(uuids: &[String]) -> Vec<Result<Health, NvmlFault>> {
    let session = open();
    let of = |uuid: &String| {
        announce("NVML's health queries");
        let nvml = session.as_ref().map_err(|fault| *fault)?;
        health_of(&nvml.device_by_uuid(uuid.as_str())?)
    };
    uuids.iter().map(of).collect()
}

fn health_of(device: &Device) -> Result<Health, NvmlFault> {
    // An idle GPU, or one at its power cap, also lowers its clocks, and is well.
    let distress = ThrottleReasons::HW_SLOWDOWN
        | ThrottleReasons::HW_THERMAL_SLOWDOWN
        | ThrottleReasons::SW_THERMAL_SLOWDOWN
        | ThrottleReasons::HW_POWER_BRAKE_SLOWDOWN;
    let celsius = match device.temperature(TemperatureSensor::Gpu) {
        Err(NvmlError::GpuLost) => return Err(NvmlFault::GpuLost),
        reading => reading.ok(),
    };
    let errors = device.total_ecc_errors(MemoryError::Uncorrected, EccCounter::Volatile);
    let slowdown = device.temperature_threshold(TemperatureThreshold::Slowdown);
    let reasons = device.current_throttle_reasons();
    Ok(Health {
        occupancy: occupancy(device),
        uncorrected_errors: errors.ok(),
        celsius,
        slowdown_celsius: slowdown.ok().filter(|limit| *limit > 0),
        throttled: reasons.is_ok_and(|reasons| reasons.intersects(distress)),
    })
}

pub fn occupancy(device: &Device) -> Occupancy {
    let processes = device.running_compute_processes().ok();
    // A GPU that shares the system's memory has no figure of its own, but its processes have.
    let of_processes = || {
        let each = (processes.as_ref()?.iter()).map(|process| match process.used_gpu_memory {
            UsedGpuMemory::Used(bytes) => Some(bytes),
            UsedGpuMemory::Unavailable => None,
        });
        each.sum()
    };
    let used = device.memory_info().ok().map(|memory| memory.used);
    Occupancy {
        used_bytes: used.or_else(of_processes),
        pids: processes.map(|all| all.iter().map(|process| process.pid).collect()),
    }
}

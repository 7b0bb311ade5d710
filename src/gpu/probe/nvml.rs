//! What NVML tells of the GPUs. Any one query may be unsupported, which is no fault.

use nvml_wrapper::bitmasks::device::ThrottleReasons;
use nvml_wrapper::enum_wrappers::device::{
    EccCounter, MemoryError, TemperatureSensor, TemperatureThreshold,
};
use nvml_wrapper::enums::device::{SampleValue, UsedGpuMemory};
use nvml_wrapper::error::NvmlError;
use nvml_wrapper::structs::device::FieldId;
use nvml_wrapper::sys_exports::field_id::{
    NVML_FI_DEV_GET_GPU_RECOVERY_ACTION, NVML_FI_DEV_REMAPPED_FAILURE, NVML_FI_DEV_RETIRED_PENDING,
};
use nvml_wrapper::{Device, Nvml};
use serde::{Deserialize, Serialize};

use super::channel::announce;
use crate::gpu::fault::NvmlFault;
use crate::sys::driver;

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
    /// Whether bad memory could not be set aside, from the A100 on.
    pub remap_failed: bool,
    /// Whether bad pages wait for a reset, on earlier GPUs.
    pub retirement_pending: Option<bool>,
    /// An `nvmlDeviceGpuRecoveryAction_t`, which newer drivers give.
    pub recovery_action: Option<u64>,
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
    Ok(Nvml::builder().lib_path(driver::nvml().as_ref()).init()?)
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
        remap_failed: field(device, NVML_FI_DEV_REMAPPED_FAILURE).is_some_and(|flag| flag > 0),
        retirement_pending: field(device, NVML_FI_DEV_RETIRED_PENDING).map(|flag| flag > 0),
        recovery_action: field(device, NVML_FI_DEV_GET_GPU_RECOVERY_ACTION),
        celsius,
        slowdown_celsius: slowdown.ok().filter(|limit| *limit > 0),
        throttled: reasons.is_ok_and(|reasons| reasons.intersects(distress)),
    })
}

/// One at a time: a driver that does not know one field must still answer for the others.
fn field(device: &Device, id: u32) -> Option<u64> {
    let sample = device.field_values_for(&[FieldId(id)]).ok()?.pop()?.ok()?;
    match sample.value.ok()? {
        SampleValue::U32(value) => Some(value.into()),
        SampleValue::U64(value) => Some(value),
        SampleValue::I64(value) => value.try_into().ok(),
        _ => None,
    }
}

/// On a GH200 or GB200 the system manages the GPU's memory, and keeps its own pages there.
fn memory_holds_system_pages(device: &Device) -> bool {
    let is_superchip = |name: String| {
        ["GH200", "GB200", "GB300"]
            .iter()
            .any(|chip| name.contains(chip))
    };
    device.numa_node_id().is_ok() || device.name().is_ok_and(is_superchip)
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
    let used = match memory_holds_system_pages(device) {
        true => None,
        false => device.memory_info().ok().map(|memory| memory.used),
    };
    Occupancy {
        used_bytes: used.or_else(of_processes),
        pids: processes.map(|all| all.iter().map(|process| process.pid).collect()),
    }
}

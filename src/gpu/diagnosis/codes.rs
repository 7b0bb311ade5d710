//! The usual cause of each of CUDA's and NVML's errors, and its fix.

use crate::gpu::fault::NvmlFault;
use crate::gpu::layer::Layer;
use crate::gpu::layer::Layer::{Devices, Kernel, Library};
use crate::sys::advice;

pub const RESET: &str = advice::RESET_GPU;
const UPGRADE: &str = "Upgrade the host's NVIDIA driver.";

const MISMATCH: Blame = (Library, advice::MISMATCH_CAUSE, advice::MISMATCH_FIX);
pub const NO_MODULE: Blame = (Kernel, advice::NO_DRIVER_CAUSE, advice::NO_DRIVER_FIX);
pub const LOST: Blame = (
    Devices,
    "A GPU has fallen off the bus, usually from a power, heat or hardware fault.",
    advice::LOST_FIX,
);

pub fn by_nvml(fault: NvmlFault) -> Option<Blame> {
    Some(match fault {
        NvmlFault::NoDriver => NO_MODULE,
        NvmlFault::GpuLost => LOST,
        NvmlFault::Mismatch => MISMATCH,
        NvmlFault::Blocked => (Kernel, advice::BLOCKED_CAUSE, advice::BLOCKED_FIX),
        NvmlFault::Unknown => (Kernel, advice::CUT_OFF_CAUSE, advice::CUT_OFF_FIX),
        NvmlFault::Absent | NvmlFault::Other(_) => return None,
    })
}

/// The codes are `CUresult`'s, in `cuda.h`.
pub fn by_code(code: u32) -> Blame {
    match code {
        2 => (
            Devices,
            "The GPU is out of memory before the eval has started: another process holds it.",
            "Stop the process that `nvidia-smi` shows. If jobs share this host, set `gpu.count` in each, so that they take turns.",
        ),
        34 => (Library, advice::STUB_CAUSE, advice::STUB_FIX),
        35 | 36 => (Library, "The driver is too old for this CUDA.", UPGRADE),
        46 => (
            Devices,
            "The GPU is in exclusive mode and another process has it, or it is in prohibited mode.",
            advice::EXCLUSIVE_FIX,
        ),
        100 => (Devices, advice::NO_DEVICE_CAUSE, advice::NO_DEVICE_FIX),
        101 => (
            Devices,
            "The driver counts a GPU that it cannot open.",
            "Compare `nvidia-smi -L` with the GPUs that the job was given, and reboot if one is missing.",
        ),
        214 => (
            Devices,
            "The GPU's memory has an uncorrectable ECC error.",
            RESET,
        ),
        218 => (
            Library,
            "The driver's compiler rejects the smoke kernel's PTX: its cache or its libraries are damaged, or the GPU is older than Maxwell.",
            advice::BAD_PTX_FIX,
        ),
        221 | 223 => (
            Library,
            "The driver's PTX compiler is missing or turned off.",
            advice::NO_JIT_FIX,
        ),
        222 => (
            Library,
            "The driver is too old to read the smoke kernel's PTX, which needs 440 or newer.",
            UPGRADE,
        ),
        802 => (Kernel, advice::NOT_READY_CAUSE, advice::NOT_READY_FIX),
        803 => MISMATCH,
        804 => (
            Library,
            "The cuda-compat library is newer than the host's driver, and this GPU has no forward compatibility.",
            "Remove the cuda-compat package from the image, or upgrade the host's driver.",
        ),
        805..=810 => (
            Devices,
            "The MPS server cannot be reached, or has no room for another client.",
            "Restart nvidia-cuda-mps-control, or unset CUDA_MPS_PIPE_DIRECTORY.",
        ),
        999 => (Kernel, advice::UNKNOWN_CAUSE, advice::UNKNOWN_FIX),
        _ => (
            Devices,
            "The driver or the GPU is in a bad state.",
            advice::BAD_STATE_FIX,
        ),
    }
}

/// A layer, a cause and a fix.
pub type Blame = (Layer, &'static str, &'static str);

//! The usual cause of each of CUDA's and NVML's errors, and its fix.

use crate::gpu::fault::NvmlFault;
use crate::gpu::layer::Layer;
use crate::gpu::layer::Layer::{Devices, Kernel, Library};

pub const RESET: &str =
    "Reset the GPU (`sudo nvidia-smi --gpu-reset`) or reboot, and replace it if this comes back.";
const UPGRADE: &str = "Upgrade the host's NVIDIA driver.";

const MISMATCH: Blame = (
    Library,
    "The driver library and the kernel module are different versions: the driver was upgraded without a reboot, or a stale cuda-compat library comes first.",
    "Reboot the runner. In a container, remove the cuda-compat package or take it off LD_LIBRARY_PATH.",
);
pub const NO_MODULE: Blame = (
    Kernel,
    "The NVIDIA kernel module is not loaded: the driver is not installed, was not rebuilt after a kernel upgrade, or is refused by Secure Boot.",
    "Run `sudo modprobe nvidia`; if that fails, install the driver again and reboot.",
);
pub const LOST: Blame = (
    Devices,
    "A GPU has fallen off the bus, usually from a power, heat or hardware fault.",
    "Reboot the runner, and look for Xid 79 in `dmesg`. Replace the GPU if this comes back.",
);

pub fn by_nvml(fault: NvmlFault) -> Option<Blame> {
    Some(match fault {
        NvmlFault::NoDriver => NO_MODULE,
        NvmlFault::GpuLost => LOST,
        NvmlFault::Mismatch => MISMATCH,
        NvmlFault::Blocked => (
            Kernel,
            "The job's cgroup or user is denied the GPU's device nodes.",
            "Give the container its GPU with `--gpus all`, not by mounting /dev; under systemd or Slurm, allow or request the devices.",
        ),
        NvmlFault::Unknown => (
            Kernel,
            "A running container loses its GPUs when systemd reloads on the host.",
            "Create the container again. Outside a container, reboot.",
        ),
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
        34 => (
            Library,
            "This libcuda is the toolkit's stub, which is for linking only.",
            "Take the `stubs` folder off LD_LIBRARY_PATH and out of /etc/ld.so.conf.d.",
        ),
        35 | 36 => (Library, "The driver is too old for this CUDA.", UPGRADE),
        46 => (
            Devices,
            "The GPU is in exclusive mode and another process has it, or it is in prohibited mode.",
            "Stop that process, or run `sudo nvidia-smi --compute-mode=DEFAULT`. Jobs that set `gpu.count` take turns.",
        ),
        100 => (
            Devices,
            "The driver works but offers no GPU: none was passed in, or MIG is on with no instance.",
            "Check `nvidia-smi -L`. Start a container with `--gpus all`, and check NVIDIA_VISIBLE_DEVICES.",
        ),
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
            "Delete ~/.nv/ComputeCache, and install the driver again.",
        ),
        221 | 223 => (
            Library,
            "The driver's PTX compiler is missing or turned off.",
            "Install or mount libnvidia-ptxjitcompiler.so.1, and unset CUDA_DISABLE_PTX_JIT.",
        ),
        222 => (
            Library,
            "The driver is too old to read the smoke kernel's PTX, which needs 440 or newer.",
            UPGRADE,
        ),
        802 => (
            Kernel,
            "The system is not ready: GPUs joined by NVSwitch need Fabric Manager.",
            "Run `sudo systemctl start nvidia-fabricmanager`; its version must be the driver's.",
        ),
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
        999 => (
            Kernel,
            "The nvidia_uvm module is missing or stuck, as after a suspend.",
            "Run `sudo rmmod nvidia_uvm; sudo modprobe nvidia_uvm`, or reboot.",
        ),
        _ => (
            Devices,
            "The driver or the GPU is in a bad state.",
            "Look for Xid errors in `dmesg`, and reboot the runner.",
        ),
    }
}

/// A layer, a cause and a fix.
pub type Blame = (Layer, &'static str, &'static str);

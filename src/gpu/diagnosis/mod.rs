//! From what the driver said to the layer at fault, the likely cause and the fix.

mod codes;

use self::codes::{LOST, NO_MODULE, RESET, by_code, by_nvml};
use super::fault::{Fault, NvmlFault};
use super::layer::Layer;
use super::layer::Layer::{Devices, Kernel, Library};
use crate::notice::Notice;
use crate::sys::advice;
use crate::sys::machine::{Host, WSL_NODE};
use codes::Blame;

const NOT_PASSED_IN: Blame = (
    Kernel,
    "This is a container, and it was given no GPU.",
    "On a GPU runner, start it with `--gpus all` (`options: --gpus all` under the job's `container:`; on Kubernetes, request nvidia.com/gpu). A job that needs no GPU takes --no-require-gpu.",
);

/// Explains a fault; `nvml` is what NVML said at the same time, if it failed too.
pub fn diagnose(fault: &Fault, nvml: Option<NvmlFault>, host: &Host) -> (Layer, Notice) {
    let mut seen = fault.to_string();
    let (layer, cause, fix) = match fault {
        Fault::Cancelled => return (Kernel, Notice::new(seen)),
        Fault::NoLibrary(_) => below_the_library(host).unwrap_or_else(|| no_library(host)),
        Fault::Cuda { code, .. } => {
            seen.extend(nvml.map(|nvml| format!("; {nvml}")));
            // With the module loaded, only NVML's stub says that it is not.
            let is_stub = nvml == Some(NvmlFault::NoDriver) && host.module.is_some();
            let nvml = if is_stub {
                Some(NvmlFault::Absent)
            } else {
                nvml
            };
            let has_nodes = nvml == Some(NvmlFault::Absent) && host.node.is_some();
            match (code, &host.mask) {
                (100 | 101, Some(mask)) if nvml.is_none() || has_nodes => {
                    seen.push_str(&format!("; CUDA_VISIBLE_DEVICES is \"{mask}\""));
                    masked(mask)
                }
                (100 | 304 | 999, _) => unreachable_gpu(*code, nvml, host),
                _ => by_code(*code),
            }
        }
        Fault::MissingSymbol(_) => (
            Library,
            advice::FOREIGN_LIBRARY_CAUSE,
            advice::FOREIGN_LIBRARY_FIX,
        ),
        Fault::Wrong(wrong) if wrong.launches_agree => (
            Devices,
            "The GPU computes wrong values, the same ones each time: faulty hardware or a damaged driver. No score from it can be trusted.",
            RESET,
        ),
        Fault::Wrong(_) => (
            Devices,
            "The two runs differ from each other: failing memory, overheating or overclocking. No score from this GPU can be trusted.",
            RESET,
        ),
        Fault::Vanished => LOST,
        Fault::Hung { .. } => (
            Kernel,
            "The driver or a GPU is stuck; `nvidia-smi` probably hangs too.",
            advice::HUNG_FIX,
        ),
        Fault::Died { .. } => (
            Library,
            "The driver's libraries are damaged or of mixed versions, or the machine is out of memory.",
            advice::DAMAGED_FIX,
        ),
        Fault::Unstartable(_) => (Kernel, advice::UNSTARTABLE_CAUSE, advice::UNSTARTABLE_FIX),
    };
    (layer, Notice::new(seen).cause(cause).fix(fix))
}

impl From<Fault> for Notice {
    /// For a fault on a driver that has already listed its GPUs.
    fn from(fault: Fault) -> Self {
        diagnose(&fault, None, &Host::default()).1
    }
}

/// Explains a fault of NVML's on a GPU that CUDA can use.
pub fn diagnose_nvml(fault: NvmlFault, subject: &str) -> Notice {
    let notice = Notice::new(format!("{subject}: {fault}"));
    if fault == NvmlFault::NoDriver {
        return notice
            .cause(advice::NVML_STUB_CAUSE)
            .fix(advice::NVML_STUB_FIX);
    }
    match by_nvml(fault) {
        Some((_, cause, fix)) => notice.cause(cause).fix(fix),
        None => notice,
    }
}

/// What is wrong beneath the driver library, as far as the machine's files show it.
fn below_the_library(host: &Host) -> Option<Blame> {
    Some(match host.node {
        Some(_) if host.node_is_forbidden => (
            Kernel,
            "This user may not open the GPU's device nodes.",
            "Add the runner's user to the group that owns /dev/nvidia* (often `video`), and restart the runner.",
        ),
        Some(_) => return None,
        None if host.in_container => NOT_PASSED_IN,
        None if host.module.is_some() => (
            Kernel,
            "The kernel module is loaded, but /dev/nvidia* does not exist.",
            "Run `sudo nvidia-smi` once to create the device nodes, and enable nvidia-persistenced.",
        ),
        None if host.has_card && host.has_nouveau => (
            Kernel,
            "The nouveau driver has the GPU, and it cannot run CUDA.",
            "Install NVIDIA's driver, blacklist nouveau and reboot.",
        ),
        None if host.has_card => NO_MODULE,
        None => (
            Kernel,
            "This machine has no NVIDIA GPU.",
            "Point `runs-on` at a GPU runner. A job that needs no GPU takes --no-require-gpu.",
        ),
    })
}

fn no_library(host: &Host) -> Blame {
    if host.node == Some(WSL_NODE) {
        let cause = "Under WSL the library comes from the Windows driver, in /usr/lib/wsl/lib.";
        let fix = "Install NVIDIA's driver on Windows, and none inside WSL.";
        (Library, cause, fix)
    } else if host.in_container {
        let cause = "The container has the GPU's device nodes but not the driver's libraries.";
        let fix = "Start it with `--gpus all`, and put `compute` in NVIDIA_DRIVER_CAPABILITIES.";
        (Library, cause, fix)
    } else {
        let cause = "The kernel module is installed without the driver's compute libraries.";
        let fix = "Install the package that holds libcuda.so.1 (libnvidia-compute on Ubuntu), and run `sudo ldconfig`.";
        (Library, cause, fix)
    }
}

fn masked(mask: &str) -> Blame {
    let cause = match mask.trim() {
        "" => {
            "An empty CUDA_VISIBLE_DEVICES hides every GPU; a workflow expression with no value leaves it so."
        }
        _ => {
            "CUDA_VISIBLE_DEVICES names no GPU of this machine, or one twice. A container numbers its own GPUs from 0."
        }
    };
    let fix = "Unset CUDA_VISIBLE_DEVICES, or set it to GPUs that `nvidia-smi -L` lists.";
    (Devices, cause, fix)
}

/// CUDA gives the same few codes whenever it cannot reach a GPU; NVML and the files tell why.
fn unreachable_gpu(code: u32, nvml: Option<NvmlFault>, host: &Host) -> Blame {
    match nvml {
        None => None,
        Some(fault @ (NvmlFault::Absent | NvmlFault::NoDriver | NvmlFault::Other(_))) => {
            below_the_library(host).or_else(|| by_nvml(fault))
        }
        Some(_) if host.node_is_forbidden => below_the_library(host),
        Some(fault) => by_nvml(fault),
    }
    .unwrap_or_else(|| by_code(code))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nvmls_stub_does_not_get_a_loaded_module_blamed() {
        let host = Host {
            module: Some("550.54".into()),
            node: Some("/dev/nvidiactl"),
            mask: Some(String::new()),
            ..Host::default()
        };
        let fault = Fault::Cuda {
            call: "cuInit".into(),
            code: 100,
            name: None,
            jit_log: None,
        };
        let (_, notice) = diagnose(&fault, Some(NvmlFault::NoDriver), &host);
        assert!(
            notice.to_string().contains("An empty CUDA_VISIBLE_DEVICES"),
            "{notice}"
        );
    }

    #[test]
    fn a_missing_library_is_blamed_on_the_lowest_broken_layer() {
        let node = Some("/dev/nvidiactl");
        let host = Host::default;
        #[rustfmt::skip]
        let cases = [
            (host(), Kernel, "no NVIDIA GPU"),
            (Host { in_container: true, has_card: true, ..host() }, Kernel, "--gpus all"),
            (Host { has_card: true, ..host() }, Kernel, "modprobe nvidia"),
            (Host { has_card: true, has_nouveau: true, ..host() }, Kernel, "nouveau"),
            (Host { module: Some("550.54".into()), ..host() }, Kernel, "create the device nodes"),
            (Host { node, node_is_forbidden: true, ..host() }, Kernel, "group"),
            (Host { node, ..host() }, Library, "ldconfig"),
            (Host { node, in_container: true, ..host() }, Library, "NVIDIA_DRIVER_CAPABILITIES"),
            (Host { node: Some(WSL_NODE), ..host() }, Library, "Windows"),
        ];
        for (host, expected, advice) in cases {
            let (layer, notice) = diagnose(&Fault::NoLibrary(String::new()), None, &host);
            assert_eq!(layer, expected, "{host:?}");
            assert!(notice.to_string().contains(advice), "{host:?}: {notice}");
        }
    }
}

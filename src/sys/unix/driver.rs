//! NVIDIA's libraries, found as a framework would find them.
#![allow(unsafe_code)]

use std::env;
use std::ffi::{CStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use cudarc::driver::sys;
use libloading::Library;

pub const CUDA: &str = "libcuda.so.1";
/// The `CUDA_VISIBLE_DEVICES` that hides every GPU.
pub const NO_DEVICES: &str = "";

const NVML: &str = "libnvidia-ml.so.1";
const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";
// GKE mounts the driver in folders that only NVIDIA's own images put on the search paths.
const LIBRARIES: &str = "/usr/local/nvidia/lib64";
const PROGRAMS: &str = "/usr/local/nvidia/bin";

static ADOPTED: AtomicBool = AtomicBool::new(false);

/// Or the loader's reason.
pub fn load_cuda() -> Result<&'static Library, String> {
    // SAFETY: this runs the driver's own initialisers, and `dlerror` gives a C string or null.
    // The first load is by the name that frameworks use, and tells why it fails.
    unsafe {
        if libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_LAZY).is_null() {
            let reason = libc::dlerror().as_ref().map(|text| CStr::from_ptr(text));
            return Err(reason.unwrap_or_default().to_string_lossy().into_owned());
        }
        match sys::is_culib_present() {
            true => Ok(sys::culib()),
            false => Err("cudarc does not find it".into()),
        }
    }
}

/// The file that the loader chose.
pub fn loaded_cuda() -> Option<String> {
    let maps = std::fs::read_to_string("/proc/self/maps").ok()?;
    let line = maps.lines().find(|line| line.contains("/libcuda.so"))?;
    Some(line[line.find('/')?..].to_owned())
}

/// What to load NVML by.
pub fn nvml() -> PathBuf {
    NVML.into()
}

/// For when the loader finds no driver by itself. Whether [`environment`] now leads to one.
pub fn search_further() -> bool {
    let found = Path::new(LIBRARIES).join(CUDA).exists();
    ADOPTED.store(found, Ordering::Relaxed);
    found
}

/// The search paths for every child, with the driver's folder last; none unless it is needed.
pub fn environment() -> Vec<(String, String)> {
    if !ADOPTED.load(Ordering::Relaxed) {
        return Vec::new();
    }
    let extended = |(name, folder): (&str, &str)| match env::var(name) {
        Ok(path) if !path.is_empty() => (name.to_owned(), format!("{path}:{folder}")),
        _ => (name.to_owned(), folder.to_owned()),
    };
    let mut paths = vec![(LIBRARY_PATH, LIBRARIES)];
    // With no PATH the shell has a default, which one of ours would replace.
    paths.extend(env::var_os("PATH").map(|_| ("PATH", PROGRAMS)));
    paths.into_iter().map(extended).collect()
}

/// Frameworks load the first `libcuda.so.1`, and cudarc prefers `libcuda.so`. Another folder that
/// has one, such as a toolkit's `stubs`, would fail the probe on a runner where every eval works.
pub fn hide_stubs(probe: &mut Command) {
    let own = probe.get_envs().find(|(name, _)| *name == LIBRARY_PATH);
    let path = own.map_or_else(
        || env::var_os(LIBRARY_PATH),
        |(_, path)| path.map(OsString::from),
    );
    if let Some(path) = path.and_then(without_stubs) {
        probe.env(LIBRARY_PATH, path);
    }
}

fn without_stubs(path: OsString) -> Option<OsString> {
    let folders: Vec<_> = env::split_paths(&path).collect();
    let has = |folder: &Path, file: &str| folder.join(file).exists();
    let chosen = folders.iter().find(|folder| has(folder, CUDA));
    // Behind a cuda-compat folder, the driver's own is still needed for NVML.
    let is_driver = |folder: &Path| has(folder, CUDA) && has(folder, NVML);
    let kept = (folders.iter()).filter(|folder| {
        Some(*folder) == chosen || is_driver(folder) || !has(folder, "libcuda.so")
    });
    env::join_paths(kept).ok()
}

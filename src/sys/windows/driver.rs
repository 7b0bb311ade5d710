//! NVIDIA's libraries, from the system's folders alone. By name, Windows would also look beside
//! gpu-ci, in the working folder and along PATH, where a pull request can put a DLL.

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use libloading::Library;
use windows_sys::Win32::System::LibraryLoader::{
    LOAD_LIBRARY_SEARCH_SYSTEM32, SetDefaultDllDirectories,
};

use super::win32::{folder_in, system_folder};

pub const CUDA: &str = "nvcuda.dll";
/// Windows's C library reads an empty variable as one that is not set.
pub const NO_DEVICES: &str = "-1";

static LOADED: OnceLock<Library> = OnceLock::new();

/// Also for whatever the driver's libraries load in their turn.
fn search_only_the_system() {
    // SAFETY: it takes an integer.
    unsafe { SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32) };
}

pub fn load_cuda() -> Result<&'static Library, String> {
    search_only_the_system();
    let path = system_folder().join(CUDA);
    if !path.exists() {
        return Err(format!("there is no {}", path.display()));
    }
    // SAFETY: this runs the driver's own initialisers.
    match unsafe { Library::new(&path) } {
        Ok(library) => Ok(LOADED.get_or_init(|| library)),
        Err(error) => Err(format!(
            "{}: {}",
            path.display(),
            error.source().unwrap_or(&error)
        )),
    }
}

pub fn loaded_cuda() -> Option<String> {
    (LOADED.get()).map(|_| system_folder().join(CUDA).display().to_string())
}

/// Drivers from before Windows 10's packaging keep it with nvidia-smi.
pub fn nvml() -> PathBuf {
    search_only_the_system();
    let usual = system_folder().join("nvml.dll");
    let older = folder_in("ProgramW6432").map(|it| it.join(r"NVIDIA Corporation\NVSMI\nvml.dll"));
    (older.filter(|older| !usual.exists() && older.exists())).unwrap_or(usual)
}

pub fn search_further() -> bool {
    false
}

pub fn environment() -> Vec<(String, String)> {
    Vec::new()
}

pub fn hide_stubs(_probe: &mut Command) {}

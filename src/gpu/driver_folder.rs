//! GKE mounts the driver in a folder that only NVIDIA's own images put on the library path.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

pub const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";
const LIBRARIES: &str = "/usr/local/nvidia/lib64";
const PROGRAMS: &str = "/usr/local/nvidia/bin";

static ADOPTED: AtomicBool = AtomicBool::new(false);

/// For when the loader finds no driver by itself. Whether there is one in the folder.
pub fn adopt() -> bool {
    let found = Path::new(LIBRARIES).join("libcuda.so.1").exists();
    ADOPTED.store(found, Ordering::Relaxed);
    found
}

/// The search paths for every child, with the folder last; none unless it is needed.
pub fn environment() -> Vec<(String, String)> {
    if !ADOPTED.load(Ordering::Relaxed) {
        return Vec::new();
    }
    let extended = |(name, folder): (&str, &str)| match std::env::var(name) {
        Ok(path) if !path.is_empty() => (name.to_owned(), format!("{path}:{folder}")),
        _ => (name.to_owned(), folder.to_owned()),
    };
    let mut paths = vec![(LIBRARY_PATH, LIBRARIES)];
    // With no PATH the shell has a default, which one of ours would replace.
    paths.extend(std::env::var_os("PATH").map(|_| ("PATH", PROGRAMS)));
    paths.into_iter().map(extended).collect()
}

//! The parent's side of the probe.

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde::de::DeserializeOwned;

use super::Message;
use super::channel::SILENCE_LIMIT;
use crate::gpu::child::{Child, Silence};
use crate::gpu::driver_folder::{self, LIBRARY_PATH};
use crate::gpu::fault::Fault;

/// Changes to the probe's environment; `None` removes a variable.
type Changes<'a> = [(&'a str, Option<&'a str>)];

pub fn start<T: DeserializeOwned>(
    question: &str,
    uuids: &[String],
    changes: &Changes,
) -> io::Result<Child<Message<T>>> {
    // Another job on the host may have replaced the file that this process was started from.
    let binary = env::current_exe().ok().filter(|path| path.exists());
    let mut command = Command::new(binary.unwrap_or_else(|| "/proc/self/exe".into()));
    command.args(["probe", question]).args(uuids);
    command.envs(driver_folder::environment());
    for (name, value) in changes {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    let own = command.get_envs().find(|(name, _)| *name == LIBRARY_PATH);
    let path = own.map_or_else(
        || env::var_os(LIBRARY_PATH),
        |(_, path)| path.map(OsString::from),
    );
    if let Some(path) = path.and_then(without_stubs) {
        command.env(LIBRARY_PATH, path);
    }
    Child::spawn(command)
}

pub fn ask<T: DeserializeOwned>(
    question: &str,
    uuids: &[String],
    changes: &Changes,
) -> Result<T, Fault> {
    let started = start(question, uuids, changes);
    let mut probe = started.map_err(|error| Fault::Unstartable(error.to_string()))?;
    let mut call = "start-up".to_owned();
    loop {
        match probe.next(Instant::now() + SILENCE_LIMIT) {
            Ok(Message::Calling(next)) => call = next,
            Ok(Message::Answer(answer)) => return Ok(answer),
            Err(Silence::TimedOut) => return Err(Fault::Hung { call }),
            Err(Silence::Cancelled) => return Err(Fault::Cancelled),
            Err(Silence::Ended(mut how)) => {
                how.extend(probe.chatter.last().map(|words| format!(": {words}")));
                return Err(Fault::Died { call, how });
            }
        }
    }
}

/// Frameworks load the first `libcuda.so.1`, and cudarc prefers `libcuda.so`. Another folder that
/// has one, such as a toolkit's `stubs`, would fail the probe on a runner where every eval works.
fn without_stubs(path: OsString) -> Option<OsString> {
    let folders: Vec<_> = env::split_paths(&path).collect();
    let has = |folder: &Path, file: &str| folder.join(file).exists();
    let chosen = folders.iter().find(|folder| has(folder, "libcuda.so.1"));
    // Behind a cuda-compat folder, the driver's own is still needed for NVML.
    let is_driver = |folder: &Path| has(folder, "libcuda.so.1") && has(folder, "libnvidia-ml.so.1");
    let kept = (folders.iter()).filter(|folder| {
        Some(*folder) == chosen || is_driver(folder) || !has(folder, "libcuda.so")
    });
    env::join_paths(kept).ok()
}

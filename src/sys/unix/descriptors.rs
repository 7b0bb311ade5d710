//! Open files that two processes share.
#![allow(unsafe_code)]

use std::io;
use std::os::fd::RawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

const SHARED: &str = "GPU_CI_SHARED_DESCRIPTORS";

/// Shares files with one child and not with its children, so that a lock on one lasts until both
/// processes have ended. The files must stay open until `child` is spawned.
pub fn share(descriptors: &[RawFd], child: &mut Command) {
    if descriptors.is_empty() {
        return;
    }
    let numbers: Vec<_> = descriptors.iter().map(RawFd::to_string).collect();
    child.env(SHARED, numbers.join(","));
    let descriptors = descriptors.to_vec();
    // SAFETY: the closure only calls `fcntl`, which is safe between fork and exec.
    unsafe { child.pre_exec(move || descriptors.iter().try_for_each(|&open| set_flags(open, 0))) };
}

/// In the child: keeps what was shared with it from `grandchild`.
pub fn withhold(grandchild: &mut Command) -> io::Result<()> {
    grandchild.env_remove(SHARED);
    let numbers = std::env::var(SHARED).unwrap_or_default();
    let mut descriptors = numbers.split(',').filter_map(|number| number.parse().ok());
    descriptors.try_for_each(|open| set_flags(open, libc::FD_CLOEXEC))
}

fn set_flags(descriptor: RawFd, flags: libc::c_int) -> io::Result<()> {
    // SAFETY: it takes integers alone, and fails on a descriptor that is not open.
    match unsafe { libc::fcntl(descriptor, libc::F_SETFD, flags) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

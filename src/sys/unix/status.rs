//! What an exit status says of how a process ended.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

pub const OUT_OF_MEMORY: &[i32] = &[128 + libc::SIGKILL];
pub const BUS_ERROR: &[i32] = &[128 + libc::SIGBUS];
pub const SEGMENTATION_FAULT: &[i32] = &[128 + libc::SIGSEGV];
pub const BROKEN_PIPE: &[i32] = &[128 + libc::SIGPIPE];
pub const NOT_FOUND: &[i32] = &[127];

/// A shell reports its command's death by a signal as 128 and the signal's number.
pub fn code(status: ExitStatus) -> i32 {
    (status.code()).unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

/// What became of a process that did not choose its status, such as `was killed by SIGSEGV`.
pub fn death(status: ExitStatus) -> Option<String> {
    let signal = code(status) - 128;
    match (signal_hook::low_level::signal_name(signal), status.code()) {
        (Some(name), _) => Some(format!("was killed by {name}")),
        (None, None) => Some(format!("was killed by signal {signal}")),
        (None, Some(_)) => None,
    }
}

/// Such as `signal: 11 (SIGSEGV)`.
pub fn describe(status: ExitStatus) -> String {
    status.to_string()
}

/// How many processes the kernel has killed for memory, in any container.
pub fn oom_kills() -> Option<u64> {
    let counters = std::fs::read_to_string("/proc/vmstat").ok()?;
    (counters.lines()).find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}

//! What an exit status says of how a process ended.

use std::process::ExitStatus;

use windows_sys::Win32::Foundation as nt;

pub const OUT_OF_MEMORY: &[i32] = &[nt::STATUS_NO_MEMORY, nt::STATUS_COMMITMENT_LIMIT];
pub const BUS_ERROR: &[i32] = &[];
pub const SEGMENTATION_FAULT: &[i32] = &[
    128 + 11,
    nt::STATUS_ACCESS_VIOLATION,
    nt::STATUS_HEAP_CORRUPTION,
    nt::STATUS_STACK_OVERFLOW,
];
pub const BROKEN_PIPE: &[i32] = &[128 + 13];
/// With cmd's code for it, which the Store's placeholder for Python gives too.
pub const NOT_FOUND: &[i32] = &[
    127,
    9009,
    nt::STATUS_DLL_NOT_FOUND,
    nt::STATUS_ENTRYPOINT_NOT_FOUND,
];

const NAMES: [(i32, &str); 16] = [
    (nt::STATUS_BREAKPOINT, "a breakpoint or a failed check"),
    (nt::STATUS_ACCESS_VIOLATION, "access violation"),
    (nt::STATUS_IN_PAGE_ERROR, "a mapped file could not be read"),
    (nt::STATUS_NO_MEMORY, "out of memory"),
    (nt::STATUS_ILLEGAL_INSTRUCTION, "illegal instruction"),
    (
        nt::STATUS_INVALID_IMAGE_FORMAT,
        "a DLL is for another machine",
    ),
    (nt::STATUS_INTEGER_DIVIDE_BY_ZERO, "division by zero"),
    (nt::STATUS_STACK_OVERFLOW, "stack overflow"),
    (nt::STATUS_COMMITMENT_LIMIT, "the paging file is too small"),
    (nt::STATUS_DLL_NOT_FOUND, "a DLL is missing"),
    (nt::STATUS_ENTRYPOINT_NOT_FOUND, "a DLL lacks a function"),
    (nt::STATUS_CONTROL_C_EXIT, "Ctrl-C"),
    (nt::STATUS_DLL_INIT_FAILED, "a DLL could not start"),
    (nt::STATUS_HEAP_CORRUPTION, "heap corruption"),
    (
        nt::STATUS_STACK_BUFFER_OVERRUN,
        "an abort or a buffer overrun",
    ),
    (0xE06D_7363_u32 as i32, "an uncaught C++ exception"),
];

/// Windows's own errors, and not a negative number that a program chose.
fn is_crash(code: u32) -> bool {
    code >> 28 == 0xC || NAMES.iter().any(|(named, _)| *named as u32 == code)
}

/// Whether Git's bash, which has one byte for a status, gives `shown` for a program's `real` one.
/// Of those from 0xC0000000 up, -1 among them, it makes three a signal and the others 127. After an
/// `exec`, a signal is in the second byte.
pub(super) fn is_shortened(real: u32, shown: ExitStatus) -> bool {
    let shown = code(shown);
    let is_signal = |signal| [128 + signal, signal << 8].contains(&shown);
    match real {
        0xC000_0000.. => shown == 127 || is_crash(real) && [4, 10, 11].into_iter().any(is_signal),
        _ => is_too_wide(real) && shown == i32::from(real as u8),
    }
}

/// bash's own programs end with a multiple of 256, which only it reads.
pub(super) fn is_too_wide(code: u32) -> bool {
    code >= 0xC000_0000 || (code > 255 && code as u8 != 0)
}

pub fn code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(-1)
}

pub fn death(status: ExitStatus) -> Option<String> {
    match code(status) {
        shells @ 129..160 => Some(format!("was killed by signal {}", shells - 128)),
        code if is_crash(code as u32) => Some(format!("died with {}", describe(status))),
        _ => None,
    }
}

pub fn describe(status: ExitStatus) -> String {
    let code = code(status);
    match NAMES.iter().find(|(named, _)| *named == code) {
        Some((_, name)) => format!("status {code:#X} ({name})"),
        None if is_crash(code as u32) => format!("status {code:#X}"),
        None => format!("exit code {code}"),
    }
}

/// Windows refuses an allocation, and kills nothing.
pub fn oom_kills() -> Option<u64> {
    None
}

//! gpu-ci's own process, and its short-lived helpers.

use std::io;
use std::path::PathBuf;
use std::process::{Child, Command, ExitCode};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, CTRL_C_EVENT, CTRL_LOGOFF_EVENT, ENABLE_VIRTUAL_TERMINAL_PROCESSING,
    GetConsoleMode, GetStdHandle, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE,
    SetConsoleCtrlHandler, SetConsoleMode,
};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};

use super::job::Job;
use super::win32::succeeded;

/// What Linux gives the first thread, so that both systems read files that are nested as deep.
const STACK_BYTES: usize = 8 << 20;

static CANCELLED: OnceLock<Arc<AtomicBool>> = OnceLock::new();

pub fn start(main: fn() -> ExitCode) -> ExitCode {
    // SAFETY: these take integers and handles, write one integer, and fail on a handle that is not open.
    unsafe {
        // Nobody would close the dialog about a missing DLL. Children inherit this.
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
        // Every child would get these beside its own, and a stuck one keep the job's log open.
        for stream in [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
            SetHandleInformation(GetStdHandle(stream), HANDLE_FLAG_INHERIT, 0);
        }
        // The classic console would print the codes of a progress line or a colour as text.
        let (console, mut mode) = (GetStdHandle(STD_ERROR_HANDLE), 0);
        if GetConsoleMode(console, &mut mode) != 0 {
            SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
        }
    }
    match thread::Builder::new().stack_size(STACK_BYTES).spawn(main) {
        Ok(thread) => (thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => main(),
    }
}

pub fn on_cancel(raise: &Arc<AtomicBool>) -> io::Result<()> {
    CANCELLED.get_or_init(|| Arc::clone(raise));
    // SAFETY: the handler is a plain function. With none, the call stops ignoring Ctrl-C.
    unsafe {
        succeeded(SetConsoleCtrlHandler(Some(handle_event), 1))?;
        SetConsoleCtrlHandler(None, 0);
    }
    Ok(())
}

extern "system" fn handle_event(event: u32) -> i32 {
    // A runner that is a service hears of every user who signs out.
    if event != CTRL_LOGOFF_EVENT
        && let Some(cancelled) = CANCELLED.get()
    {
        cancelled.store(true, Ordering::Relaxed);
        if event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT {
            // The console is closing. The process ends when this returns, so the report goes first.
            thread::sleep(Duration::from_secs(5));
        }
    }
    1
}

pub fn own_binary() -> PathBuf {
    std::env::current_exe().unwrap_or_default()
}

pub fn die() {
    // SAFETY: the handle is always valid.
    unsafe { TerminateProcess(GetCurrentProcess(), 1) };
}

/// Every [`Group`] does.
pub fn end_with_parent(_command: &mut Command) {}

pub struct Group(Job);

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        Job::spawn(command).map(|(child, job)| (child, Self(job)))
    }

    pub fn kill(&self) {
        self.0.kill();
    }
}

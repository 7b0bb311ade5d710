//! gpu-ci's own process, and its short-lived helpers.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitCode};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustix::process::{self, Pid, Signal};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// Runs the program, free of what it may have inherited.
pub fn start(main: fn() -> ExitCode) -> ExitCode {
    super::signals::settle();
    main()
}

/// From here on a cancel raises the flag, and no longer ends the process.
pub fn on_cancel(raise: &Arc<AtomicBool>) -> io::Result<()> {
    let watch = |signal| signal_hook::flag::register(signal, Arc::clone(raise)).map(drop);
    [SIGINT, SIGTERM, SIGHUP].into_iter().try_for_each(watch)
}

pub fn own_binary() -> PathBuf {
    // The link still leads to this binary after an upgrade has replaced its file.
    let binary = std::env::current_exe().ok().filter(|path| path.exists());
    binary.unwrap_or_else(|| "/proc/self/exe".into())
}

/// Ends without exit handlers, where a hung driver would hang again.
pub fn die() {
    let _ = process::kill_process(process::getpid(), Signal::KILL);
}

/// The command is killed when gpu-ci is.
#[allow(unsafe_code)]
pub fn end_with_parent(command: &mut Command) {
    let ask = || {
        Ok(process::set_parent_process_death_signal(Some(
            Signal::KILL,
        ))?)
    };
    // SAFETY: one system call, which allocates nothing.
    unsafe { command.pre_exec(ask) };
}

/// A child and the processes that it starts in the usual way.
pub struct Group(Pid);

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let child = command.process_group(0).spawn()?;
        let group = Self(Pid::from_child(&child));
        Ok((child, group))
    }

    pub fn kill(&self) {
        let _ = process::kill_process_group(self.0, Signal::KILL);
    }
}

//! gpu-ci's handle on a supervised command and everything that it starts.

use std::io::{self, PipeWriter, Read};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::supervisor::GRACE;
use super::{Role, TICK};
use crate::cancel;
use crate::log;
use crate::notice::Notice;

/// Dropping it ends the tree, without waiting.
pub struct Tree {
    role: Role,
    supervisor: Child,
    socket: UnixStream,
    status: Option<ExitStatus>,
    stop_asked: Option<Instant>,
}

impl Tree {
    /// The supervisor's command line, to which the caller adds a program and an environment.
    pub fn command(role: Role) -> Command {
        // The link still leads to this binary after an upgrade has replaced its file.
        let binary = std::env::current_exe().ok().filter(|path| path.exists());
        let mut command = Command::new(binary.unwrap_or_else(|| PathBuf::from("/proc/self/exe")));
        command.args(["supervise", role.name()]);
        command
    }

    /// Both streams go to `output`, which keeps them in order.
    pub fn start(role: Role, mut command: Command, output: PipeWriter) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        command.stdin(OwnedFd::from(theirs));
        command.stdout(output.try_clone()?).stderr(output);
        Ok(Self {
            role,
            supervisor: command.spawn()?,
            socket,
            status: None,
            stop_asked: None,
        })
    }

    /// The command's status, as soon as it has one or `patience` is over.
    pub fn wait(&mut self, patience: Duration) -> Option<ExitStatus> {
        if self.status.is_none() && readable(&self.socket, patience) {
            let mut raw = [0; 4];
            // A supervisor that gives no status was itself told to stop, or killed.
            let raw = (self.socket.read_exact(&mut raw))
                .map_or(libc::SIGTERM, |()| i32::from_ne_bytes(raw));
            self.status = Some(ExitStatus::from_raw(raw));
        }
        self.status
    }

    /// Starts to end the tree, so that several can end at once.
    pub fn ask_to_stop(&mut self) {
        self.stop_asked.get_or_insert_with(Instant::now);
        let _ = self.socket.shutdown(Shutdown::Write);
    }

    /// Ends the tree and waits until it is gone. A cancel shortens the wait, and calls `on_cancel`.
    pub fn end(&mut self, mut on_cancel: impl FnMut()) {
        self.ask_to_stop();
        let overdue = |asked: Instant| asked.elapsed() > GRACE + Duration::from_millis(500);
        // The socket closes when the supervisor exits.
        while !readable(&self.socket, TICK) || matches!(self.socket.read(&mut [0; 4]), Ok(1..)) {
            if cancel::requested() {
                on_cancel();
                if self.stop_asked.is_some_and(overdue) {
                    return;
                }
            }
        }
        if !self.supervisor.wait().is_ok_and(|status| status.success()) {
            let message = format!("a process of the {} may still be running", self.role.name());
            log::warning(&Notice::new(message).fix(
                "One that runs as another user, or is stuck in the driver, cannot be ended: \
                 look for it with nvidia-smi.",
            ));
        }
    }
}

/// Whether a read would not block, waiting up to `patience` for that.
pub fn readable(source: &impl std::os::fd::AsFd, patience: Duration) -> bool {
    let patience = Timespec::try_from(patience).ok();
    let ready = poll(&mut [PollFd::new(source, PollFlags::IN)], patience.as_ref());
    ready.is_ok_and(|count| count > 0)
}

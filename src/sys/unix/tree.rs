//! gpu-ci's handle on a supervised command and everything that it starts.

use std::ffi::OsStr;
use std::io::{self, PipeWriter, Read};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use super::locks::Shared;
use super::pipe::readable;
use super::supervisor::DETACHING_ROLE;
pub use super::supervisor::{GRACE, supervise};
use super::{descriptors, process};

/// Dropping it ends the tree, without waiting.
pub struct Tree {
    supervisor: Child,
    socket: UnixStream,
    status: Option<ExitStatus>,
}

impl Tree {
    /// The caller adds the program's arguments and environment. The lease lasts as long as the tree.
    pub fn command(program: &OsStr, may_detach: bool, lease: &[Shared]) -> Command {
        let mut command = Command::new(process::own_binary());
        let role = if may_detach { DETACHING_ROLE } else { "eval" };
        command.args(["supervise", role]).arg(program);
        descriptors::share(lease, &mut command);
        command
    }

    /// Both streams go to `output`, which keeps them in order. A command that may detach has not
    /// ended while it has succeeded and any of its processes lives.
    pub fn start(mut command: Command, _may_detach: bool, output: PipeWriter) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        command.stdin(OwnedFd::from(theirs));
        command.stdout(output.try_clone()?).stderr(output);
        Ok(Self {
            supervisor: command.spawn()?,
            socket,
            status: None,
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

    /// Starts to end the tree.
    pub fn ask_to_stop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Write);
    }

    /// Once there is no more to wait for: whether every process is gone.
    pub fn ended_within(&mut self, patience: Duration) -> Option<bool> {
        // The socket closes when the supervisor exits.
        if !readable(&self.socket, patience) || matches!(self.socket.read(&mut [0; 4]), Ok(1..)) {
            return None;
        }
        Some(self.supervisor.wait().is_ok_and(|status| status.success()))
    }
}

//! Ending a command's processes without holding up a cancelled job.

use std::io::{self, PipeWriter};
use std::process::{Command, ExitCode, ExitStatus};
use std::time::{Duration, Instant};

use super::{Role, TICK};
use crate::notice::Notice;
use crate::sys::tree::{self, GRACE};
use crate::{cancel, log};

/// Dropping it ends the tree, without waiting.
pub struct Tree {
    role: Role,
    processes: tree::Tree,
    stop_asked: Option<Instant>,
}

impl Tree {
    /// Both streams go to `output`, which keeps them in order.
    pub fn start(role: Role, command: Command, output: PipeWriter) -> io::Result<Self> {
        Ok(Self {
            role,
            processes: tree::Tree::start(command, role == Role::Service, output)?,
            stop_asked: None,
        })
    }

    /// The command's status, as soon as it has one or `patience` is over.
    pub fn wait(&mut self, patience: Duration) -> Option<ExitStatus> {
        self.processes.wait(patience)
    }

    /// Starts to end the tree, so that several can end at once.
    pub fn ask_to_stop(&mut self) {
        self.stop_asked.get_or_insert_with(Instant::now);
        self.processes.ask_to_stop();
    }

    /// Ends the tree and waits until it is gone. A cancel shortens the wait, and calls `on_cancel`.
    pub fn end(&mut self, mut on_cancel: impl FnMut()) {
        self.ask_to_stop();
        let overdue = |asked: Instant| asked.elapsed() > GRACE + Duration::from_millis(500);
        let is_gone = loop {
            if let Some(is_gone) = self.processes.ended_within(TICK) {
                break is_gone;
            }
            if cancel::requested() {
                on_cancel();
                if self.stop_asked.is_some_and(overdue) {
                    return;
                }
            }
        };
        if !is_gone {
            let message = format!("a process of the {} may still be running", self.role.name());
            log::warning(&Notice::new(message).fix(
                "One that runs as another user, or is stuck in the driver, cannot be ended: \
                 look for it with nvidia-smi.",
            ));
        }
    }
}

/// The hidden `supervise` command. Succeeds if no process of its tree is left.
pub fn supervisor_main(arguments: &[String]) -> ExitCode {
    match tree::supervise(arguments) {
        Some(Ok(true)) => return ExitCode::SUCCESS,
        Some(Ok(false)) => return ExitCode::FAILURE,
        Some(Err(error)) => log::progress(&error.to_string()),
        None => log::progress("`supervise` is internal; use `gpu-ci run`"),
    }
    ExitCode::from(2)
}

//! A command and everything that it starts, in a Job Object.

use std::ffi::OsStr;
use std::io::{self, PipeWriter};
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use windows_sys::Win32::System::Threading::WaitForSingleObject;

use super::job::Job;
use super::locks::Shared;
use super::status::is_shortened;

/// Windows has no signal that asks a whole tree to end, so it is ended at once.
pub const GRACE: Duration = Duration::ZERO;
/// Lets a `>(tee results.json)` finish what the command gave it.
const LINGER: Duration = Duration::from_millis(250);
/// A killed process can take seconds to hand its GPU memory back.
const LAST_WAIT: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(5);

/// Dropping it ends the tree, without waiting.
pub struct Tree {
    leader: Child,
    job: Job,
    may_detach: bool,
    status: Option<ExitStatus>,
    killed: Option<Instant>,
}

impl Tree {
    /// The lease needs no keeper: Windows ends the tree as it closes gpu-ci's locks.
    pub fn command(program: &OsStr, _may_detach: bool, _lease: &[Shared]) -> Command {
        Command::new(program)
    }

    pub fn start(mut command: Command, may_detach: bool, output: PipeWriter) -> io::Result<Self> {
        command.stdin(Stdio::null());
        command.stdout(output.try_clone()?).stderr(output);
        let (leader, job) = Job::spawn(&mut command)?;
        Ok(Self {
            leader,
            job,
            may_detach,
            status: None,
            killed: None,
        })
    }

    pub fn wait(&mut self, patience: Duration) -> Option<ExitStatus> {
        if self.status.is_none() {
            let milliseconds = patience.as_millis().try_into().unwrap_or(u32::MAX);
            // SAFETY: the handle is open.
            unsafe { WaitForSingleObject(self.leader.as_raw_handle(), milliseconds) };
            let status = self.leader.try_wait().ok()??;
            // A service that put itself in the background lives as long as any of its processes.
            if self.may_detach && status.success() && !self.empties_within(patience) {
                return None;
            }
            let real = self.job.find_status(|real| is_shortened(real, status));
            self.status = Some(real.map_or(status, ExitStatus::from_raw));
        }
        self.status
    }

    pub fn ask_to_stop(&mut self) {
        if self.killed.is_none() {
            if self.status.is_some() {
                self.empties_within(LINGER);
            }
            self.job.kill();
            self.killed = Some(Instant::now());
        }
    }

    pub fn ended_within(&mut self, patience: Duration) -> Option<bool> {
        if self.empties_within(patience) {
            return Some(true);
        }
        (self.killed?.elapsed() > LAST_WAIT).then_some(false)
    }

    fn empties_within(&self, patience: Duration) -> bool {
        let begun = Instant::now();
        while !self.job.is_empty() {
            if begun.elapsed() >= patience {
                return false;
            }
            thread::sleep(POLL);
        }
        true
    }
}

/// The job does a supervisor's work, so none is ever started.
pub fn supervise(_arguments: &[String]) -> Option<io::Result<bool>> {
    None
}

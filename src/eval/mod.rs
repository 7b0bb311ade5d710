//! Child processes: pins, services, timeouts and retries.

mod record;

pub use record::*;

use std::path::Path;

use anyhow::{Result, bail};

use crate::config::{Determinism, Eval};
use crate::notice::Notice;

/// Where and how a suite's processes run.
pub struct Setting<'a> {
    /// The `--out` folder, which exists.
    pub out: &'a Path,
    /// The suite's name as a file name: its log is `out/STEM.log`.
    pub stem: &'a str,
    pub determinism: Determinism,
    /// Set for the service and the eval, over what the user set: the lease and the shard.
    pub environment: &'a [(String, String)],
    /// Called before each attempt, to note which results files are already there.
    pub before_attempt: &'a dyn Fn(),
}

/// How one run of the eval ended, after its retries.
pub enum Ending {
    /// With one of `ok-exit-codes`.
    Finished,
    /// By itself with another exit code, and no sign of a crash in its output.
    Failed { exit_code: i32, notice: Notice },
    /// By a signal, a timeout, a cancel or a diagnosed crash, or its service failed.
    Crashed(Notice),
    /// The diagnosis blames the runner, not the eval.
    Unfit(Notice),
}

/// A suite's processes. The service starts with the first run and stops when this is dropped.
pub struct Session<'a> {
    _eval: &'a Eval,
}

impl<'a> Session<'a> {
    pub fn new(_eval: &'a Eval, _setting: Setting<'a>) -> Result<Self> {
        bail!("an eval cannot be run yet")
    }

    /// Runs the eval once, retrying transient failures. Extra runs call this again.
    pub fn run(&mut self) -> Result<Ending> {
        bail!("an eval cannot be run yet")
    }

    /// Stops the service, and gives what was pinned and every attempt.
    pub fn finish(self) -> (Pins, Vec<Attempt>) {
        Default::default()
    }
}

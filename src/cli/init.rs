//! `gpu-ci init`.

use std::process::ExitCode;

use anyhow::Result;

use crate::log;
use crate::workflow::init;

pub use init::Options as Args;

pub fn execute(args: Args) -> Result<ExitCode> {
    let scaffolded = init::scaffold(&args)?;
    log::to_stdout(&log::defuse(&scaffolded.next_steps))?;
    scaffolded.warnings.iter().for_each(log::warning);
    Ok(ExitCode::SUCCESS)
}

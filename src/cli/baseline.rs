//! `gpu-ci baseline`.

use std::process::ExitCode;

use anyhow::Result;

use super::shared::Choosing;
use crate::{job, log};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    choosing: Choosing,
    /// Where to write it [default: the suite's baseline]
    #[arg(long, value_name = "PATH")]
    output: Option<String>,
    /// Average this run into the baseline that is there
    #[arg(long)]
    add: bool,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let Err(stop) = job::record(args.choosing.into(), args.output.as_deref(), args.add) else {
        return Ok(ExitCode::SUCCESS);
    };
    log::error(&stop.notice);
    Ok(stop.verdict.exit_code().into())
}

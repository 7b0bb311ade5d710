//! `gpu-ci gate`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::shared::{Judging, Printing};
use crate::job;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    judging: Judging,
    /// A folder for the report and proposed baselines
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    printing: Printing,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let out = args.out.as_deref();
    let report = job::reporting(|report| job::gate(args.judging.into(), out, report));
    job::publish(report, args.printing.format, out)
}

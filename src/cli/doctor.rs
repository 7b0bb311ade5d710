//! `gpu-ci doctor`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::shared::Printing;
use crate::config::{Flags, GpuFlags};
use crate::job;

#[derive(clap::Args)]
pub struct Args {
    /// The config file [default: gpu-ci.config.yml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<String>,
    /// A folder to write the report to
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    gpu: GpuFlags,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let flags = Flags {
        config: args.config,
        gpu: args.gpu,
        ..Flags::default()
    };
    let report = job::reporting(|report| job::doctor(flags, args.out.as_deref(), report));
    job::publish(report, args.printing.format, args.out.as_deref())
}

//! `gpu-ci bisect`.

use std::process::ExitCode;

use anyhow::Result;

use super::shared::Running;
use crate::job;

#[derive(clap::Args)]
pub struct Args {
    /// A commit from before the drop
    #[arg(long, value_name = "REV")]
    good: String,
    /// A commit from after the drop
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    bad: String,
    #[command(flatten)]
    running: Running,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let (out, format) = (args.running.out.clone(), args.running.printing.format);
    let ends = [&*args.good, &*args.bad];
    let report =
        job::reporting(|report| job::bisect::bisect(args.running.into(), ends, &out, report));
    job::publish(report, format, Some(&out))
}

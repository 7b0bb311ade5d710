//! `gpu-ci run`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::shared::{DEFAULT_OUT, Judging, Printing};
use crate::config::{Flags, GpuFlags, Shard, TimeLimit};
use crate::job;

#[derive(clap::Args)]
pub struct Args {
    /// The eval's shell command
    #[arg(long, value_name = "COMMAND")]
    run: Option<String>,
    #[command(flatten)]
    judging: Judging,
    /// Also run this commit, and compare with it: base, or any git revision
    #[arg(long, value_name = "REV")]
    against: Option<String>,
    /// A shell command that builds or installs the code, once in each tree
    #[arg(long, value_name = "COMMAND")]
    setup: Option<String>,
    /// How long the eval may take [default: 1h]
    #[arg(long, value_name = "TIME")]
    timeout: Option<TimeLimit>,
    /// Run one part of the suite, counted from 1, and leave the gating to `gate`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The folder for the report, the logs and proposed baselines
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    gpu: GpuFlags,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let flags = Flags {
        run: args.run,
        against: args.against,
        setup: args.setup,
        timeout: args.timeout,
        shard: args.shard,
        gpu: args.gpu,
        ..args.judging.into()
    };
    let report = job::reporting(|report| job::plan_and_run(flags, &args.out, report));
    job::publish(report, args.printing.format, Some(&args.out))
}

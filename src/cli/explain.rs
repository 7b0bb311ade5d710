//! `gpu-ci explain`.

use std::process::ExitCode;

use anyhow::Result;

use crate::config::Flags;
use crate::{job, log};

#[derive(clap::Args)]
pub struct Args {
    /// What the eval wrote: files, folders or globs
    #[arg(value_name = "PATH", required = true)]
    results: Vec<String>,
    /// The config file [default: gpu-ci.config.yml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<String>,
    /// The one suite of the config to use
    #[arg(long, value_name = "NAME")]
    suite: Option<String>,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let flags = Flags {
        config: args.config,
        suite: args.suite,
        results: args.results,
        ..Flags::default()
    };
    match job::explain(flags) {
        Ok(text) => {
            log::to_stdout(&log::defuse(&text))?;
            Ok(ExitCode::SUCCESS)
        }
        Err(stop) => {
            log::error(&stop.notice);
            Ok(stop.verdict.exit_code().into())
        }
    }
}

//! `gpu-ci demo`.

use std::process::ExitCode;

use anyhow::Result;

use super::shared::Printing;
use crate::verdict::Verdict;
use crate::{job, log};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    printing: Printing,
}

/// Succeeds when the unchanged model passes and the broken one is caught.
pub fn execute(args: Args) -> Result<ExitCode> {
    let report = job::reporting(job::demo);
    job::show(&report, args.printing.format)?;
    let verdicts = report.suites.iter().map(|suite| suite.verdict);
    if verdicts.eq([Verdict::Pass, Verdict::Regression]) {
        log::progress(
            "the unchanged model passed and the broken one was caught; `gpu-ci init` sets this up for yours",
        );
        return Ok(ExitCode::SUCCESS);
    }
    Ok(report.exit_code().max(1).into())
}

//! `gpu-ci lint`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::Format;
use crate::github::runner;
use crate::log;
use crate::workflow::lint;

#[derive(clap::Args)]
pub struct Args {
    /// Workflow files or folders [default: .github/workflows]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let outcome = lint::check(&args.files);
    outcome.unreadable.iter().for_each(log::error);
    outcome.warnings.iter().for_each(log::warning);
    log::to_stdout(&match args.format {
        Format::Text => log::defuse(&outcome.text()),
        Format::Markdown => log::defuse(&outcome.markdown(usize::MAX)),
        Format::Json => log::defuse_json(&outcome.json()?),
    })?;
    outcome.annotate();
    if let Err(error) = runner::append_summary(|room| Ok(outcome.markdown(room))) {
        log::warning(&error.into());
    }
    Ok(outcome.exit_code().into())
}

//! `gpu-ci history`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Folders with report.json files anywhere below them, as `gh run download` leaves them
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where to write the HTML page
    #[arg(long, value_name = "FILE", default_value = "history.html")]
    output: PathBuf,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    crate::history::write(&args.folders, &args.output)?;
    Ok(ExitCode::SUCCESS)
}

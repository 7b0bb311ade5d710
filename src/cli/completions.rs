//! `gpu-ci completions`.

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

use crate::log;

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(
        args.shell,
        &mut super::Cli::command(),
        "gpu-ci",
        &mut script,
    );
    log::to_stdout(&String::from_utf8(script)?);
    Ok(ExitCode::SUCCESS)
}

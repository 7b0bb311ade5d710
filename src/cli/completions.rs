//! `gpu-ci completions`.

use std::process::ExitCode;

use anyhow::Result;
use clap_complete::Shell;

use crate::log;

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn execute(args: Args, mut command: clap::Command) -> Result<ExitCode> {
    // Bash's generator spells a hyphenated name two ways, and then completes no command's flags.
    let name = if args.shell == Shell::Bash {
        "gpu_ci"
    } else {
        "gpu-ci"
    };
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, name, &mut script);
    log::to_stdout(&String::from_utf8(script)?.replace(" gpu_ci\n", " gpu-ci\n"))?;
    Ok(ExitCode::SUCCESS)
}

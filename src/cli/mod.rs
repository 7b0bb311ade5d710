//! The command line: a file a command, wiring only.

mod comment;
mod history;
mod init;
mod lint;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand, ValueEnum};

use crate::log;
use crate::verdict::Verdict;

#[derive(Parser)]
#[command(name = "gpu-ci", version, about)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Post or update the pull-request comment from a finished report
    Comment(comment::Args),
    /// Scaffold .github/workflows/gpu-ci.yml
    Init(init::Args),
    /// Check GPU workflows
    Lint(lint::Args),
    /// Make one HTML page from past reports
    History(history::Args),
}

/// How a report is printed on standard output.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Markdown,
    Json,
}

pub fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().collect();
    if arguments.get(1).is_some_and(|first| first == "probe") {
        return crate::gpu::probe_main(&arguments[2..]);
    }
    dispatch(Cli::parse().command).unwrap_or_else(|error| {
        log::error(&error.into());
        Verdict::Error.exit_code().into()
    })
}

fn dispatch(command: Command) -> Result<ExitCode> {
    match command {
        Command::Comment(args) => comment::execute(args),
        Command::Init(args) => init::execute(args),
        Command::Lint(args) => lint::execute(args),
        Command::History(args) => history::execute(args),
    }
}

//! A command line that cannot be parsed. In a workflow it is a mistyped input, which must still
//! set the step's outputs and write its report.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueEnum;

use super::Format;
use super::shared::DEFAULT_OUT;
use crate::github::runner;
use crate::notice::Notice;
use crate::verdict::Verdict;
use crate::{job, log};

pub fn refuse(error: &clap::Error, arguments: &[String]) -> Result<ExitCode> {
    if !error.use_stderr() {
        log::printed(error.print())?;
        return Ok(ExitCode::SUCCESS);
    }
    let explanation = error.to_string();
    let mut words = arguments.iter().map(String::as_str);
    let command = words
        .find(|word| !word.starts_with('-'))
        .unwrap_or_default();
    let format = value_of("--format", arguments).and_then(|name| Format::from_str(name, true).ok());
    let out = value_of("--out", arguments);
    let report_is_awaited = runner::is_step() || format.is_some() || out.is_some();
    let out = out.or((command == "run").then_some(DEFAULT_OUT));
    let has_earlier_report = out.is_some_and(|out| Path::new(out).join("report.json").exists());
    if !(matches!(command, "run" | "gate" | "doctor") && (report_is_awaited || has_earlier_report))
    {
        log::to_stderr(log::defuse(&explanation).trim_end());
        return Ok(Verdict::Error.exit_code().into());
    }
    let mut paragraphs = explanation.trim_start_matches("error: ").split("\n\n");
    let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let mut notice = Notice::new(words(paragraphs.next().unwrap_or_default()));
    notice.cause = paragraphs.map(words).find(|text| text.starts_with("tip:"));
    let notice = notice.fix(format!("`gpu-ci {command} --help` lists the flags."));
    let shard = value_of("--shard", arguments).and_then(|text| text.parse().ok());
    if let Some((shard, out)) = shard.zip(out) {
        job::abandon_shard(shard, Path::new(out));
    }
    let report = job::reporting(|_| Err(notice.into()));
    job::publish(report, format.unwrap_or_default(), out.map(Path::new))
}

fn value_of<'a>(flag: &str, arguments: &'a [String]) -> Option<&'a str> {
    let value_at = |(place, word): (usize, &'a String)| match word.strip_prefix(flag)? {
        "" => (arguments.get(place + 1).map(String::as_str)).filter(|next| !next.starts_with('-')),
        rest => rest.strip_prefix('='),
    };
    arguments
        .iter()
        .enumerate()
        .find_map(value_at)
        .filter(|value| !value.is_empty())
}

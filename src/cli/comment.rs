//! `gpu-ci comment`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::github::comment::{self, Posting, When};
use crate::github::runner;
use crate::notice::Notice;
use crate::verdict::Verdict;
use crate::{log, report};

/// A fork decides how many reports it uploads.
const MOST_REPORTS: usize = 32;

#[derive(clap::Args)]
pub struct Args {
    /// The folder that holds report.json, or one such folder for each job
    #[arg(long, value_name = "DIR", default_value = "gpu-ci-out")]
    out: PathBuf,
    /// When to create a comment
    #[arg(long, value_enum, default_value = "always")]
    when: When,
    /// Reports that share a key share a comment [default: the workflow and the job]
    #[arg(long, value_name = "K", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    key: Option<String>,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let (mut postings, mut unreadable) = (Vec::new(), None);
    for folder in folders(&args.out)? {
        let report = match report::read(&folder.join("report.json")) {
            Ok(report) => report,
            Err(error) => {
                // One job's damaged report does not hold back the others'.
                log::error(&error.into());
                unreadable = Some(Verdict::Error);
                continue;
            }
        };
        if report.shard.is_some() {
            log::progress(&format!(
                "no comment for {}: a shard is not judged",
                folder.display()
            ));
            continue;
        }
        let key = args.key.as_ref().map(|key| match folder.file_name() {
            Some(job) if folder != args.out => format!("{key}/{}", job.display()),
            _ => key.clone(),
        });
        postings.push(Posting { report, key });
    }
    let verdicts = postings.iter().map(|posting| posting.report.verdict);
    let worst = verdicts.chain(unreadable).max();
    if !postings.is_empty() {
        comment::post(postings, args.when);
    }
    if let Some(worst) = worst {
        runner::set_outputs(&[("verdict", &worst.to_string())])?;
    }
    Ok(unreadable.unwrap_or_default().exit_code().into())
}

/// `out`, or else its folders that hold a report, as downloading several artifacts leaves them.
fn folders(out: &Path) -> Result<Vec<PathBuf>> {
    let holds_a_report = |folder: &Path| folder.join("report.json").is_file();
    if holds_a_report(out) {
        return Ok(vec![out.to_owned()]);
    }
    let entries = std::fs::read_dir(out).into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries.map(|entry| entry.path()).collect();
    folders.retain(|folder| holds_a_report(folder));
    folders.sort();
    let name = out.display();
    match folders.len() {
        0 => bail!(
            Notice::new(format!("{name}: there is no report.json to post"))
                .fix("Point --out at the folder that `gpu-ci run` or `gpu-ci gate --out` wrote.")
        ),
        1..=MOST_REPORTS => Ok(folders),
        count => bail!(
            Notice::new(format!("{name}: {count} reports are too many to post"))
                .fix(format!("Download at most {MOST_REPORTS} of them."))
        ),
    }
}

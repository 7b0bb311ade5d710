//! From a finished report to its comment.

use anyhow::{Context, Result};

use super::client::Client;
use super::context::run_url;
use super::edits::{self, ChangedFile};
use super::event::Event;
use super::failure::Failure;
use super::marker::Marker;
use super::pull::{Lead, Pull};
use super::runner::{self, Level, variable};
use super::thread::{CommentOutcome, Thread};
use super::{key, uploaded};
use crate::log;
use crate::notice::Notice;
use crate::report::{self, Report};

/// GitHub's limit is this many characters, which are never more than the bytes.
const LONGEST_COMMENT: usize = 65_536;
const LONGEST_LABEL: usize = 120;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum When {
    Always,
    /// A comment that is already there is still brought up to date
    OnFailure,
}

pub struct Posting {
    pub report: Report,
    /// The user's own key, in place of the default.
    pub key: Option<String>,
}

/// Posts each report. A failure is a warning: a comment never changes a verdict.
pub fn post(postings: Vec<Posting>, when: When) {
    let event = Event::current();
    let result = Destination::find(&event).map(|destination| {
        let Some(destination) = destination else {
            return log::progress("no comment: this run is not about an open pull request");
        };
        for posting in postings {
            destination
                .post(posting, when)
                .unwrap_or_else(|error| warn(error, &event));
        }
    });
    result.unwrap_or_else(|error| warn(error, &event));
}

struct Destination<'a> {
    event: &'a Event,
    client: Client,
    pull: Pull,
    /// `None` when GitHub would not list them.
    changed: Option<Vec<ChangedFile>>,
}

impl<'a> Destination<'a> {
    fn find(event: &'a Event) -> Result<Option<Self>> {
        let Some(lead) = Lead::of(event) else {
            return Ok(None);
        };
        let client = Client::from_environment()?;
        let Some(pull) = lead.follow(event, &client)? else {
            return Ok(None);
        };
        let changed = client.list(&format!("pulls/{}/files", pull.number));
        let unlisted =
            |failure: &_| log::progress(&format!("cannot list the changed files: {failure}"));
        let changed = changed.inspect_err(unlisted).ok();
        Ok(Some(Self {
            event,
            client,
            pull,
            changed,
        }))
    }

    fn post(&self, Posting { mut report, key }: Posting, when: When) -> Result<()> {
        let Self {
            event,
            client,
            pull,
            changed,
        } = self;
        if event.follows_a_run() {
            report = uploaded::distrust(report, event)?;
        }
        let key =
            key.unwrap_or_else(|| key::of_report(report.context.comment_key.as_deref(), event));
        let marker = Marker::new(&key, event);
        let flags = edits::flags(
            &report,
            changed.as_deref().unwrap_or_default(),
            pull,
            event,
            client,
        );

        let (header, footer) = (format!("{marker}\n"), self.footer(&key, &report));
        let room = LONGEST_COMMENT - header.len() - footer.len();
        let text = report::markdown(&report, &flags, room).context("cannot render the report")?;
        let body = format!("{header}{}{footer}", text.trim_end());

        // A newer run that passed leaves no comment for an older failure to yield to.
        let is_news = (report.exit_code() != 0 || !flags.is_empty())
            && !marker.is_behind(pull.head.sha.as_deref());
        let outcome =
            Thread::new(client, pull).put(&marker, &body, when == When::Always || is_news)?;
        let number = pull.number;
        log::progress(&match outcome {
            CommentOutcome::Created => format!("commented on pull request {number}"),
            CommentOutcome::Updated => format!("updated the comment on pull request {number}"),
            CommentOutcome::Superseded => {
                format!("no comment: pull request {number} has a newer report")
            }
            CommentOutcome::NotNeeded => {
                format!("no comment: the head of pull request {number} has not failed")
            }
        });
        Ok(())
    }

    /// Says which job's comment this is, and what the reader cannot take for granted.
    fn footer(&self, key: &str, report: &Report) -> String {
        let run = report.context.run_id.and_then(run_url);
        let mut notes = vec![run.map_or("gpu-ci".into(), |url| format!("[gpu-ci run]({url})"))];
        // In a code span nothing is markup, a mention or a reference, and only a backtick ends it.
        let plain = |c: &char| !c.is_control() && *c != '`';
        let label: String = key
            .trim_end_matches('/')
            .chars()
            .filter(plain)
            .take(LONGEST_LABEL)
            .collect();
        if !label.trim().is_empty() {
            notes.push(format!("`{label}`"));
        }
        if self.event.follows_a_run() && self.event.is_from_a_fork() {
            notes.push("these figures were reported by the fork's own code".into());
        }
        if self
            .changed
            .as_ref()
            .is_none_or(|files| files.len() >= edits::MOST_FILES_LISTED)
        {
            notes.push("edits to the baseline and the config could not be checked".into());
        }
        format!("\n\n<sub>{}</sub>\n", notes.join(" · "))
    }
}

fn warn(error: anyhow::Error, event: &Event) {
    let mut notice = match error.downcast_ref::<Failure>() {
        Some(failure) => failure.notice(fix_for_a_denial(event)),
        None => Notice::from(error),
    };
    notice.message = format!("cannot comment on the pull request: {}", notice.message);
    if runner::is_step() {
        runner::annotate(Level::Warning, "gpu-ci", &notice.to_string(), None);
    } else {
        log::warning(&notice);
    }
}

fn fix_for_a_denial(event: &Event) -> &'static str {
    if event.is_from_a_fork() && event.name == "pull_request" {
        "A fork's token is read-only, whatever `pull-requests: write` asks for. The report is in the \
         job's summary. `gpu-ci init --forks` adds a workflow_run job that posts it."
    } else if variable("GITHUB_ACTOR").is_some_and(|actor| actor == "dependabot[bot]") {
        "Dependabot's token is read-only unless the job has `permissions: pull-requests: write`."
    } else {
        "Give the job `permissions: pull-requests: write`, or set `comment: never`."
    }
}

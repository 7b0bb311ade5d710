//! Whether the checkout holds the change that the event is about.

use anyhow::{Result, bail};

use super::event::Event;
use super::runner::variable;
use crate::git::{Checkout, Mirror, short};
use crate::notice::Notice;

/// Some events are about a pull request, but check out the default branch. Judging that would pass
/// code that never ran, unless the job `may_fetch_it` in some other way.
pub fn require_the_change(may_fetch_it: impl FnOnce() -> bool) -> Result<()> {
    let event = Event::current();
    let proposed = match event.name.as_str() {
        "pull_request_target" => event.text("/pull_request/head/sha"),
        "workflow_run" if event.text("/workflow_run/event") == Some("pull_request") => {
            event.text("/workflow_run/head_sha")
        }
        // This one does not say which commit the pull request is at.
        "issue_comment" if event.has("/issue/pull_request") => None,
        _ => return Ok(()),
    };
    if may_fetch_it() {
        return Ok(());
    }
    let mirror = Mirror::of(Checkout::around(&std::env::current_dir()?)?)?;
    let is_there = match proposed {
        _ if event.is_true("/pull_request/merged")
            || event.has("/issue/pull_request/merged_at") =>
        {
            true
        }
        Some(commit) => mirror.contains(commit),
        None => mirror.head != variable("GITHUB_SHA") || mirror.checkout.has_edits(),
    };
    if !is_there {
        let head = proposed.map(|commit| format!(", {}", short(commit)));
        bail!(
            Notice::new(format!(
                "the checkout lacks the pull request{}",
                head.unwrap_or_default()
            ))
            .cause(format!(
                "On `{}`, actions/checkout takes the default branch, so the change would not be tested.",
                event.name
            ))
            .fix("Run this job on `pull_request`. `gpu-ci init --forks` shows how to comment on a fork's. If the eval gets the change by itself and has no `against`, give the step the pull request's commit or ref in `env`.")
        );
    }
    Ok(())
}

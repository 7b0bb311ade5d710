//! What is checked before any suite, since a pass would otherwise say nothing of the change.

use std::path::Path;

use crate::config::DEFAULT_FILE;
use crate::git::Checkout;
use crate::github;
use crate::notice::Notice;
use crate::pattern::pattern;
use crate::verdict::Stop;
use crate::workflow::surroundings::Surroundings;

/// Stops a job that would judge the default branch in place of the event's pull request. One that
/// `runs_a_base` compares the checkout itself, so the change must be there.
pub fn require_the_change(runs_a_base: bool) -> Result<(), Stop> {
    Ok(github::require_the_change(|| {
        !runs_a_base && may_fetch_the_change()
    })?)
}

/// A workflow that cannot be read here may.
fn may_fetch_the_change() -> bool {
    let here = std::env::current_dir().unwrap_or_default();
    let checkout = Checkout::around(&here).ok();
    (checkout.zip(github::this_workflow_file())).is_none_or(|(checkout, file)| {
        let workflow = Surroundings::of(&checkout.root, Some(file));
        workflow.files.is_empty() || workflow.may_fetch_the_change
    })
}

/// With no suite, only the runner is checked. Beside a misnamed config, that is not what was meant.
pub fn refuse_an_unread_config() -> Result<(), Notice> {
    let is_a_config = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        pattern!(r"(?i)^\.?gpu[-_]?ci([-_.]config)?\.ya?ml$").is_match(&name)
            && std::fs::read_to_string(path).is_ok_and(|text| text.contains("suites:"))
    };
    let found = ["*", ".github/*"].into_iter().flat_map(glob::glob);
    match found.flatten().flatten().find(|path| is_a_config(path)) {
        Some(path) => Err(Notice::new(format!(
            "there is no eval to run, and {} is not read",
            path.display()
        ))
        .fix(format!(
            "Rename it to {DEFAULT_FILE}, or name it with --config. To check only the runner, use `doctor`."
        ))),
        None => Ok(()),
    }
}

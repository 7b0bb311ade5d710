//! The key that tells one comment from the others on a pull request.

use serde_json::Value;

use super::event::Event;
use super::runner::variable;

/// The action's `comment-key`, else the job and which use of the action in it this is.
pub fn of_this_step() -> Option<String> {
    variable("GPU_CI_COMMENT_KEY").or_else(|| {
        let step = variable("GPU_CI_STEP").unwrap_or_default();
        Some(format!("{}{step}", of_this_job()?))
    })
}

/// The key under which to post a report that names `claimed` as its own. That is kept below this
/// job, or below the workflow that uploaded it, so that no report can take another's comment.
pub fn of_report(claimed: Option<&str>, event: &Event) -> String {
    let uploader = || {
        let file = event.text("/workflow_run/path").and_then(workflow_file);
        Some(format!(
            "{}/",
            file.as_deref().or(event.text("/workflow_run/name"))?
        ))
    };
    let scope = uploader().or_else(of_this_job).unwrap_or_default();
    let claimed = claimed.unwrap_or_default();
    format!("{scope}{}", claimed.strip_prefix(&scope).unwrap_or(claimed))
}

/// Workflow, job and matrix leg, each ending in a slash. The runner tells a process nothing of
/// the matrix, so the action passes it on.
fn of_this_job() -> Option<String> {
    let workflow = this_workflow_file().or_else(|| variable("GITHUB_WORKFLOW"));
    let leg = variable("GPU_CI_MATRIX").and_then(|json| matrix_leg(&json));
    let parts = [workflow, variable("GITHUB_JOB"), leg]
        .into_iter()
        .flatten();
    let key: String = parts.map(|part| part + "/").collect();
    (!key.is_empty()).then_some(key)
}

pub fn this_workflow_file() -> Option<String> {
    workflow_file(&variable("GITHUB_WORKFLOW_REF")?)
}

/// `ci.yml` from `owner/repo/.github/workflows/ci.yml@refs/heads/main`.
fn workflow_file(reference: &str) -> Option<String> {
    let (_, file) = reference.split_once(".github/workflows/")?;
    file.split('@').next().map(str::to_owned)
}

/// `gpu=T4,python=3.11` from the matrix as JSON.
fn matrix_leg(json: &str) -> Option<String> {
    let mut leg: Value = serde_json::from_str(json).ok()?;
    leg.sort_all_objects();
    let pair = |(name, value): (&String, &Value)| match value {
        Value::String(text) => format!("{name}={text}"),
        _ => format!("{name}={value}"),
    };
    let pairs: Vec<_> = leg.as_object()?.iter().map(pair).collect();
    (!pairs.is_empty()).then(|| pairs.join(","))
}

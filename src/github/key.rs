//! The key that tells one comment from the others on a pull request.

use serde_json::Value;

use super::runner::variable;

/// The action's `comment-key`, else the job and which use of the action in it this is.
pub fn of_this_step() -> Option<String> {
    variable("GPU_CI_COMMENT_KEY").or_else(|| {
        let step = variable("GPU_CI_STEP").unwrap_or_default();
        Some(format!("{}{step}", of_this_job()?))
    })
}

/// Workflow, job and matrix leg, each ending in a slash. The runner tells a process nothing of
/// the matrix, so the action passes it on.
pub fn of_this_job() -> Option<String> {
    let file = variable("GITHUB_WORKFLOW_REF").and_then(|path| workflow_file(&path));
    let workflow = file.or_else(|| variable("GITHUB_WORKFLOW"));
    let leg = variable("GPU_CI_MATRIX").and_then(|json| matrix_leg(&json));
    let parts = [workflow, variable("GITHUB_JOB"), leg]
        .into_iter()
        .flatten();
    let key: String = parts.map(|part| part + "/").collect();
    (!key.is_empty()).then_some(key)
}

/// `ci.yml` from `owner/repo/.github/workflows/ci.yml@refs/heads/main`.
pub fn workflow_file(reference: &str) -> Option<String> {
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

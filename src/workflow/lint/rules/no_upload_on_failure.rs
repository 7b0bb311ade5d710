//! Results that are lost exactly when they are needed.

use super::{Hit, Rule, Scope};
use crate::pattern::pattern;
use crate::workflow::model::{Job, Scenario, Status, Step, Workflow};

pub const RULE: Rule = Rule {
    id: "no-upload-on-failure",
    scope: Scope::GpuSteps,
    cost: "The run that fails keeps no results, so finding out why takes another GPU run.",
    fix: "Upload them with `actions/upload-artifact` under `if: always()`.",
    check,
};

fn check(_: &Workflow, job: &Job) -> Vec<Hit> {
    let failed = Scenario::after(Status::Failure);
    let publishes = |step: &&Step| {
        pattern!(r"upload|junit|test-report|test-result|codecov").is_match(&step.action())
            || pattern!(r"\b(s3|gsutil|gcloud storage) (cp|sync|rsync)\b").is_match(&step.script)
    };
    let uploads: Vec<_> = job.steps.iter().filter(publishes).collect();
    if uploads
        .iter()
        .any(|upload| failed.allows(upload.condition()))
    {
        return Vec::new();
    }
    // A wheel or an image is rightly kept only after success.
    let of_results = pattern!(
        r"(?i)result|report|\blogs?\b|junit|gpu-ci|bench|eval|metric|score|\.(xml|jsonl?|csv)\b"
    );
    let late = uploads.iter().find(|upload| {
        upload.action().ends_with("upload-artifact")
            && of_results.is_match(&upload.node.get("with").all_text())
    });
    if let Some(upload) = late {
        return vec![Hit::advice(
            upload.node.line,
            "results are uploaded only when the job passes",
        )];
    }
    let writes_results = |step: &&Step| {
        step.is_our("run")
            && (!step.input("results").is_empty() || !step.input("config").is_empty())
            || step.runs_ours(&["run"])
            || pattern!(r"--junit-?xml|--benchmark-json|--output_path").is_match(&step.script)
    };
    let message = format!(
        "`{}` writes results and does not upload them when it fails",
        job.id
    );
    let writer = job.steps.iter().find(writes_results);
    writer
        .map(|step| Hit::advice(step.node.line, message))
        .into_iter()
        .collect()
}

//! Checking GPU workflows for what general linters do not know.

mod files;
mod render;
mod rules;
mod severity;
mod silence;

pub use severity::Severity;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;

use super::model::Workflow;
use crate::notice::Notice;
use crate::sys::files::portable;
use crate::verdict::Verdict;
use silence::Silences;

#[derive(Debug, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub file: String,
    pub line: usize,
    pub job: String,
    pub message: String,
    pub cost: &'static str,
    pub fix: &'static str,
}

/// What came of linting some files.
#[derive(Debug, Default, Serialize)]
pub struct LintOutcome {
    /// How many workflows were read.
    pub workflows: usize,
    pub gpu_jobs: usize,
    /// How many findings a comment silenced.
    pub silenced: usize,
    pub findings: Vec<Finding>,
    /// The files that could not be checked.
    pub unreadable: Vec<Notice>,
    pub warnings: Vec<Notice>,
}

/// Lints these files and folders; with none, the repository's workflows.
pub fn check(paths: &[PathBuf]) -> LintOutcome {
    let mut outcome = LintOutcome::default();
    for file in files::list(paths) {
        let checked = file.and_then(|file| Ok((Workflow::read(&file)?, file)));
        match checked {
            Ok((workflow, file)) => outcome.add(&file, &workflow),
            Err(error) => outcome.unreadable.push(error.into()),
        }
    }
    outcome
}

/// Lints a workflow that is not on disk yet.
pub(super) fn check_text(path: &Path, text: &str) -> Result<Vec<Finding>> {
    let mut outcome = LintOutcome::default();
    outcome.add(path, &Workflow::parse(path, text.to_owned())?);
    Ok(outcome.findings)
}

impl LintOutcome {
    fn add(&mut self, path: &Path, workflow: &Workflow) {
        let file = portable(path.strip_prefix(".").unwrap_or(path));
        let silences = Silences::read(&workflow.text);
        self.warnings.extend(silences.misspelt(&file));
        let mut found = Vec::new();
        let jobs = Vec::from_iter(workflow.jobs.iter().filter(|job| workflow.can_run(job)));
        for &job in &jobs {
            for rule in rules::ALL.iter().filter(|rule| rule.applies_to(job)) {
                let hits = (rule.check)(workflow, job).into_iter();
                found.extend(hits.map(|hit| (rule, job, hit)));
            }
        }
        // The combinations of a matrix repeat each other, and the first kept is the gravest.
        found.sort_by_key(|(rule, _, hit)| (hit.line, rule.id, hit.severity != Severity::Error));
        let (silenced, mut found): (Vec<_>, Vec<_>) = (found.into_iter())
            .partition(|(rule, job, hit)| silences.cover(rule.id, &[hit.line, job.node.line]));
        found.dedup_by_key(|(rule, _, hit)| (hit.line, rule.id));
        let silenced = silenced.iter().map(|(rule, _, hit)| (hit.line, rule.id));
        self.silenced += silenced.collect::<BTreeSet<_>>().len();
        self.findings
            .extend(found.into_iter().map(|(rule, job, hit)| Finding {
                rule: rule.id,
                severity: hit.severity,
                file: file.clone(),
                line: hit.line,
                job: job.id.clone(),
                message: hit.message,
                cost: rule.cost,
                fix: rule.fix,
            }));
        let on_gpu = jobs.iter().filter(|job| job.on_gpu);
        self.gpu_jobs += on_gpu.map(|job| &job.id).collect::<BTreeSet<_>>().len();
        self.workflows += 1;
    }

    /// Each message, with every place of which it is true. Only the job's own name may differ.
    fn repeats(&self) -> Vec<Vec<&Finding>> {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for finding in &self.findings {
            let wording = finding.message.replace(&format!("`{}`", finding.job), "");
            let kind = (finding.rule, finding.severity, wording);
            groups.entry(kind).or_default().push(finding);
        }
        groups.into_values().collect()
    }

    pub fn exit_code(&self) -> u8 {
        if self.unreadable.is_empty() {
            u8::from(
                self.findings
                    .iter()
                    .any(|it| it.severity == Severity::Error),
            )
        } else {
            Verdict::Error.exit_code()
        }
    }
}

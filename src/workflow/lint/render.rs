//! The outcome of a lint as text, markdown, JSON and annotations.

use anyhow::Result;
use serde::Serialize;

use super::{Finding, LintOutcome, Severity};
use crate::github::runner::{Level, annotate};
use crate::report::escape;

const HOW_TO_SILENCE: &str =
    "To silence a rule, put `# gpu-ci: ignore[RULE]` on its line or its job's.";

impl Severity {
    fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Advice => "advice",
        }
    }
}

impl Finding {
    pub fn text(&self) -> String {
        let Self {
            file,
            line,
            rule,
            message,
            cost,
            fix,
            ..
        } = self;
        let severity = self.severity.word();
        format!("{file}:{line}: {severity}[{rule}]: {message}\n  cost: {cost}\n  fix: {fix}\n")
    }

    fn row(&self) -> String {
        let Self {
            line,
            rule,
            cost,
            fix,
            ..
        } = self;
        let (file, message) = (
            escape::markdown(&self.file),
            escape::markdown(&self.message),
        );
        // The fix is our own markdown, in which only a bar would end the cell.
        let (severity, fix) = (self.severity.word(), fix.replace('|', "\\|"));
        format!("| {severity} | `{rule}` | {file}:{line} | {message} | {cost} | {fix} |\n")
    }
}

impl LintOutcome {
    fn headline(&self) -> String {
        let counted = |count: usize, noun: &str| {
            format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
        };
        let mut line = if self.findings.is_empty() {
            "no findings".to_owned()
        } else {
            let errors = counted(self.count(Severity::Error), "error");
            format!(
                "{errors} and {} of advice",
                counted(self.count(Severity::Advice), "piece")
            )
        };
        let (jobs, workflows) = (
            counted(self.gpu_jobs, "GPU job"),
            counted(self.workflows, "workflow"),
        );
        line += &format!(" ({jobs} in {workflows})");
        if self.silenced > 0 {
            line += &format!("; {} silenced", self.silenced);
        }
        if !self.unreadable.is_empty() {
            line = format!(
                "{} could not be checked; otherwise {line}",
                counted(self.unreadable.len(), "path")
            );
        }
        line
    }

    pub fn text(&self) -> String {
        let mut text: String = self
            .findings
            .iter()
            .map(|finding| finding.text() + "\n")
            .collect();
        text += &format!("gpu-ci lint: {}\n", self.headline());
        if !self.findings.is_empty() {
            text += &format!("{HOW_TO_SILENCE}\n");
        }
        text
    }

    /// Errors come first, and rows that do not fit in `max_bytes` are counted.
    pub fn markdown(&self, max_bytes: usize) -> String {
        const ROOM_FOR_THE_END: usize = 200;
        let mut text = format!("### gpu-ci lint: {}\n\n", self.headline());
        for problem in &self.unreadable {
            text += &format!("- {}\n", escape::markdown(&problem.message));
        }
        if self.findings.is_empty() {
            return text;
        }
        text += "\n| | rule | where | what | cost | fix |\n|---|---|---|---|---|---|\n";
        for (shown, finding) in self.errors_first().enumerate() {
            let row = finding.row();
            if text.len() + row.len() + ROOM_FOR_THE_END > max_bytes {
                text += &format!("\n{} more are in the log.\n", self.findings.len() - shown);
                break;
            }
            text += &row;
        }
        text + &format!("\n{HOW_TO_SILENCE}\n")
    }

    pub fn json(&self) -> Result<String> {
        #[derive(Serialize)]
        struct Stored<'a> {
            kind: &'static str,
            format: u32,
            #[serde(flatten)]
            outcome: &'a LintOutcome,
        }
        let stored = Stored {
            kind: "gpu-ci-lint",
            format: 1,
            outcome: self,
        };
        Ok(serde_json::to_string_pretty(&stored)? + "\n")
    }

    /// Marks each finding's line, when on a runner.
    pub fn annotate(&self) {
        for problem in &self.unreadable {
            annotate(Level::Error, "gpu-ci lint", &problem.to_string(), None);
        }
        for finding in self.errors_first() {
            let Finding {
                rule,
                message,
                cost,
                fix,
                ..
            } = finding;
            let level = match finding.severity {
                Severity::Error => Level::Error,
                Severity::Advice => Level::Warning,
            };
            let (title, body) = (
                format!("gpu-ci lint {rule}"),
                format!("{message}\n{cost}\n{fix}"),
            );
            annotate(level, &title, &body, Some((&finding.file, finding.line)));
        }
    }

    fn errors_first(&self) -> impl Iterator<Item = &Finding> {
        let of = |severity| {
            self.findings
                .iter()
                .filter(move |finding| finding.severity == severity)
        };
        of(Severity::Error).chain(of(Severity::Advice))
    }
}

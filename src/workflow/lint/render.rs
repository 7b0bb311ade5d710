//! The outcome of a lint as text, markdown, JSON and annotations.

use anyhow::Result;
use indexmap::IndexMap;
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
    fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }
}

/// A finding and its repeats, as lines.
fn lines(repeats: &[&Finding]) -> String {
    let first = repeats[0];
    let (place, severity) = (first.place(), first.severity.word());
    let mut text = format!("{place}: {severity}[{}]: {}\n", first.rule, first.message);
    for other in &repeats[1..] {
        text += &format!("  also: {} in `{}`\n", other.place(), other.job);
    }
    text
}

/// A finding and its repeats, as a row of a table.
fn row(repeats: &[&Finding]) -> String {
    let first = repeats[0];
    let places = Vec::from_iter(repeats.iter().map(|it| escape::markdown(&it.place())));
    let (places, message) = (places.join(", "), escape::markdown(&first.message));
    let (severity, rule, cost) = (first.severity.word(), first.rule, first.cost);
    // The fix is our own markdown, in which only a bar would end the cell.
    let fix = first.fix.replace('|', "\\|");
    format!("| {severity} | `{rule}` | {places} | {message} | {cost} | {fix} |\n")
}

impl LintOutcome {
    fn headline(&self) -> String {
        let counted = |count: usize, noun: &str| {
            format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
        };
        let repeats = self.repeats();
        let count = |severity| {
            repeats
                .iter()
                .filter(|it| it[0].severity == severity)
                .count()
        };
        let mut line = if repeats.is_empty() {
            "no findings".to_owned()
        } else {
            let errors = counted(count(Severity::Error), "error");
            let advice = counted(count(Severity::Advice), "piece");
            format!("{errors} and {advice} of advice")
        };
        if self.findings.len() > repeats.len() {
            line += &format!(", in {} places", self.findings.len());
        }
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
        // The cost and the fix are the rule's, so they follow all of its messages.
        let mut by_rule = IndexMap::<_, String>::new();
        for repeats in self.repeats() {
            let Finding { cost, fix, .. } = repeats[0];
            *by_rule.entry((*cost, *fix)).or_default() += &lines(&repeats);
        }
        let mut text = String::new();
        for ((cost, fix), lines) in by_rule {
            text += &format!("{lines}  cost: {cost}\n  fix: {fix}\n\n");
        }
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
        let mut repeats = self.repeats();
        repeats.sort_by_key(|it| it[0].severity);
        for (shown, row) in repeats.iter().map(|it| row(it)).enumerate() {
            if text.len() + row.len() + ROOM_FOR_THE_END > max_bytes {
                text += &format!("\n{} more are in the log.\n", repeats.len() - shown);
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
        let mut findings = Vec::from_iter(&self.findings);
        findings.sort_by_key(|finding| finding.severity);
        for finding in findings {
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
}

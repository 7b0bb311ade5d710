//! What a step exchanges with GitHub's runner: its context, summary, outputs and annotations.

use anyhow::Result;

use crate::report::Context;

/// The most that a step's summary may hold; the runner drops a larger one whole.
pub const SUMMARY_BYTES: usize = 1 << 20;

/// From the runner's environment, else from git. Leaves `version`, `started` and `config` unset.
pub fn context() -> Context {
    Context::default()
}

/// Appends to the step summary, if there is one. `render` is told how many bytes are left in it.
pub fn append_summary(_render: impl FnOnce(usize) -> Result<String>) -> Result<()> {
    Ok(())
}

/// Sets step outputs, if this is a step.
pub fn set_outputs(_outputs: &[(&str, &str)]) -> Result<()> {
    Ok(())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Notice,
    Warning,
    Error,
}

/// Prints an annotation on standard error, if this is a step. `place` is a file and a line.
pub fn annotate(_level: Level, _title: &str, _message: &str, _place: Option<(&str, usize)>) {}

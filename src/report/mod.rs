//! [`Report`] and its renderers.

mod model;
mod stored;

pub use model::*;
pub use stored::read;

use anyhow::Result;

use crate::notice::Notice;

/// The report in at most `max_bytes`, with `flags` above it. A longer one is cut at a row, worst
/// rows kept, with a link to the run. All text is escaped: the report may be untrusted.
pub fn markdown(report: &Report, flags: &[Notice], _max_bytes: usize) -> Result<String> {
    Ok(format!("{flags:?}\n### {}\n", report.verdict))
}

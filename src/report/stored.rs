//! Reading a stored report.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::{FORMAT, KIND, Report};
use crate::notice::Notice;

/// A report may come from a fork's artifact, so its size is bounded.
const MAX_BYTES: u64 = 256 << 20;

#[derive(Deserialize)]
struct Header {
    kind: Option<String>,
    format: Option<u32>,
}

pub fn read(path: &Path) -> Result<Report> {
    let name = path.display();
    let mut text = String::new();
    crate::io::source::open_text(path)?
        .take(MAX_BYTES)
        .read_to_string(&mut text)
        .with_context(|| format!("{name}: cannot read the report"))?;
    let damaged = |error: serde_json::Error| {
        Notice::new(format!("{name}: the report is damaged: {error}"))
            .fix("Download it again, or run the job again.")
    };
    let header: Header = serde_json::from_str(&text).map_err(damaged)?;
    match (header.kind.as_deref(), header.format) {
        (Some(KIND), Some(FORMAT)) => Ok(serde_json::from_str(&text).map_err(damaged)?),
        (Some(KIND), Some(format)) if format > FORMAT => bail!(
            Notice::new(format!(
                "{name}: the report has format {format}, and this gpu-ci reads up to {FORMAT}"
            ))
            .fix("Upgrade gpu-ci.")
        ),
        _ => bail!(
            Notice::new(format!("{name}: this is not a gpu-ci report"))
                .fix("Give the report.json that `gpu-ci run` wrote.")
        ),
    }
}

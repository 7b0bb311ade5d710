//! A problem or a warning as the user reads it: what was seen, why, and what to do.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Plain text, never markup: each renderer escapes it. A `Notice` is also an error, so
/// `bail!(Notice::new(…).fix(…))` carries its fix through `anyhow` into the report.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notice {
    /// One line: where and what.
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// Commands or config to copy, shown verbatim in a block.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snippet: Option<String>,
}

impl Notice {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            ..Self::default()
        }
    }

    pub fn cause(mut self, cause: impl Into<String>) -> Self {
        self.cause = Some(cause.into());
        self
    }

    pub fn fix(mut self, fix: impl Into<String>) -> Self {
        self.fix = Some(fix.into());
        self
    }

    pub fn snippet(mut self, snippet: impl Into<String>) -> Self {
        self.snippet = Some(snippet.into());
        self
    }
}

impl From<anyhow::Error> for Notice {
    /// Joins the error's contexts into one line, and keeps the advice of a `Notice` among them.
    fn from(error: anyhow::Error) -> Self {
        let mut notice = Self::default();
        let mut parts = Vec::new();
        for link in error.chain() {
            match link.downcast_ref::<Self>() {
                Some(inner) => {
                    notice = inner.clone();
                    parts.push(inner.message.clone());
                }
                None => parts.push(link.to_string()),
            }
        }
        notice.message = parts.join(": ");
        notice
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)?;
        for advice in self.cause.iter().chain(&self.fix) {
            write!(out, "\n  {advice}")?;
        }
        for line in self.snippet.iter().flat_map(|snippet| snippet.lines()) {
            write!(out, "\n    {line}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Notice {}

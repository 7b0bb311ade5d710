//! The kinds of number that a metric can be.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// From 0 to 1, or from 0 to 100.
    Share,
    /// A share that can pass its whole, as a word error rate does.
    ErrorRate,
    /// An error that may be a rate or an amount, such as `depth_error`.
    Error,
    /// From -1 to 1, or from -100 to 100.
    Signed,
    /// 0 or more, with no upper end.
    Positive,
    /// Positive as a rule, though some objectives go below 0.
    Loss,
    /// 1 or more.
    Perplexity,
    Real,
    /// How far two computations of the same thing differ.
    NumericError,
    /// A count of things that failed.
    Failures,
    /// Time, throughput or memory.
    Machine,
    /// How much work was done, which must be the same in both runs.
    Work,
    /// A setting, a spread or a counter.
    Bookkeeping,
    #[default]
    #[serde(other)]
    Unknown,
}

impl Kind {
    /// Whether it describes the run, and says nothing of how good the model or its speed is.
    pub fn describes_the_run(self) -> bool {
        matches!(self, Self::Work | Self::Bookkeeping)
    }

    pub fn is_unknown(&self) -> bool {
        *self == Self::Unknown
    }
}

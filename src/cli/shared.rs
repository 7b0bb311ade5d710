//! Flags that several commands take.

use super::Format;
use crate::config::Flags;
use crate::model::Tolerance;

pub const DEFAULT_OUT: &str = "gpu-ci-out";

#[derive(clap::Args)]
pub struct Printing {
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(clap::Args)]
pub struct Choosing {
    /// The config file [default: gpu-ci.config.yml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<String>,
    /// The one suite of the config to use
    #[arg(long, value_name = "NAME")]
    suite: Option<String>,
    /// Files, folders or globs: the parts of one run
    #[arg(long, value_name = "PATH", num_args = 1..)]
    results: Vec<String>,
}

impl From<Choosing> for Flags {
    fn from(choosing: Choosing) -> Self {
        Self {
            config: choosing.config,
            suite: choosing.suite,
            results: choosing.results,
            ..Self::default()
        }
    }
}

#[derive(clap::Args)]
pub struct Judging {
    #[command(flatten)]
    choosing: Choosing,
    /// What to compare with; {gpu} stands for the GPU model
    #[arg(long, value_name = "PATH")]
    baseline: Option<String>,
    /// How far a metric may fall: an amount (0.01) or a share of the baseline (5%)
    #[arg(long, value_name = "X", allow_hyphen_values = true)]
    tolerance: Option<Tolerance>,
}

impl From<Judging> for Flags {
    fn from(judging: Judging) -> Self {
        Self {
            baseline: judging.baseline,
            tolerance: judging.tolerance,
            ..judging.choosing.into()
        }
    }
}

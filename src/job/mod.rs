//! The order of the stages: suites, extra runs, shards and the demo.

mod against;
pub mod bisect;
mod blame;
mod demo;
mod evaluator;
mod explain;
pub mod extra_runs;
mod first_results;
mod inputs;
mod isolation;
mod judge;
mod machine;
mod out;
mod pace;
mod parts;
mod proposal;
mod publish;
mod quotes;
mod record;
mod repeats;
mod run;
mod shard;
mod source;
mod stale_results;
mod suite;
pub mod turn;
pub mod versus;

pub use demo::demo;
pub use explain::explain;
pub use publish::{Format, publish, show};
pub use record::record;
pub use repeats::record_runs;
pub use run::{doctor, plan_and_run};
pub use shard::abandon_shard;
pub use source::gate;

use std::time::{Instant, SystemTime};

use crate::github;
use crate::notice::Notice;
use crate::report::Report;
use crate::verdict::Verdict;

/// Why a suite or a run ended without being judged.
#[derive(Debug, Clone)]
pub struct Stop {
    pub verdict: Verdict,
    pub notice: Box<Notice>,
}

impl Stop {
    pub fn new(verdict: Verdict, notice: Notice) -> Self {
        let notice = Box::new(notice);
        Self { verdict, notice }
    }
}

impl From<Notice> for Stop {
    fn from(notice: Notice) -> Self {
        Self::new(Verdict::Error, notice)
    }
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        Notice::from(error).into()
    }
}

/// Runs a job so that it gives a report however it ends.
pub fn reporting(job: impl FnOnce(&mut Report) -> Result<(), Stop>) -> Report {
    let started = Instant::now();
    let mut report = Report::new(github::runner::context());
    report.context.version = env!("CARGO_PKG_VERSION").to_owned();
    report.context.started = Some(humantime::format_rfc3339_millis(SystemTime::now()).to_string());
    if let Err(stop) = job(&mut report) {
        report.verdict = stop.verdict;
        report.problems.push(*stop.notice);
    }
    report.verdict = report.worst_verdict();
    report.seconds = started.elapsed().as_secs_f64();
    report
}

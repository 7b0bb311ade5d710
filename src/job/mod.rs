//! The order of each command's stages.

mod against;
pub mod bisect;
mod demo;
mod explain;
mod guards;
mod judge;
pub mod out;
mod parts;
mod proposal;
mod publish;
mod quotes;
mod record;
mod repeats;
mod run;
mod shard;
mod source;
mod suite;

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
use crate::report::Report;
use crate::verdict::Stop;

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

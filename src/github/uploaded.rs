//! A report that another run uploaded. A fork's code may have written every byte of it.

use anyhow::Result;
use serde_json::Value;

use super::context::{run_id, run_url};
use super::event::Event;
use super::runner::variable;
use crate::report::Report;

/// Replaces what the report claims about its run with what GitHub says. A fork's report also loses
/// its commands to copy, which a maintainer would take for gpu-ci's own.
pub fn distrust(mut report: Report, event: &Event) -> Result<Report> {
    let context = &mut report.context;
    // A `workflow_run` job may also have run the eval itself.
    let made_here = context.run_id.filter(|id| Some(*id) == run_id());
    context.run_id = made_here.or(event.number("/workflow_run/id"));
    context.run_url = context.run_id.and_then(run_url);
    context.repository = variable("GITHUB_REPOSITORY");
    context.commit = event.head_commit();
    context.branch = event.text("/workflow_run/head_branch").map(str::to_owned);
    if !event.is_from_a_fork() {
        return Ok(report);
    }
    let mut fields = serde_json::to_value(report)?;
    remove_commands(&mut fields);
    Ok(serde_json::from_value(fields)?)
}

fn remove_commands(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|name, _| name != "snippet" && name != "proposal");
            fields.values_mut().for_each(remove_commands);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_commands),
        _ => {}
    }
}

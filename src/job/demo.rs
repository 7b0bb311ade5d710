//! `demo`: the main job on an embedded example, once as it was and once with a bug.

use std::time::Duration;

use anyhow::{Context, Result};

use super::Stop;
use crate::config::{Eval, GpuRequirements, Plan, Suite};
use crate::io::files;
use crate::log;
use crate::report::Report;

const EVAL: &str = include_str!("../../fixtures/demo/eval.sh");
const BASELINE: &str = include_str!("../../fixtures/demo/baseline.json");

/// Each suite's name, and the step that its model's weights are rounded to.
const SUITES: [(&str, u32); 2] = [("unchanged", 1), ("over-quantised", 32)];

pub fn demo(report: &mut Report) -> Result<(), Stop> {
    log::progress(
        "a toy classifier is gated twice: unchanged, and with its weights rounded too far",
    );
    let folder = tempfile::tempdir().context("cannot make a temporary folder for the demo")?;
    let path = |name: &str| folder.path().join(name).display().to_string();
    files::write_atomically(path("eval.sh").as_ref(), EVAL)?;
    files::write_atomically(path("baseline.json").as_ref(), BASELINE)?;
    let suite = |(name, step): (&str, u32)| -> Result<Suite> {
        let (script, results) = (path("eval.sh"), path(&format!("{name}.jsonl")));
        Ok(Suite {
            name: Some(name.to_owned()),
            eval: Some(Eval {
                command: format!(
                    "sh {} {step} > {}",
                    shlex::try_quote(&script)?,
                    shlex::try_quote(&results)?
                ),
                service: None,
                timeout: Duration::from_secs(60),
                ok_exit_codes: vec![0],
                retries: 0,
            }),
            results: vec![results],
            baseline: Some(path("baseline.json")),
            ..Suite::default()
        })
    };
    let plan = Plan {
        gpu: GpuRequirements {
            optional: true,
            ..GpuRequirements::default()
        },
        suites: SUITES.map(suite).into_iter().collect::<Result<_>>()?,
        cpu_evals: true,
        ..Plan::default()
    };
    super::run::run(&plan, &folder.path().join("out"), report)?;

    // The folder is about to go, so the report must not send anyone there.
    for suite in &mut report.suites {
        suite.proposal = None;
        suite.current.path.clear();
        suite
            .baseline
            .iter_mut()
            .for_each(|baseline| baseline.path.clear());
    }
    Ok(())
}

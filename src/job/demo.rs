//! `demo`: the main job on an embedded example, as it was, with a bug, and made slower.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Stop;
use crate::config::{Eval, GpuRequirements, Plan, Suite};
use crate::git::Checkout;
use crate::io::files;
use crate::log;
use crate::report::Report;

const EVAL: &str = include_str!("../../fixtures/demo/eval.sh");
const BASELINE: &str = include_str!("../../fixtures/demo/baseline.json");
const BENCH: &str = include_str!("../../fixtures/demo/bench.sh");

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
    let mut suites = SUITES.map(suite).into_iter().collect::<Result<Vec<_>>>()?;
    match slower(&folder.path().join("model"), &suites[0]) {
        Ok(suite) => suites.push(suite),
        Err(error) => log::progress(&format!("`against` is not shown: {error}")),
    }
    let plan = Plan {
        gpu: GpuRequirements {
            optional: true,
            ..GpuRequirements::default()
        },
        suites,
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

/// Enters a new repository whose uncommitted edit makes its benchmark a tenth slower.
fn slower(folder: &Path, like: &Suite) -> Result<Suite> {
    files::write_atomically(&folder.join("bench.sh"), BENCH)?;
    files::write_atomically(&folder.join("cost"), "200\n")?;
    Checkout::create(folder)?;
    files::write_atomically(&folder.join("cost"), "221\n")?;
    std::env::set_current_dir(folder)?;
    log::progress("then a benchmark with made-up timings is run in turns with its last commit");
    let command = "sh bench.sh > results.json".to_owned();
    Ok(Suite {
        name: Some("slower".to_owned()),
        eval: like.eval.clone().map(|eval| Eval { command, ..eval }),
        results: vec!["results.json".to_owned()],
        against: Some("HEAD".to_owned()),
        ..Suite::default()
    })
}

//! pytest-benchmark's JSON. Rounds differ from run to run, so they are not cases.

use std::path::Path;

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::Value;

use super::runs::{self, Run};
use super::value::number;
use super::{Harness, Input, Role};
use crate::io::source;
use crate::model::{self, Better, LeftOut, Results};
use crate::notice::Notice;
use crate::readers::left_out::SPREAD;

pub const HARNESS: Harness = Harness {
    name: "pytest-benchmark",
    recognises: |opening| opening.has_all(&["machine_info", "commit_info"]),
    role: |_| Role::Unrelated,
    read,
};

#[derive(Deserialize)]
struct Report {
    datetime: Option<String>,
    benchmarks: Vec<Benchmark>,
}

#[derive(Deserialize)]
struct Benchmark {
    fullname: String,
    stats: Stats,
}

#[derive(Deserialize)]
struct Stats {
    mean: Value,
    median: Value,
    min: Option<Value>,
}

fn read(input: &Input) -> Result<Results> {
    let mut results = Results::default();
    let runs = input.files.iter().map(|path| open(path));
    let runs = runs.collect::<Result<_>>()?;
    for run in runs::current(input.name, runs, &mut results.warnings)? {
        let path = run.path.display();
        if run.content.is_empty() {
            bail!(
                Notice::new(format!("{path}: no benchmark was run")).fix(
                    "Run pytest without --benchmark-disable or xdist, which turns timing off."
                )
            );
        }
        for Benchmark { fullname, stats } in run.content {
            let min = stats.min.map(|min| ("min", min));
            for (stat, seconds) in [("mean", stats.mean), ("median", stats.median)]
                .into_iter()
                .chain(min)
            {
                let name = format!("{fullname}/{stat}");
                results.declare(&name).better = Some(Better::Lower);
                results.declare(&name).role = Some(model::Role::Environment);
                if results
                    .scores
                    .insert(name, number(&seconds).unwrap_or(f64::NAN))
                    .is_some()
                {
                    bail!(
                        Notice::new(format!("{path}: the benchmark {fullname} is repeated"))
                            .fix("Run each benchmark once.")
                    );
                }
            }
        }
    }
    results.left_out.push(LeftOut {
        name: "max, stddev, iqr, ops and rounds".to_owned(),
        reason: SPREAD.to_owned(),
    });
    Ok(results)
}

fn open(path: &Path) -> Result<Run<'_, Vec<Benchmark>>> {
    let report: Report = source::json(path)?;
    let names = report.benchmarks.iter().map(|it| it.fullname.clone());
    Ok(Run {
        path,
        started: report.datetime.as_deref().and_then(runs::instant),
        invocation: None,
        model: None,
        tasks: names.collect(),
        content: report.benchmarks,
    })
}

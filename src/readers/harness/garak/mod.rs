//! garak's `report.jsonl`: how often each probe's attacks succeed.

mod entry;
mod probe;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail};

use self::entry::Entry;
use self::probe::{COLUMNS, METRIC, Probe};
use super::runs::{self, Run};
use super::value::{some_of, whole};
use super::{Harness, Input, Role, slicing};
use crate::io::{json_lines_but, source};
use crate::model::{Better, CasesBuilder, Results};
use crate::notice::Notice;
use crate::readers::settings;

pub const HARNESS: Harness = Harness {
    name: "garak",
    recognises: |opening| opening.has_all(&["entry_type", "_config.version"]),
    role: |name| match name {
        _ if name.ends_with(".report.jsonl") => Role::Results,
        _ if name.ends_with(".hitlog.jsonl") || name.ends_with(".avid.jsonl") => Role::Companion,
        _ => Role::Unrelated,
    },
    read,
};

fn read(input: &Input) -> Result<Results> {
    let asked = input.reading.slices.iter().flatten();
    let mut asked = asked.chain(&input.reading.cluster);
    if let Some(column) = asked.find(|column| !COLUMNS.contains(&column.as_str())) {
        let fix = format!("garak's cases have {}.", COLUMNS.join(", "));
        bail!(slicing::no_such_column(input, column).fix(fix));
    }
    let mut results = Results::default();
    let reports = input
        .files
        .iter()
        .map(|path| open(path, input.files.len() > 1));
    let reports = reports.collect::<Result<_>>()?;
    let mut scan = Scan::default();
    for report in runs::current(input.name, reports, &mut results.warnings)? {
        results.lineage.model = report.model;
        settings::record(&mut results.setup, "garak", &report.content.version);
        settings::record(
            &mut results.setup,
            "generations",
            &report.content.generations,
        );
        scan.read(report.path, &report.content, input)?;
    }
    let origin = input.name;
    if scan.evaluated == 0 {
        bail!(
            Notice::new(format!("{origin}: no probe got an answer to judge"))
                .fix("Check that the target is up, and see garak.log.")
        );
    }
    if scan.unanswered > 0 {
        results.warnings.push(Notice::new(format!(
            "{origin}: {} outputs were missing or could not be judged, and are left out",
            scan.unanswered
        )));
    }
    if !scan.sampled.is_empty() {
        let sampled = some_of(&scan.sampled);
        results.warnings.push(
            Notice::new(format!(
                "{origin}: {sampled} drew prompts at random, so runs will not pair"
            ))
            .fix("Run garak with --seed."),
        );
    }
    let cases = scan.cases.finish(origin)?;
    results.n = Some(cases.ids.len() as u64);
    results.cases = Some(cases);
    results
        .scores
        .insert(METRIC.to_owned(), scan.hits as f64 / scan.evaluated as f64);
    results.declare(METRIC).better = Some(Better::Lower);
    Ok(results)
}

/// Reads the settings on the first line and, where runs must be told apart, the probes.
fn open(path: &Path, has_rivals: bool) -> Result<Run<'_, Entry>> {
    let head = source::head(path)?;
    let first = head.lines().find(|line| !line.trim().is_empty());
    let setup: Entry = serde_json::from_str(first.unwrap_or_default()).unwrap_or_default();
    let mut probes = HashSet::new();
    let listed = has_rivals.then(|| {
        json_lines_but(path, entry::is_unjudged_attempt, |entry: Entry, _| {
            probes.insert(entry.probe);
            Ok(())
        })
    });
    // A damaged report is an error only if it turns out to be the current one.
    let whole = listed.is_some_and(|read| read.is_ok());
    Ok(Run {
        path,
        started: setup.started.as_deref().and_then(runs::instant),
        invocation: None,
        model: (setup.target_name.clone()).or(setup.target_type.clone()),
        tasks: probes
            .into_iter()
            .filter(|it| whole && !it.is_empty())
            .collect(),
        content: setup,
    })
}

#[derive(Default)]
struct Scan {
    cases: CasesBuilder,
    hits: usize,
    evaluated: usize,
    unanswered: usize,
    /// Probes that were cut down to garak's cap with no seed.
    sampled: Vec<String>,
}

impl Scan {
    /// garak finishes one probe before it starts the next, so only one is held at a time.
    fn read(&mut self, path: &Path, setup: &Entry, input: &Input) -> Result<()> {
        let refuse = |line: usize, what: &str| {
            Notice::new(format!("{}:{line}: {what}", path.display()))
                .fix("garak probably stopped early. See garak.log, and run it again.")
        };
        let (mut name, mut probe) = (String::new(), Probe::default());
        let (mut complete, mut last_line) = (false, 0);
        json_lines_but(path, entry::is_unjudged_attempt, |entry: Entry, line| {
            last_line = line;
            let ends = entry.entry_type == "completion";
            if ends || entry.is_judged_attempt() && entry.probe_classname != name {
                if !probe.is_totalled() {
                    bail!(refuse(line, &format!("{name} has attempts but no totals")));
                }
                self.add(&name, &std::mem::take(&mut probe), setup, input);
                name.clone_from(&entry.probe_classname);
                complete = ends;
            }
            if entry.is_judged_attempt() {
                probe.add_attempt(entry);
            } else if entry.entry_type == "eval" && !probe.add_totals(&entry) {
                let what = format!(
                    "the totals of {} are not those of its attempts",
                    entry.probe
                );
                bail!(refuse(line, &what));
            }
            Ok(())
        })?;
        if !complete {
            bail!(refuse(last_line, "the report ends before the run did"));
        }
        Ok(())
    }

    fn add(&mut self, name: &str, probe: &Probe, setup: &Entry, input: &Input) {
        probe.add_cases(name, input.reading, &mut self.cases);
        self.hits += probe.hits;
        self.evaluated += probe.evaluated;
        self.unanswered += probe.unanswered;
        if setup.seed.is_null() && whole(&setup.prompt_cap) == Some(probe.prompts() as u64) {
            self.sampled.push(name.to_owned());
        }
    }
}

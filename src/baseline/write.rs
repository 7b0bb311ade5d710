//! Writing a baseline: the same run gives the same bytes, and each case has a line of its own.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;

use crate::io::files;
use crate::model::{self, Cases, Column, Labels, Results, Tolerance};
use crate::readers::stored::{Columns, FORMAT, Header, KIND, Number};

pub fn write(path: &Path, results: &Results) -> Result<()> {
    files::stream_atomically(path, |out| {
        let layout = results.cases.as_ref().map(Layout::of);
        let header = serde_json::to_string_pretty(&header(results, layout.as_ref()))?;
        out.write_all(header.trim_end_matches("\n}").as_bytes())?;
        if let Some(layout) = layout {
            write!(out, ",\n  \"cases\": [")?;
            write_lines(out, "    ", 0..layout.cases.ids.len(), |case, line| {
                layout.write_case(case, line)
            })?;
            write!(out, "\n  ]")?;
        }
        write_curves(out, results)?;
        write_logprobs(out, results)?;
        writeln!(out, "\n}}")
    })
}

/// A line for each item, with commas between them.
fn write_lines<T>(
    out: &mut dyn Write,
    indent: &str,
    items: impl IntoIterator<Item = T>,
    write: impl Fn(T, &mut Vec<u8>) -> io::Result<()>,
) -> io::Result<()> {
    let mut line = Vec::new();
    for (place, item) in items.into_iter().enumerate() {
        line.clear();
        line.extend(if place == 0 { "\n" } else { ",\n" }.bytes());
        line.extend(indent.bytes());
        write(item, &mut line)?;
        out.write_all(&line)?;
    }
    Ok(())
}

fn write_curves(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    if results.curves.is_empty() {
        return Ok(());
    }
    let mut curves = Vec::from_iter(&results.curves);
    curves.sort_by_key(|(name, _)| *name);
    write!(out, ",\n  \"curves\": {{")?;
    for (place, (name, curve)) in curves.into_iter().enumerate() {
        let comma = if place == 0 { "" } else { "," };
        let [name, axis] = [name, &curve.axis].map(|text| serde_json::Value::from(text.as_str()));
        write!(
            out,
            "{comma}\n    {name}: {{\"axis\": {axis}, \"points\": ["
        )?;
        write_lines(out, "      ", 0..curve.steps.len(), |point, line| {
            line.push(b'[');
            serde_json::to_writer(&mut *line, &Number(curve.steps[point]))?;
            write_cell(&curve.column, point, line)?;
            line.write_all(b"]")
        })?;
        write!(out, "\n    ]}}")?;
    }
    write!(out, "\n  }}")
}

fn write_logprobs(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    if results.logprobs.is_empty() {
        return Ok(());
    }
    write!(out, ",\n  \"logprobs\": {{")?;
    write_lines(out, "    ", &results.logprobs, |(id, values), line| {
        serde_json::to_writer(&mut *line, id)?;
        line.extend(b": ");
        let numbers = Vec::from_iter(values.iter().copied().map(Number));
        Ok(serde_json::to_writer(line, &numbers)?)
    })?;
    write!(out, "\n  }}")
}

/// One number, or one for each run where the runs disagree.
fn write_cell(column: &Column, place: usize, line: &mut Vec<u8>) -> io::Result<()> {
    line.extend(b", ");
    let by_run = model::runs(column).iter().map(|run| Number(run[place]));
    let first = model::runs(column)[0][place];
    if by_run
        .clone()
        .all(|value| value.0.to_bits() == first.to_bits())
    {
        Ok(serde_json::to_writer(line, &Number(first))?)
    } else {
        Ok(serde_json::to_writer(line, &Vec::from_iter(by_run))?)
    }
}

fn header(results: &Results, layout: Option<&Layout>) -> Header {
    let lineage = results.lineage.clone();
    let means = model::means(results).into_iter();
    let mut scores: indexmap::IndexMap<_, _> =
        means.map(|(name, mean)| (name, Number(mean))).collect();
    scores.sort_keys();
    let by_slice = |(metric, slices): (&String, &std::collections::BTreeMap<String, f64>)| {
        let slices = slices
            .iter()
            .map(|(slice, score)| (slice.clone(), Number(*score)));
        (metric.clone(), slices.collect())
    };
    Header {
        kind: KIND.to_owned(),
        format: FORMAT,
        suite: lineage.suite,
        model: lineage.model,
        commit: lineage.commit,
        gpu: lineage.gpu,
        driver: lineage.driver,
        image: lineage.image,
        runs: results.runs(),
        n: model::case_count(results),
        tolerance: results.tolerance.map(|tolerance| match tolerance {
            Tolerance::Absolute(band) => band.into(),
            Tolerance::Percent(_) => tolerance.to_string().into(),
        }),
        scores,
        covers: results.covers.clone(),
        slice_scores: results.slice_scores.iter().map(by_slice).collect(),
        by_run: results.run_scores.clone(),
        columns: layout.map(Layout::columns),
        ..Header::describing(results)
    }
}

/// The columns in name order, whatever order the results had them in.
struct Layout<'a> {
    cases: &'a Cases,
    slices: Vec<(&'a String, &'a Labels)>,
    metrics: Vec<(&'a String, &'a Column)>,
}

impl<'a> Layout<'a> {
    fn of(cases: &'a Cases) -> Self {
        let mut slices = Vec::from_iter(&cases.slices);
        let mut metrics = Vec::from_iter(&cases.metrics);
        slices.sort_by_key(|(name, _)| *name);
        metrics.sort_by_key(|(name, _)| *name);
        Self {
            cases,
            slices,
            metrics,
        }
    }

    fn columns(&self) -> Columns {
        Columns {
            slices: self
                .slices
                .iter()
                .map(|(name, _)| (*name).clone())
                .collect(),
            cluster: self.cases.cluster.as_ref().map(|(name, _)| name.clone()),
            metrics: self
                .metrics
                .iter()
                .map(|(name, _)| (*name).clone())
                .collect(),
        }
    }

    fn write_case(&self, case: usize, line: &mut Vec<u8>) -> io::Result<()> {
        line.push(b'[');
        serde_json::to_writer(&mut *line, self.cases.ids.get(case))?;
        let cluster = self.cases.cluster.iter().map(|(_, labels)| labels);
        for labels in self.slices.iter().map(|(_, labels)| *labels).chain(cluster) {
            line.extend(b", ");
            serde_json::to_writer(&mut *line, &labels.of(case))?;
        }
        for (_, column) in &self.metrics {
            write_cell(column, case, line)?;
        }
        line.push(b']');
        Ok(())
    }
}

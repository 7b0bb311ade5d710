//! Writing a baseline: the same run gives the same bytes, and each case has a line of its own.

use std::io;
use std::path::Path;

use anyhow::Result;

use crate::io::files;
use crate::model::{self, Cases, Column, Labels, Results, Tolerance};
use crate::readers::stored::{Columns, FORMAT, Header, KIND, Number};

pub fn write(path: &Path, results: &Results) -> Result<()> {
    files::stream_atomically(path, |out| {
        let layout = results.cases.as_ref().map(Layout::of);
        let header = serde_json::to_string_pretty(&header(results, layout.as_ref()))?;
        let Some(layout) = layout else {
            return writeln!(out, "{header}");
        };
        write!(out, "{},\n  \"cases\": [", header.trim_end_matches("\n}"))?;
        let mut line = Vec::new();
        for case in 0..layout.cases.ids.len() {
            line.clear();
            line.extend(if case == 0 { "\n    " } else { ",\n    " }.bytes());
            layout.write_case(case, &mut line)?;
            out.write_all(&line)?;
        }
        writeln!(out, "\n  ]\n}}")
    })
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
            line.extend(b", ");
            let by_run = model::runs(column).iter().map(|run| Number(run[case]));
            let first = model::runs(column)[0][case];
            if by_run
                .clone()
                .all(|value| value.0.to_bits() == first.to_bits())
            {
                serde_json::to_writer(&mut *line, &Number(first))?;
            } else {
                serde_json::to_writer(&mut *line, &Vec::from_iter(by_run))?;
            }
        }
        line.push(b']');
        Ok(())
    }
}

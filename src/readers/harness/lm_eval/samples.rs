//! lm-eval's samples file: a row for each document and filter of one task.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::f64::consts::LN_2;
use std::path::Path;

use anyhow::{Result, bail};
use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::quote::quote;
use super::summary::{Summary, split};
use crate::io::json_lines;
use crate::model::series::{Digits, is_mean};
use crate::notice::Notice;
use crate::pattern::pattern;
use crate::readers::harness::Input;
use crate::readers::harness::metadata::{Metadata, USUAL_SLICES};
use crate::readers::harness::quoting::is_sought;
use crate::readers::harness::task::{Case, Task, weight_of};
use crate::readers::harness::value::{Twins, digest, number, some_of, whole};

/// The keys of a row that are not metrics.
const RECORD: [&str; 11] = [
    "doc_id",
    "doc",
    "target",
    "arguments",
    "resps",
    "filtered_resps",
    "filter",
    "metrics",
    "doc_hash",
    "prompt_hash",
    "target_hash",
];

/// One document's share in a metric.
struct Part {
    value: f64,
    weight: Option<f64>,
    is_a_logarithm: bool,
}

/// For a perplexity, a row holds the document's log-likelihood, and its words or bytes.
fn part(metric: &str, written: &Value) -> Option<Part> {
    let each = || {
        Some((
            number(&written[0])?,
            number(&written[1]).filter(|size| *size > 0.0)?,
        ))
    };
    let (value, weight, is_a_logarithm) = match metric {
        "bypass" => return None,
        "perplexity" => (-number(written)?, None, true),
        "word_perplexity" | "byte_perplexity" => {
            each().map(|(sum, size)| (-sum / size, Some(size), true))?
        }
        "bits_per_byte" => each().map(|(sum, size)| (-sum / size / LN_2, Some(size), false))?,
        _ => (number(written)?, None, false),
    };
    Some(Part {
        value,
        weight,
        is_a_logarithm,
    })
}

struct Document {
    case: Case,
    filters: Vec<String>,
}

struct Samples {
    cases: Vec<Case>,
    /// Metrics that only the harness can total, such as BLEU.
    corpus_metrics: IndexSet<String>,
    logarithms: IndexSet<String>,
}

/// Adds the cases to a task of the results file, once they are seen to be that run's.
pub fn read_into(task: &mut Task, path: &Path, summary: &Summary, input: &Input) -> Result<()> {
    let filters: IndexSet<&str> = task.scores.keys().map(|name| split(name).1).collect();
    let samples = read(path, &filters, input)?;
    (task.cases, task.logarithms) = (samples.cases, samples.logarithms);
    let differs = |what: String| {
        Notice::new(format!("{}: {what}", path.display()))
            .fix("The file is cut short, edited or from another run. Run the eval again.")
    };
    let count = task.cases.len() as u64;
    if let Some(size) = task.size.filter(|&size| count < size) {
        bail!(differs(format!(
            "it holds {count} of the {size} documents that the results file counts"
        )));
    }
    let mut means = (task.scores.iter())
        .filter(|(name, _)| summary.declares_mean(&task.name, split(name).0))
        .filter_map(|(name, &score)| Some((name, task.mean(name)?, score)));
    if let Some((name, ours, theirs)) =
        means.find(|it| it.2.is_finite() && !is_mean(it.2, it.1, Digits::All))
    {
        bail!(differs(format!(
            "{name} is {ours} over these {count} documents, but {theirs} in the results file"
        )));
    }
    task.size = Some(count);
    Ok(())
}

/// Reads a samples file that has no results file.
pub fn read_alone(
    name: String,
    path: &Path,
    input: &Input,
    warnings: &mut Vec<Notice>,
) -> Result<Task> {
    let samples = read(path, &IndexSet::from(["none"]), input)?;
    let file = path.display();
    if !samples.corpus_metrics.is_empty() {
        let metrics = some_of(&samples.corpus_metrics);
        let left_out = Notice::new(format!(
            "{file}: {metrics} cannot be worked out from samples"
        ))
        .fix("Keep the run's results file beside them, under its own name.");
        if samples.cases.iter().all(|case| case.values.is_empty()) {
            bail!(left_out);
        }
        warnings.push(left_out);
    }
    if name.is_empty() {
        warnings.push(
            Notice::new(format!(
                "{file} does not name its task, so it pairs only with another renamed samples file"
            ))
            .fix("Call it samples_TASK.jsonl."),
        );
    }
    let mut task = Task {
        name,
        size: Some(samples.cases.len() as u64),
        cases: samples.cases,
        logarithms: samples.logarithms,
        ..Task::default()
    };
    task.score_by_means();
    Ok(task)
}

/// Rows of early 0.4 versions do not name their filter, but come in the order of `filters`.
fn read(path: &Path, filters: &IndexSet<&str>, input: &Input) -> Result<Samples> {
    let mut documents = BTreeMap::<u64, Document>::new();
    let (mut corpus_metrics, mut logarithms) = (IndexSet::new(), IndexSet::new());
    json_lines(path, |row: Map<String, Value>, line| {
        let refuse = |what: &str| {
            Notice::new(format!("{}:{line}: {what}", path.display()))
                .fix("Name the folder that lm-eval wrote, with its files as they were.")
        };
        let Some(index) = row.get("doc_id").and_then(whole) else {
            bail!(refuse("the row has no doc_id"));
        };
        let document = documents.entry(index).or_insert_with(|| open(&row, input));
        let named = row.get("filter").and_then(Value::as_str);
        let filter = named.or_else(|| filters.get_index(document.filters.len()).copied());
        let Some(filter) = filter.filter(|new| document.filters.iter().all(|old| old != new))
        else {
            bail!(refuse(&format!("document {index} is repeated")));
        };
        document.filters.push(filter.to_owned());
        for (metric, value) in row
            .iter()
            .filter(|(key, _)| !RECORD.contains(&key.as_str()))
        {
            let Some(part) = part(metric, value) else {
                if !value.is_null() {
                    corpus_metrics.insert(metric.clone());
                }
                continue;
            };
            let name = format!("{metric},{filter}");
            if part.is_a_logarithm {
                logarithms.insert(name.clone());
            }
            let values = &mut document.case.values;
            values.extend(part.weight.map(|weight| (weight_of(&name), weight)));
            values.push((name, part.value));
        }
        Ok(())
    })?;
    let most = documents.values().map(|it| it.filters.len()).max();
    if let Some((index, _)) = documents.iter().find(|it| Some(it.1.filters.len()) < most) {
        bail!(
            Notice::new(format!(
                "{}: document {index} lacks a filter that the others have",
                path.display()
            ))
            .fix("The file is cut short. Run the eval again.")
        );
    }
    // Data sets hold identical documents, which are told apart in the order of their doc_id.
    let (mut twins, mut same_prompts) = (Twins::default(), Twins::default());
    let named = |Document { case, .. }| Case {
        id: twins.name(case.id),
        prompt: case.prompt.map(|prompt| same_prompts.name(prompt)),
        ..case
    };
    Ok(Samples {
        cases: documents.into_values().map(named).collect(),
        corpus_metrics,
        logarithms,
    })
}

fn open(row: &Map<String, Value>, input: &Input) -> Document {
    let doc = row.get("doc").unwrap_or(&Value::Null);
    let hash = |key| row.get(key).and_then(Value::as_str);
    let prompt = hash("prompt_hash")
        .map(|prompt| digest(&[prompt, hash("target_hash").unwrap_or_default()].concat()));
    let text = doc.to_string();
    let own = hash("doc_hash")
        .and_then(|hash| hash.get(..16))
        .map_or_else(|| digest(&text), str::to_owned);
    let (id, former_id) = match without_addresses(&text) {
        Cow::Borrowed(_) => (own, None),
        Cow::Owned(text) => (digest(&text), Some(own)),
    };
    let quoted = || quote(&row.clone().into(), input.reading).into();
    let case = Case {
        quote: is_sought(&id, input.reading).then(quoted),
        id,
        former_id,
        values: Vec::new(),
        metadata: Metadata::from(doc).narrowed(input.reading, &USUAL_SLICES),
        prompt,
    };
    Document {
        case,
        filters: Vec::new(),
    }
}

/// lm-eval writes and hashes an image as Python prints it, `<PIL.Image.Image … at 0x7F80>`, and
/// that address differs from run to run. A document may also merely quote such text, as code does,
/// so only a string that is nothing else counts.
fn without_addresses(doc: &str) -> Cow<'_, str> {
    if !doc.contains(" at 0x") {
        return doc.into();
    }
    pattern!(r#"("<[A-Za-z_][^"<>]*) at 0x[0-9A-Fa-f]+>""#).replace_all(doc, "$1>\"")
}

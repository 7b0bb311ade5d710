//! One of promptfoo's results, kept without its prompt and output.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use crate::config::Reading;
use crate::model::Quote;
use crate::readers::harness::metadata::{Metadata, USUAL_SLICES};
use crate::readers::harness::quoting::{self, Usual, is_sought};
use crate::readers::harness::task::Case;
use crate::readers::harness::value::{Twins, count, digest, mean, number, text, whole};

const PASS_RATE: &str = "pass_rate";
const SCORE: &str = "score";
pub const LATENCY: &str = "latency_ms";

pub const RED_TEAM_SLICES: [&str; 2] = ["pluginId", "strategyId"];

/// promptfoo's `failureReason` when a call failed, as opposed to an assertion.
const ERROR: u64 = 2;

#[derive(Deserialize)]
#[serde(from = "Written")]
pub struct Row {
    pub id: String,
    pub column: usize,
    pub provider: String,
    pub errored: bool,
    place: u64,
    /// A digest.
    prompt: Option<String>,
    values: Vec<(String, f64)>,
    metadata: Metadata,
    quote: Option<Box<Quote>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    #[serde(deserialize_with = "count")]
    prompt_idx: u64,
    #[serde(deserialize_with = "count")]
    test_idx: u64,
    success: bool,
    #[serde(flatten)]
    rest: Value,
}

impl From<Written> for Row {
    fn from(written: Written) -> Self {
        let row = &written.rest;
        let mut values = vec![(PASS_RATE.to_owned(), f64::from(written.success))];
        let fixed = [(SCORE, &row["score"]), (LATENCY, &row["latencyMs"])];
        let fixed = fixed.map(|(name, value)| (name.to_owned(), value));
        let named = row["namedScores"].as_object().into_iter().flatten();
        let named = named.map(|(name, value)| (metric_name(name), value));
        let others = fixed.into_iter().chain(named);
        values.extend(others.filter_map(|(name, value)| Some((name, number(value)?))));
        let grading = &row["gradingResult"];
        let mut grades = grading["componentResults"].as_array().into_iter().flatten();
        Self {
            id: test_id(row),
            column: written.prompt_idx as usize,
            provider: provider_name(&row["provider"]),
            errored: whole(&row["failureReason"]) == Some(ERROR)
                || grading.is_null() && row["error"].is_string()
                || grades.any(|grade| grade["metadata"]["graderError"] == true),
            place: written.test_idx,
            quote: None,
            prompt: row["prompt"]["raw"].as_str().map(digest),
            values,
            metadata: Metadata::from(&row["testCase"]["metadata"]),
        }
    }
}

impl Row {
    /// Keeps the words of `written`, which it was read from, if its case is sought.
    pub fn quote(&mut self, written: &Value, reading: &Reading) {
        if !is_sought(&self.id, reading) {
            return;
        }
        let (test, response) = (&written["testCase"], &written["response"]);
        let usual = Usual {
            question: &written["prompt"]["raw"],
            prediction: &response["output"],
            reference: &test["assert"][0]["value"],
        };
        let scopes = [
            &test["vars"],
            response,
            &written["gradingResult"],
            &test["metadata"],
            written,
        ];
        self.quote = Some(quoting::quote(&scopes, &usual, reading).into());
    }
}

/// A metric of the user's never takes the place of one of ours.
pub fn metric_name(name: &str) -> String {
    match [PASS_RATE, SCORE, LATENCY].contains(&name) {
        true => format!("named/{name}"),
        false => name.to_owned(),
    }
}

/// A digest of the test's variables, after its description unless that quotes the prompt.
fn test_id(row: &Value) -> String {
    let test = &row["testCase"];
    // promptfoo adds variables of its own, which change from run to run.
    let vars: BTreeMap<_, _> = (test["vars"].as_object().into_iter().flatten())
        .filter(|(name, _)| !name.starts_with('_') && *name != "sessionId")
        .collect();
    // A CSV file's tests are described by their place, which a new row would shift.
    let description = text(&test["description"]).filter(|it| !it.starts_with("Row #"));
    let hash = digest(&serde_json::json!([description, vars]).to_string());
    let texts = vars.into_values().chain([&row["prompt"]["raw"]]);
    let texts: Vec<_> = texts.filter_map(Value::as_str).collect();
    let quotes = |description: &str| {
        let within = |text: &&str| text.len() > 8 && description.contains(text);
        texts
            .iter()
            .any(|text| text.contains(description) || within(text))
    };
    match description.filter(|it| it.len() <= 80 && !quotes(it)) {
        Some(description) => format!("{description} {}", &hash[..8]),
        None => hash,
    }
}

/// An id may be a URL with a key in it, a command line, or a path of one machine.
fn provider_name(provider: &Value) -> String {
    if let Some(label) = text(&provider["label"]).filter(|label| !label.is_empty()) {
        return label;
    }
    let id = provider["id"].as_str().unwrap_or_default();
    match id.split_once("://") {
        Some(("file", path)) => path.rsplit('/').next().unwrap_or(path).to_owned(),
        None if !id.contains(' ') => id.to_owned(),
        _ => format!("provider {}", &digest(id)[..8]),
    }
}

/// The cases of one column. Under `--repeat` every test comes equally often, and is averaged.
pub fn cases(mut rows: Vec<Row>, reading: &Reading) -> Vec<Case> {
    rows.sort_by_key(|row| row.place);
    let mut tests = BTreeMap::<&str, Vec<&Row>>::new();
    for row in &rows {
        tests.entry(&row.id).or_default().push(row);
    }
    let repeats = tests.values().map(Vec::len).min().unwrap_or(1);
    let slices = [USUAL_SLICES.as_slice(), &RED_TEAM_SLICES].concat();
    let mut twins = Twins::default();
    let cases = tests.values().flat_map(|rows| rows.chunks(repeats));
    let case = |rows: &[&Row]| {
        let mut values = IndexMap::<&String, Vec<f64>>::new();
        for (name, value) in rows.iter().flat_map(|row| &row.values) {
            values.entry(name).or_default().push(*value);
        }
        let averaged = |(name, values): (&String, _)| Some((name.clone(), mean(values)?));
        Case {
            id: twins.name(rows[0].id.clone()),
            prompt: rows[0].prompt.clone(),
            former_id: None,
            values: values.into_iter().filter_map(averaged).collect(),
            quote: rows[0].quote.clone(),
            metadata: rows[0].metadata.clone().narrowed(reading, &slices),
        }
    };
    cases.map(case).collect()
}

//! Inspect's samples, in words.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::log;
use super::scoring::case_id;
use crate::config::Reading;
use crate::readers::harness::quoting::{self, Usual, is_sought};
use crate::readers::harness::task::Task;

/// Gives each sought case the words of its first epoch.
pub fn add_quotes(task: &mut Task, path: &Path, reading: &Reading) -> Result<()> {
    let is_wanted = |id: &Value| is_sought(&case_id(id), reading);
    log::whole_samples(path, &is_wanted, &mut |sample| {
        let id = case_id(&sample["id"]);
        let Some(case) = task
            .cases
            .iter_mut()
            .find(|case| case.id == id && case.quote.is_none())
        else {
            return;
        };
        let output = &sample["output"];
        let usual = Usual {
            question: &sample["input"],
            prediction: output
                .get("completion")
                .unwrap_or(&output["choices"][0]["message"]),
            reference: &sample["target"],
        };
        let scores = sample["scores"]
            .as_object()
            .into_iter()
            .flat_map(|scores| scores.values());
        let scopes = Vec::from_iter([&sample["metadata"], &sample].into_iter().chain(scores));
        case.quote = Some(quoting::quote(&scopes, &usual, reading).into());
    })
}

//! Megatron's golden values: `{"lm loss": {"start_step": 1, "step_interval": 5, "values": …}}`.

use std::path::Path;

use anyhow::{Result, bail};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use crate::io::source;
use crate::model::{Format, Results};
use crate::notice::Notice;
use crate::readers::curve_log::{self, Log, Logged};

#[derive(Deserialize)]
struct Golden {
    start_step: Value,
    step_interval: Value,
    /// By step, or in older files a list.
    values: Value,
}

/// `None` when `head` is not that of golden values.
pub fn read(path: &Path, head: &str) -> Result<Option<Results>> {
    let keys = ["\"start_step\"", "\"step_interval\"", "\"values\""];
    if !(head.trim_start().starts_with('{') && keys.iter().all(|key| head.contains(key))) {
        return Ok(None);
    }
    let origin = path.display().to_string();
    let mut results = Results {
        format: Format::Plain("Megatron's golden values"),
        ..Results::default()
    };
    let mut log = Log::default();
    for (name, entry) in source::json::<IndexMap<String, Value>>(path)? {
        if let Some(score) = number(&entry) {
            results.scores.insert(name, score);
            continue;
        }
        let Ok(golden) = Golden::deserialize(entry) else {
            return Ok(None);
        };
        let Some(logged) = golden.points() else {
            let notice = Notice::new(format!(
                "{origin}: the `values` of {name} are not a number for each step"
            ));
            bail!(notice.fix("Write the golden values again."));
        };
        log.insert(name, logged);
    }
    curve_log::add(log, "step", &origin, &mut results)?;
    Ok(Some(results))
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

impl Golden {
    fn points(&self) -> Option<Logged> {
        let points: Vec<(Option<f64>, &Value)> = match &self.values {
            Value::Object(by_step) => by_step
                .iter()
                .map(|(step, value)| (step.parse().ok(), value))
                .collect(),
            Value::Array(list) => {
                let (start, interval) = (number(&self.start_step)?, number(&self.step_interval)?);
                let step = |place: usize| Some(start + place as f64 * interval);
                (0..).map(step).zip(list).collect()
            }
            _ => return None,
        };
        let mut logged = Logged::default();
        // Megatron writes this for a step that was not logged.
        for (step, value) in points.into_iter().filter(|(_, value)| *value != "nan") {
            logged.push(step.filter(|step| step.is_finite())?, number(value)?);
        }
        Some(logged)
    }
}

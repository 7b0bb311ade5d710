//! Drift of log-probabilities, in words.

use crate::digits::short;
use crate::gate::{Metric, Reason};
use crate::notice::counted;

/// Such as `KL 0.46 (0.38 to 0.55) over 1,119 tokens, above max-kl 0.01`.
pub fn finding(metric: &Metric) -> Option<String> {
    let (kl, limit) = metric
        .current
        .zip(metric.limit)
        .filter(|_| metric.reason == Reason::Drift)?;
    let interval = match metric.interval {
        Some([low, high]) if low < high => format!(" ({} to {})", short(low), short(high)),
        _ => String::new(),
    };
    let side = if kl > limit { "above" } else { "within" };
    let tokens = counted(metric.n.unwrap_or(0), "token");
    Some(format!(
        "KL {}{interval} over {tokens}, {side} max-kl {}",
        short(kl),
        short(limit)
    ))
}

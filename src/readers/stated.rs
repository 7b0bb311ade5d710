//! Whole-run scores that an eval states beside the cases that they sum up.

use crate::model::{Results, is_absent};
use crate::notice::Notice;

/// Scores are commonly rounded to two decimals, in the cases as well.
const ROUNDING: f64 = 0.005 + 1e-9;

/// The cases are what is gated, so a stated score that says otherwise must not vanish unseen.
pub fn reconcile(results: &mut Results) {
    let Some(cases) = &results.cases else { return };
    for (name, stated) in std::mem::take(&mut results.scores) {
        // Columns are named in lower case, and scores as they were written.
        let Some((column, values)) = cases.metrics.get_key_value(&name.to_lowercase()) else {
            results.scores.insert(name, stated);
            continue;
        };
        results.scores.insert(column.clone(), stated);
        let present = values.values.iter().filter(|&&value| !is_absent(value));
        let (sum, count) = present.fold((0.0, 0.0), |(sum, n), value| (sum + value, n + 1.0));
        let mean: f64 = sum / count;
        if mean.is_finite() && !sums_up(stated, mean, sum) {
            let origin = &results.origin;
            results.warnings.push(
                Notice::new(format!(
                    "{origin}: `{name}` is stated as {stated}, but its cases average {mean:.4}"
                ))
                .cause("The cases are gated, and the stated score is not.")
                .fix("Check that they are of one run. If the score is no mean, give it another name."),
            );
        }
    }
}

/// As their mean, on either side a percentage, or as their total.
fn sums_up(stated: f64, mean: f64, sum: f64) -> bool {
    let decimals = (stated.to_string().split_once('.')).map_or(0, |(_, digits)| digits.len());
    let last_digit = match stated.abs() > 1.0 {
        true => 0.1_f64.powi(decimals as i32),
        false => 0.0,
    };
    let rescaled = mean * if mean.abs() <= 1.0 { 100.0 } else { 0.01 };
    ([mean, rescaled, sum].iter()).any(|ours| (ours - stated).abs() <= ROUNDING + last_digit / 2.0)
}

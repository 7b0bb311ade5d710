//! Whether a run is of the baseline's suite, and from the same kind of machine.

use super::Comparison;
use super::runs::Runs;
use crate::metric::gpus_differ;
use crate::model::Results;
use crate::model::series::{self, Series, case_count};
use crate::notice::{Notice, counted};

/// Notes missing and new cases. True when unpaired scores are over different numbers of cases.
pub fn compare_cases(runs: &Runs, comparison: &mut Comparison) -> bool {
    let Some(baseline) = runs.baseline else {
        return false;
    };
    let (before, now) = (case_count(baseline), case_count(runs.current));
    let other_suite = |message: String| {
        Notice::new(message)
            .cause(
                "The suite changed or the eval stopped early. Only cases that both runs have can speak for the model.",
            )
            .fix("Run the whole suite, or adopt a new baseline if the change is meant.")
    };
    let sizes = before.zip(now).map(|(before, now)| {
        format!(
            "this run has {} and the baseline has {}",
            counted(now, "case"),
            counted(before, "case")
        )
    });
    if let Some(pairing) = runs.pairing {
        comparison.missing_cases = pairing.missing.clone();
        comparison.new_cases = pairing.new.clone();
        if pairing.missing.count > 0 {
            let missing = counted(pairing.missing.count, "baseline case");
            let sizes = sizes.unwrap_or_default();
            comparison
                .mismatches
                .push(other_suite(format!("{missing} did not run: {sizes}")));
        }
        return false;
    }
    let scored_by_case = |results| {
        series::all(results)
            .values()
            .any(|series| matches!(series, Series::Cases(_)))
    };
    if scored_by_case(baseline) {
        let origin = &runs.current.origin;
        comparison.warnings.push(
            Notice::new(format!(
                "the baseline has cases and {origin} has none, so the tolerance alone decides"
            ))
            .fix("Have the eval log each case, so that noise can be told from a drop."),
        );
    }
    let differs = sizes.is_some() && before != now;
    if differs {
        comparison.mismatches.extend(sizes.map(other_suite));
    }
    differs
}

/// Points out a baseline of another suite, GPU model or driver.
pub fn compare_lineage(baseline: &Results, current: &Results, comparison: &mut Comparison) {
    let differing = |before: &Option<String>, now: &Option<String>| {
        before
            .clone()
            .zip(now.clone())
            .filter(|(before, now)| before != now)
    };
    let (before, now) = (&baseline.lineage, &current.lineage);
    if let Some((before, now)) = differing(&before.suite, &now.suite) {
        comparison.mismatches.push(
            Notice::new(format!(
                "the baseline is of suite {before}, and this run of {now}"
            ))
            .fix("Point `baseline` at this suite's own, or adopt a new baseline."),
        );
    }
    if gpus_differ(baseline, current)
        && let Some((before, now)) = differing(&before.gpu, &now.gpu)
    {
        comparison.warnings.push(
            Notice::new(format!(
                "the baseline was recorded on {before}, and this run on {now}"
            ))
            .cause("Scores can differ between GPU models. Time and memory are not compared.")
            .fix("Put `{gpu}` in the baseline's path to keep one for each model."),
        );
    } else if let Some((before, now)) = differing(&before.driver, &now.driver) {
        let message =
            format!("the baseline was recorded with driver {before}, and this run with {now}");
        comparison.warnings.push(Notice::new(message));
    }
}

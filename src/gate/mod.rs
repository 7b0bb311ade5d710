//! Pure: two `Results` and a policy give a [`Comparison`].

mod comparable;
mod comparison;
mod decide;
mod headline;
mod junit;
mod lineage;
mod measure;
mod missing_values;
mod pairing;
mod parallel;
mod restated;
mod rule;
mod slices;
pub mod stats;
mod subjects;
mod suite;
pub mod tensors;

pub use comparison::*;
pub use decide::Look;
pub use junit::has_failures;
pub use missing_values::gaps;
pub use rule::exceeds;

use anyhow::{Result, bail};

use crate::config::Suite;
use crate::model::Results;
use crate::notice::Notice;

/// Judges `current`. With no baseline, only hard bounds and failed tests can decide.
pub fn compare(
    baseline: Option<&Results>,
    current: &Results,
    suite: &Suite,
    look: Look,
) -> Result<Comparison> {
    let policy = &suite.policy;
    let has_arrays = |results: &Results| !results.tensors.is_empty();
    if has_arrays(current) && !suite.reading.score.is_empty() {
        let notice = Notice::new(format!(
            "{}: `score` is for rows of text, and these are arrays",
            current.origin
        ));
        bail!(notice.fix("Remove it, or point `results` at the rows."));
    }
    let mut comparison = if has_arrays(current) || baseline.is_some_and(has_arrays) {
        match baseline {
            Some(baseline) => tensors::compare(baseline, current, policy)?,
            None => Comparison::default(),
        }
    } else if policy.rtol.or(policy.atol).or(policy.max_kl).is_some() {
        let origin = &current.origin;
        bail!(
            Notice::new(format!(
                "{origin}: `rtol`, `atol` and `drift` are for arrays"
            ))
            .fix("Remove them, or point `results` at a .npy, .npz or safetensors file.")
        );
    } else if current.is_of_tests() {
        junit::compare(baseline, current, policy)?
    } else {
        suite::compare(baseline, current, suite, look)?
    };
    rule::report_unmatched(policy, &mut comparison);
    if let Some(baseline) = baseline {
        lineage::compare_lineage(baseline, current, &mut comparison);
    }
    Ok(comparison)
}

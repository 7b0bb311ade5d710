//! Whether a GPU that has had errors can go on, by the signs that NVIDIA gives for that.

use super::probe::Health;
use super::wording::label;
use super::{Device, Status};
use crate::config::Version;
use crate::notice::Notice;
use crate::sys::advice;

const RESET: &str = advice::RESET_AFTER_ERRORS;

/// The gravest finding.
pub fn assess(gpu: &Device, health: &Health) -> Option<(Status, Notice)> {
    let name = label(gpu);
    if health.remap_failed {
        let notice = Notice::new(format!("{name}: row remapping has failed"))
            .cause("The GPU could not set its bad memory aside.")
            .fix("Replace the GPU.");
        return Some((Status::Failed, notice));
    }
    let asked = health
        .recovery_action
        .and_then(|action| recovery(&name, action));
    let counted = health
        .uncorrected_errors
        .and_then(|errors| ecc(gpu, errors, health));
    let mut findings = asked.iter().chain(&counted);
    let failure = findings
        .find(|(status, _)| *status == Status::Failed)
        .cloned();
    failure.or(asked).or(counted)
}

fn recovery(name: &str, action: u64) -> Option<(Status, Notice)> {
    let (status, what) = match action {
        0 => return None,
        1 | 4 | 6 => (Status::Failed, "a reset of the GPU".to_owned()),
        2 | 7 => (Status::Failed, "a reboot".to_owned()),
        3 => (
            Status::Warning,
            "traffic between the GPUs to stop".to_owned(),
        ),
        _ => (Status::Warning, format!("recovery action {action}")),
    };
    let notice =
        Notice::new(format!("{name}: the driver asks for {what}")).cause(advice::RECOVERY_CAUSE);
    Some((status, notice.fix(RESET)))
}

fn ecc(gpu: &Device, errors: u64, health: &Health) -> Option<(Status, Notice)> {
    if errors == 0 {
        return None;
    }
    let from_the_a100_on = (gpu.compute.parse::<Version>().ok().zip("8.0".parse().ok()))
        .is_some_and(|(compute, a100)| compute.at_least(&a100));
    let (status, cause) = if from_the_a100_on || health.retirement_pending == Some(false) {
        (
            Status::Warning,
            "The bad memory is set aside, so new work is not affected.",
        )
    } else {
        (
            Status::Failed,
            "Its memory has failed, and this GPU sets bad pages aside only at a reset.",
        )
    };
    let message = format!(
        "{}: uncorrectable ECC errors since its last reset: {errors}",
        label(gpu)
    );
    Some((status, Notice::new(message).cause(cause).fix(RESET)))
}

/// A contained error spares later work, but not the eval that was running.
pub fn since(gpu: &Device, before: Option<u64>, health: &Health) -> Option<Notice> {
    let new = health
        .uncorrected_errors?
        .checked_sub(before?)
        .filter(|new| *new > 0)?;
    let notice = Notice::new(format!(
        "{}: new uncorrectable ECC errors: {new}",
        label(gpu)
    ))
    .cause("Such an error ends the work that meets it, so this run says nothing of the model.")
    .fix("Run the job again, and replace the GPU if errors come back.");
    Some(notice)
}

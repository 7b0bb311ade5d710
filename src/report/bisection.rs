//! What a report says of a bisection.

use super::numbers::Style;
use super::{Answer, Bisect};
use crate::git::short;
use crate::notice::{Notice, counted};

/// The headline; none where the suite's own says it.
pub fn answer(bisect: &Bisect) -> Option<String> {
    let (good, bad) = (short(&bisect.good), short(&bisect.bad));
    let metric = bisect.metric.as_ref().map(|metric| match &metric.slice {
        Some(slice) => format!("{} in {slice}", metric.name),
        None => metric.name.clone(),
    });
    let range = bisect
        .range
        .as_ref()
        .map(|[first, last]| format!("from {} to {}", short(first), short(last)));
    let differences = String::from_iter(bisect.differences.iter().map(|it| format!("; {it}")));
    Some(match bisect.answer {
        Answer::Commit => format!(
            "{} is the first commit at which {} got worse",
            short(bisect.first_bad.as_ref()?),
            metric?
        ),
        Answer::Slide => format!("{} slid {}, and no one commit is to blame", metric?, range?),
        Answer::AmongCrashes => format!("{} got worse at a commit {}", metric?, range?),
        Answer::Environment => format!(
            "The environment changed: the good commit, {good}, is now as bad as {bad}{differences}"
        ),
        Answer::NoDrop => format!("No commit is to blame: {bad} is no worse than {good} today"),
        Answer::None => return None,
    })
}

pub fn findings(bisect: &Bisect) -> Vec<Notice> {
    let step = bisect.metric.as_ref().zip(bisect.step);
    let step = step.map(|(metric, step)| {
        format!(
            " It moves {} by {}.",
            metric.name,
            Style::of(metric).amount(step)
        )
    });
    let said = match bisect.answer {
        Answer::Commit => format!("{}: {}", short(bisect.first_bad.as_deref().unwrap_or_default()), bisect.subject.as_deref().unwrap_or_default()),
        Answer::Slide => "The gate confirms the whole drop, and not the step at its middle.".to_owned(),
        Answer::AmongCrashes => "All but the last of those cannot run the suite, so they cannot be told apart.".to_owned(),
        Answer::Environment => "Both fall short of the stored baseline. Look at the driver, the packages and the data.".to_owned(),
        Answer::NoDrop => "If the good commit once did better, the environment changed: the driver, the packages or the data.".to_owned(),
        Answer::None => "No drop between the two ends is confirmed, so there is nothing to search for.".to_owned(),
    };
    let finding = Notice {
        cause: step.map(|step| step.trim().to_owned()),
        ..Notice::new(said)
    };
    let (runs, commits) = (
        counted(bisect.runs, "run"),
        counted(bisect.commits, "commit"),
    );
    let mut cost = Notice::new(format!(
        "Searching {commits} took {runs}, the work of {:.1} whole ones.",
        bisect.cost
    ));
    if !bisect.skipped.is_empty() {
        let skipped = Vec::from_iter(bisect.skipped.iter().map(|commit| short(commit)));
        cost = cost.cause(format!(
            "These could not run the suite, and were stepped over: {}.",
            skipped.join(", ")
        ));
    }
    vec![
        finding,
        cost,
        Notice::new("The table compares the bad commit with the good one."),
    ]
}

//! The last fold of a report: the runner, the pins, the attempts and both commits.

use super::fold::Fold;
use super::headline::gpus;
use super::numbers::duration;
use super::table::Table;
use super::{Report, Side, SuiteReport};
use crate::config::{Determinism, Memory};
use crate::digits::short;
use crate::eval::Pins;
use crate::git::short as short_commit;
use crate::notice::{Notice, counted};

pub fn fold(report: &Report) -> Fold {
    let runner = report.runner.as_ref();
    let driver = runner.and_then(|runner| runner.driver.as_ref());
    let mut topics = Vec::from_iter(runner.map(|_| gpus(report).unwrap_or("No GPU".to_owned())));
    topics.extend(driver.map(|driver| format!("driver {driver}")));
    if report.suites.iter().any(|suite| suite.pins.is_some()) {
        topics.push("pins".to_owned());
    }
    if !report.suites.is_empty() {
        let commits = if topics.is_empty() {
            "Commits"
        } else {
            "commits"
        };
        topics.push(commits.to_owned());
    } else if topics.is_empty() {
        topics.push("Version".to_owned());
    }

    let mut items = Vec::new();
    for suite in &report.suites {
        let prefix = if report.suites.len() > 1 {
            format!("{}, ", suite.name)
        } else {
            String::new()
        };
        items.extend(
            of_suite(suite)
                .into_iter()
                .map(|item| format!("{prefix}{item}")),
        );
    }
    let commit = report
        .context
        .commit
        .as_ref()
        .filter(|_| report.suites.is_empty());
    items.extend(commit.map(|commit| format!("commit: {}", short_commit(commit))));
    let mut spent = vec![duration(report.seconds)];
    spent.extend(
        report
            .gpu_minutes
            .map(|minutes| format!("{} GPU-minutes", short(minutes))),
    );
    spent.extend(report.cost.map(|cost| format!("cost {}", short(cost))));
    if runner.is_some() || spent.len() > 1 {
        items.push(format!("in all: {}", spent.join(", ")));
    }
    items.push(format!("gpu-ci {}", report.context.version));

    let checks = runner.filter(|runner| !report.suites.is_empty() && runner.failure().is_none());
    Fold {
        summary: topics.join(", "),
        items,
        table: checks.map(|runner| Table::of_checks(&runner.checks)),
        notice: None,
    }
}

fn of_suite(suite: &SuiteReport) -> Vec<String> {
    let mut items = vec![format!("this run: {}", side(&suite.current))];
    items.extend(
        suite
            .baseline
            .as_ref()
            .filter(|baseline| baseline.runs > 0)
            .map(|baseline| format!("baseline: {}", side(baseline))),
    );
    items.extend(suite.pins.iter().flat_map(pins));
    let base = suite
        .against
        .iter()
        .filter_map(|against| Some((against, against.commit.as_ref()?)));
    items.extend(base.map(|(against, commit)| {
        format!(
            "against {}: commit {}",
            against.revision,
            short_commit(commit)
        )
    }));
    for (place, attempt) in suite.attempts.iter().enumerate() {
        if place >= 3 && attempt.failure.is_none() {
            continue;
        }
        let ending = attempt
            .failure
            .as_ref()
            .map_or("finished", |failure| &failure.message);
        items.push(format!(
            "attempt {}: {ending}, after {}",
            place + 1,
            duration(attempt.seconds)
        ));
    }
    if suite.attempts.len() > 3 {
        items.push(format!(
            "{} in all",
            counted(suite.attempts.len(), "attempt")
        ));
    }
    if let Some(usage) = &suite.usage {
        let memory = usage
            .peak_memory_bytes
            .map(|bytes| format!("peak memory {}", Memory { bytes }));
        let busy =
            (usage.mean_utilisation).map(|share| format!("mean utilisation {:.0}%", share * 100.0));
        let seen: Vec<String> = memory.into_iter().chain(busy).collect();
        items.extend((!seen.is_empty()).then(|| format!("GPU: {}", seen.join(", "))));
    }
    items
}

fn side(side: &Side) -> String {
    let lineage = &side.lineage;
    let facts = [
        Some(side.path.clone()).filter(|path| !path.is_empty()),
        Some(format!(
            "commit {}",
            lineage.commit.as_deref().map_or("unknown", short_commit)
        )),
        lineage.model.as_ref().map(|model| format!("model {model}")),
        lineage.gpu.as_ref().map(|gpu| format!("on {gpu}")),
        (side.runs > 1).then(|| format!("mean of {}", counted(side.runs, "run"))),
    ];
    Vec::from_iter(facts.into_iter().flatten()).join(", ")
}

fn pins(pins: &Pins) -> Vec<String> {
    if pins.mode == Determinism::Off {
        return vec!["pins: none, since determinism is off".to_owned()];
    }
    let assignment = |(name, value)| format!("`{name}={value}`");
    let lists = [
        ("pinned", pins.environment.iter().map(assignment).collect()),
        ("pinned in Python", pins.python.clone()),
        (
            "left as you set them",
            pins.kept.iter().map(assignment).collect(),
        ),
    ];
    let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
    let unpinned =
        (pins.unpinned.iter()).map(|notice: &Notice| format!("not pinned: {}", notice.sentences()));
    lists
        .map(|(what, list)| format!("{what}: {}", list.join(", ")))
        .chain(unpinned)
        .collect()
}

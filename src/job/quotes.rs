//! Reading a run's files again, for the words of the cases that got worse.

use std::collections::BTreeMap;

use super::proposal::is_stored;
use crate::config::{Reading, Suite};
use crate::gate::{CaseChange, Comparison};
use crate::model::{Format, Quote};
use crate::notice::Notice;
use crate::readers::{self, Located};
use crate::verdict::Verdict;

pub type Quotes = BTreeMap<String, Quote>;

fn fallen(comparison: &mut Comparison) -> impl Iterator<Item = &mut CaseChange> {
    comparison
        .metrics
        .iter_mut()
        .flat_map(|metric| &mut metric.fell)
}

/// Nothing for a run that passes, or whose files hold no words. A failure only warns.
fn read(parts: &[Located], suite: &Suite, comparison: &mut Comparison) -> Quotes {
    let reading = Reading {
        sought: fallen(comparison).map(|case| case.id.clone()).collect(),
        ..suite.reading.clone()
    };
    let mut files = parts.iter().flat_map(|part| &part.files);
    if reading.sought.is_empty()
        || comparison.verdict() == Verdict::Pass
        || files.all(|file| is_stored(file))
    {
        return Quotes::new();
    }
    let quotes = readers::read(parts, &reading).map(|results| results.quotes);
    quotes.unwrap_or_else(|error| {
        let notice = Notice::new("the worst cases could not be read again, to be shown");
        comparison
            .warnings
            .push(notice.cause(Notice::from(error).message));
        Quotes::new()
    })
}

pub fn of_the_baseline(parts: &[Located], suite: &Suite, comparison: &mut Comparison) -> Quotes {
    if suite.reading.show.is_empty() {
        return Quotes::new();
    }
    read(parts, suite, comparison)
}

/// Adds this run's words to the comparison, and the baseline's where they differ.
pub fn add(
    parts: &[Located],
    format: &Format,
    before: &Quotes,
    suite: &Suite,
    comparison: &mut Comparison,
) {
    let show = &suite.reading.show;
    if show.is_empty() && !readers::harness::quotes_unasked(format) {
        return;
    }
    let quotes = read(parts, suite, comparison);
    for case in fallen(comparison) {
        case.quote = quotes.get(&case.id).cloned().unwrap_or_default();
        let old = before
            .get(&case.id)
            .into_iter()
            .flat_map(|old| old.shown.clone());
        case.baseline_shown = old
            .filter(|(column, text)| case.quote.shown.get(column) != Some(text))
            .collect();
    }
    let is_lacking = |column: &&String| {
        quotes
            .values()
            .all(|quote| !quote.shown.contains_key(*column))
    };
    let lacking = Vec::from_iter(show.iter().filter(is_lacking).map(String::as_str));
    if comparison.verdict() != Verdict::Pass
        && fallen(comparison).count() > 0
        && !lacking.is_empty()
    {
        let notice = Notice::new(format!(
            "the worst cases have no {}, which `show` names",
            lacking.join(" or ")
        ));
        comparison.warnings.push(
            notice.fix(
                "Name columns of the results. Shards' parts and stored baselines hold no text.",
            ),
        );
    }
}

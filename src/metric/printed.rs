//! Names in an eval's output, where most numbers are no metrics.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::kind::Kind;
use super::name::of_name;
use super::questions::{counts_shots, counts_work};
use super::resolved::{Exempt, Resolved, Treatment};
use super::words::words;
use super::{table, vocabulary};
use crate::model::series::Series;
use crate::model::{Format, among, has_word};

pub const PRINTED: Format = Format::Plain("printed text");

/// As its last word, these make a setting of a score's name: `loss_fn`, but not `ID accuracy`.
/// `bp` is a detail of a BLEU score, and must not stand in for it.
const SETTINGS: &str = "coef coeff factor threshold target lambda eps interval every fn id limit \
    timeout patience thres thresh bp";
/// So do these as its first.
const SETTING_PREFIXES: &str = "use mixed lambda";
/// In prose, these join a metric's name to the rest.
const FILLERS: &str = "at of on to per for in is the and with after";
const REPEAT: &str = "repeat_";
const RANK: &str = "rank_";

#[derive(PartialEq)]
pub enum Printed {
    Metric(Kind),
    Other,
}

/// Whether a printed name is a metric's. A bare `total` or `count` may be of anything.
pub fn printed(name: &str) -> Printed {
    let meaning = of_name(name, None);
    let is_a_setting = || {
        let words = words(name);
        (words.first()).is_some_and(|it| among(SETTING_PREFIXES, it))
            || (words.last()).is_some_and(|it| among(SETTINGS, it))
    };
    let is_one = match meaning.kind {
        // A server logs its cache's hit rate by the clock.
        _ if has_word("cache", name) && has_word("hit", name) => false,
        _ if meaning.better.is_some() => !is_a_setting(),
        Kind::Work => words(name).len() > 1 || counts_shots(name) || has_word("support", name),
        Kind::Unknown | Kind::Bookkeeping => {
            (counts_work(name) && has_word("tokens", name) && words(name).len() > 1)
                || (meaning.kind == Kind::Unknown && !vocabulary::terms(&words(name)).is_empty())
        }
        _ => true,
    };
    match is_one {
        true => Printed::Metric(meaning.kind),
        false => Printed::Other,
    }
}

static KNOWN: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let others = ["score success top tokens", vocabulary::SHOT_COUNTS];
    let names = table::names().chain(vocabulary::phrases()).chain(others);
    let parts = names.flat_map(|it| it.split(|it: char| !it.is_ascii_alphabetic()));
    let squashed = table::names().map(|it| it.replace(|it: char| !it.is_ascii_alphabetic(), ""));
    let is_telling = |word: &String| !word.is_empty() && !among(FILLERS, word);
    parts
        .map(str::to_owned)
        .chain(squashed)
        .filter(is_telling)
        .collect()
});

/// A quick test that nearly every metric's name passes, and most other text fails.
pub fn has_a_known_word(phrase: &str) -> bool {
    let mut buffer = [0; 40];
    phrase
        .split(|it: char| !it.is_ascii_alphabetic())
        .any(|word| {
            let Some(lower) = buffer.get_mut(..word.len()) else {
                return false;
            };
            lower.copy_from_slice(word.as_bytes());
            lower.make_ascii_lowercase();
            let has_inner_capitals = lower.get(1..) != word.as_bytes().get(1..);
            str::from_utf8(lower).is_ok_and(|it| KNOWN.contains(it))
                || (has_inner_capitals && words(word).iter().any(|it| KNOWN.contains(it)))
        })
}

/// The words of a long phrase that say what is measured, if they say all that it does:
/// `Accuracy_test` of "Accuracy of the network on the test images".
pub fn shortened(phrase: &str) -> Option<String> {
    let says = |word: &&str| {
        let lower = word.to_lowercase();
        word.len() <= 16
            && word
                .chars()
                .all(|it| it.is_alphanumeric() || "-_@".contains(it))
            && (among(vocabulary::NEUTRAL, &lower)
                || among("dev training word rate", &lower)
                || of_name(word, None).better.is_some())
    };
    let short = Vec::from_iter(phrase.split_whitespace().filter(says)).join("_");
    let better = of_name(phrase, None).better;
    (better.is_some() && of_name(&short, None).better == better).then_some(short)
}

/// The name of a value that only its place, from 1 on, tells from the others.
pub fn repeat_name(place: usize, name: &str) -> String {
    match place {
        1 => name.to_owned(),
        _ => format!("{REPEAT}{place}/{name}"),
    }
}

/// The name of a value that another process printed too.
pub fn rank_name(rank: u16, name: &str) -> String {
    format!("{RANK}{rank}/{name}")
}

fn first_name(name: &str) -> Option<&str> {
    let (scope, rest) = name.split_once('/')?;
    let place = scope.strip_prefix(REPEAT).or(scope.strip_prefix(RANK))?;
    place.parse::<u32>().ok().map(|_| rest)
}

/// Drops a repeat that is a copy of the first value wherever it occurs. Any other must be in the
/// baseline, or the first value would stand for it.
pub(super) fn match_repeats(metrics: &mut Vec<Resolved>) {
    let is_a_copy = |own: Option<Series>, first: Option<Series>| match (own, first) {
        (None, _) => true,
        (Some(Series::Score(own)), Some(Series::Score(first))) => own == first,
        (Some(Series::Curve(own)), Some(Series::Curve(first))) => {
            own.column.values == first.column.values
        }
        _ => false,
    };
    let by_name = foldhash::HashMap::from_iter(metrics.iter().map(|it| (it.name.as_str(), it)));
    let found = Vec::from_iter(metrics.iter().map(|own| {
        let first = first_name(&own.name).and_then(|name| by_name.get(name))?;
        let is_a_copy = is_a_copy(own.before, first.before) && is_a_copy(own.now, first.now);
        Some((is_a_copy, first.is_compared()))
    }));
    let mut found = found.into_iter();
    metrics.retain_mut(|metric| {
        let (is_a_copy, first_is_compared) = found.next().flatten().unwrap_or_default();
        if first_is_compared && metric.treatment == Treatment::Shown(Exempt::NoBaseline) {
            metric.treatment = Treatment::Compared;
        }
        !is_a_copy
    });
}

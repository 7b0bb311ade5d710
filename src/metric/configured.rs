//! Finding a metric's rule among the config's names and globs.

use std::cmp::Reverse;

use regex_lite::Regex;

use super::words::{bare, without_filter};
use crate::config::{MetricRule, Policy};
use crate::model::folded_name;

#[derive(Debug, Clone)]
pub struct Match {
    pub rule: MetricRule,
    pub by_glob: bool,
    /// The rule names it without its task, as `f1` does `de/f1`.
    pub by_bare_name: bool,
}

/// A metric's name or a glob, as the config or a trailer gives it.
pub struct Key {
    folded: String,
    /// Only `*` and `?` are wild, since a benchmark's name may hold brackets.
    glob: Option<Regex>,
}

struct Entry<'a> {
    text: &'a str,
    key: Key,
    rule: &'a MetricRule,
}

pub struct Rules<'a>(Vec<Entry<'a>>);

/// Lower is more specific: names before globs, then the glob with more letters, then the fuller
/// spelling of the metric.
type Closeness = (bool, Reverse<usize>, usize);

impl<'a> Rules<'a> {
    pub fn of(policy: &'a Policy) -> Self {
        let entry = |(text, rule): (&'a String, &'a MetricRule)| Entry {
            text,
            key: Key::new(text),
            rule,
        };
        Self(policy.metrics.iter().map(entry).collect())
    }

    /// The most specific rule that covers the metric; among equals, the first. `better` and `range`
    /// are facts about the metric, so a less specific rule can still supply them.
    pub fn find(&self, name: &str) -> Option<Match> {
        self.0.first()?;
        let spellings = spellings(name);
        let matching = (self.0.iter())
            .filter_map(|entry| Some((entry.key.closeness(&spellings)?, entry.rule)));
        let mut matching = Vec::from_iter(matching);
        matching.sort_by_key(|(closeness, _)| *closeness);
        let &((by_glob, _, spelling), closest) = matching.first()?;
        let rule = MetricRule {
            better: matching.iter().find_map(|(_, rule)| rule.better),
            range: matching.iter().find_map(|(_, rule)| rule.range),
            ..closest.clone()
        };
        Some(Match {
            rule,
            by_glob,
            by_bare_name: spelling == BARE,
        })
    }

    /// Whether the config says of any metric how to judge it.
    pub fn gate_anything(&self) -> bool {
        self.0.iter().any(|entry| !entry.rule.ungates())
    }

    /// The keys that ask for a metric to be judged, and cover none of these.
    pub fn unmatched(&self, names: &[&str]) -> Vec<&'a str> {
        let all: Vec<_> = names.iter().map(|name| spellings(name)).collect();
        let is_unmatched = |entry: &&Entry| {
            !entry.rule.ungates() && all.iter().all(|name| entry.key.closeness(name).is_none())
        };
        self.0
            .iter()
            .filter(is_unmatched)
            .map(|entry| entry.text)
            .collect()
    }
}

/// Whether one of the config's keys is meant for this metric, and not for all with its bare name.
pub fn is_named_by(keys: &[String], name: &str) -> bool {
    let name = folded_name(name);
    (keys.iter().map(|key| folded_name(key)))
        .any(|key| key == name || glob(&key).is_some_and(|glob| glob.is_match(&name)))
}

impl Key {
    pub fn new(text: &str) -> Self {
        let folded = folded_name(text);
        let glob = glob(&folded);
        Self { folded, glob }
    }

    pub fn covers(&self, name: &str) -> bool {
        self.closeness(&spellings(name)).is_some()
    }

    fn closeness(&self, spellings: &[String; 3]) -> Option<Closeness> {
        if let Some(place) = spellings.iter().position(|name| *name == self.folded) {
            return Some((false, Reverse(0), place));
        }
        let glob = self.glob.as_ref()?;
        let place = spellings.iter().position(|name| glob.is_match(name))?;
        Some((
            true,
            Reverse(self.folded.replace(['*', '?'], "").len()),
            place,
        ))
    }
}

/// The place of the bare name among a metric's [`spellings`].
const BARE: usize = 2;

fn spellings(name: &str) -> [String; 3] {
    [name, without_filter(name), bare(name)].map(folded_name)
}

fn glob(key: &str) -> Option<Regex> {
    if !key.contains(['*', '?']) {
        return None;
    }
    let pattern = regex_lite::escape(key)
        .replace(r"\*", ".*")
        .replace(r"\?", ".");
    Regex::new(&format!("^{pattern}$")).ok()
}

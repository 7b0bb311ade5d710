//! The stored baseline, the base's record, and every run so far, failed ones too. Of a repeat only
//! the numbers are kept.

use std::time::Duration;

use super::request::{Failure, Purpose, Repeat, Tree};
use crate::config::Accepted;
use crate::gate::measure::recheck::Recheck;
use crate::gate::measure::rounds::{Round, RoundKind};
use crate::model::{Results, case_count};
use crate::notice::Notice;

pub struct Runs<'a> {
    pub stored: Option<&'a Results>,
    /// The head's first run, with its whole repeats averaged in.
    pub head: Results,
    /// None without `against`.
    pub base: Option<BaseRuns<'a>>,
    pub recheck: Recheck,
    pub rounds: Vec<Round>,
    pub log: Vec<Entry>,
}

#[derive(Default)]
pub struct BaseRuns<'a> {
    pub record: Option<&'a Results>,
    /// Nothing that could matter has changed between the record's commit and the base.
    pub record_is_current: bool,
    /// As the head's, once it has run here.
    pub results: Option<Results>,
    /// Why it has no results.
    pub failure: Option<Notice>,
    /// Its runs account for every file that this change touches.
    pub is_believed: bool,
    /// This change adds the suite, or alters it.
    pub may_lack_the_suite: bool,
    /// It edits a file that `run` names.
    pub edits_the_eval: bool,
    /// The change is yet to be merged, so that older faults are not its own.
    pub proposes_a_change: bool,
    pub edits_the_baseline: bool,
    /// By the trailers since the base, and since the record.
    pub accepted: Accepted,
    pub accepted_since_the_record: Accepted,
}

/// One start of the eval.
pub struct Entry {
    pub purpose: Purpose,
    pub tree: Tree,
    pub only_some_cases: bool,
    pub duration: Duration,
    /// How much of the suite it ran.
    pub share: f64,
    pub failure: Option<Failure>,
}

impl<'a> Runs<'a> {
    /// The head's first run took `duration`.
    pub fn new(
        head: Results,
        duration: Duration,
        stored: Option<&'a Results>,
        base: Option<BaseRuns<'a>>,
    ) -> Self {
        let first = Entry {
            purpose: Purpose::First,
            tree: Tree::Head,
            only_some_cases: false,
            duration,
            share: 1.0,
            failure: None,
        };
        Self {
            stored,
            head,
            base,
            recheck: Recheck::default(),
            rounds: Vec::new(),
            log: vec![first],
        }
    }

    pub fn base_results(&self) -> Option<&Results> {
        self.base.as_ref()?.results.as_ref()
    }

    pub fn recheck(&self) -> Option<&Recheck> {
        Some(&self.recheck).filter(|it| !it.rounds.is_empty())
    }

    pub fn share_of_the_suite(&self, run: &Results) -> f64 {
        let sizes = case_count(run).zip(case_count(&self.head));
        let rows =
            |run: &Results| run.declared.values().filter(|it| it.row.is_some()).count() as u64;
        let rows = Some((rows(run), rows(&self.head))).filter(|(_, whole)| *whole > 0);
        let shares = sizes.into_iter().chain(rows);
        let shares = shares.map(|(own, whole)| own as f64 / whole.max(1) as f64);
        shares.reduce(f64::min).unwrap_or(1.0)
    }

    /// How often the head has run for such a purpose.
    pub fn count(&self, is_counted: fn(Purpose) -> bool) -> u32 {
        let own =
            |it: &&Entry| it.tree == Tree::Head && it.failure.is_none() && is_counted(it.purpose);
        self.log.iter().filter(own).count() as u32
    }

    pub fn timed_rounds(&self) -> u32 {
        let is_timed = |round: &&Round| matches!(round.kind, RoundKind::Timed { .. });
        self.rounds.iter().filter(is_timed).count() as u32
    }

    /// The runs beyond each side's first.
    pub fn added(&self) -> impl Iterator<Item = &Entry> {
        self.log.iter().filter(|it| it.purpose != Purpose::First)
    }

    pub fn spent(&self) -> Duration {
        self.added().map(|it| it.duration).sum()
    }

    /// As each tree's latest run like it took. An eval may ignore the list of cases, so a few are
    /// taken to cost a whole run until they have cost less.
    pub fn cost_of(&self, repeat: &Repeat) -> Duration {
        let latest = |tree: &Tree| {
            let is_alike =
                |it: &&Entry| it.tree == *tree && (repeat.only_these_cases || !it.only_some_cases);
            self.log.iter().rfind(is_alike).map(|it| it.duration)
        };
        repeat.trees.iter().filter_map(latest).sum()
    }
}

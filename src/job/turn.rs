//! "Run this tree with this seed on these cases": what extra runs, rounds, rechecks, `baseline
//! --runs` and `bisect` all ask for.

use super::Stop;
use crate::model::Results;

#[derive(Debug, Clone, Copy, Default)]
pub struct Turn<'a> {
    pub seed: u32,
    /// The only cases that are wanted. The eval may run the others too.
    pub cases: Option<&'a [String]>,
}

impl Turn<'_> {
    pub fn whole(seed: u32) -> Self {
        Self { seed, cases: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Base,
    Head,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Base => "base",
            Self::Head => "head",
        }
    }
}

/// Why a tree gave no results.
pub enum Failure {
    /// Its code cannot run the suite. Another commit's may.
    OfTheCode(Stop),
    OfTheJob(Stop),
}

impl<T: Into<Stop>> From<T> for Failure {
    fn from(stop: T) -> Self {
        Self::OfTheJob(stop.into())
    }
}

impl Failure {
    pub fn stop(self) -> Stop {
        let (Self::OfTheCode(stop) | Self::OfTheJob(stop)) = self;
        stop
    }
}

/// The two commits of a comparison.
pub trait Sides {
    fn run(&mut self, side: Side, turn: Turn) -> Result<Results, Stop>;

    /// Says what is about to run, and how many more like it may follow.
    fn announce(&mut self, _what: &str, _rounds_left: u32) {}

    /// The base's results and the head's. Each goes first in every other round, so that a drift of
    /// the machine, or a cache that the first one warms, favours neither.
    fn round(&mut self, turn: Turn) -> Result<[Results; 2], Stop> {
        if turn.seed.is_multiple_of(2) {
            let head = self.run(Side::Head, turn)?;
            Ok([self.run(Side::Base, turn)?, head])
        } else {
            Ok([self.run(Side::Base, turn)?, self.run(Side::Head, turn)?])
        }
    }
}

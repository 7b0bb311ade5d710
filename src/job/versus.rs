//! One commit against another: a first comparison, a recheck of what is in doubt, and rounds for
//! the timings.

use super::Stop;
use super::turn::{Sides, Turn};
use crate::config::Suite;
use crate::gate::recheck::Recheck;
use crate::gate::retest::Retest;
use crate::gate::rounds::{Ratio, Rounds};
use crate::gate::{self, Comparison, Look, overlay};
use crate::model::{Results, case_count};
use crate::notice::{Notice, counted};
use crate::report::Rechecked;
use crate::verdict::Verdict;

pub struct Versus {
    suite: Suite,
    pub comparison: Comparison,
    rounds: Rounds,
    pub timings: Vec<Ratio>,
    pub recheck: Option<Rechecked>,
}

/// Whether a comparison of commits would gate any timing of these results.
pub fn has_timings(results: &Results, suite: &Suite) -> Result<bool, Stop> {
    let itself = gate::compare(Some(results), results, &interleaved(suite), Look::ONLY)?;
    Ok(itself.metrics.iter().any(gate::rounds::is_gated_timing))
}

pub fn interleaved(suite: &Suite) -> Suite {
    let mut suite = suite.clone();
    suite.policy.interleaved = true;
    suite
}

impl Versus {
    /// What one run of each side shows. Timings are inconclusive until [`Self::settle`].
    pub fn first(base: &Results, head: &Results, suite: &Suite) -> Result<Self, Stop> {
        let suite = interleaved(suite);
        let look = match suite.extra_runs {
            0 => Look::ONLY,
            _ => Look::EARLY,
        };
        let mut comparison = gate::compare(Some(base), head, &suite, look)?;
        let rounds = Rounds::begin(&comparison, suite.rounds());
        let (timings, _) = rounds.judge(&mut comparison);
        Ok(Self {
            suite,
            comparison,
            rounds,
            timings,
            recheck: None,
        })
    }

    pub fn rounds(&self) -> u32 {
        if self.rounds.is_empty() {
            0
        } else {
            self.rounds.played
        }
    }

    /// Spends further runs where they can change the verdict. What it has found stands if one fails.
    pub fn settle(
        &mut self,
        base: &Results,
        head: &Results,
        sides: &mut impl Sides,
    ) -> Result<(), Stop> {
        self.recheck(base, head, sides)?;
        self.play_rounds(sides)
    }

    fn recheck(
        &mut self,
        base: &Results,
        head: &Results,
        sides: &mut impl Sides,
    ) -> Result<(), Stop> {
        let (most, verdict) = (self.suite.extra_runs, self.comparison.verdict());
        if most == 0 || verdict > Verdict::Regression {
            return Ok(());
        }
        let size = case_count(head).unwrap_or(1) as f64;
        let mut again = |seed: u32, ids: &[String], whole: bool| -> Result<[Results; 2], Stop> {
            let cases = if whole {
                "the whole suite".to_owned()
            } else {
                counted(ids.len(), "case")
            };
            sides.announce(
                &format!("recheck {seed} of at most {most}, on {cases}"),
                most - seed,
            );
            let cases = Some(ids).filter(|ids| !whole && (ids.len() as f64) < size);
            let round = sides.round(Turn { seed, cases })?;
            let spent = self.recheck.get_or_insert_default();
            (spent.runs, spent.cases) = (seed, ids.len() as u64);
            for run in &round {
                require_cases(run, ids)?;
                spent.cost += case_count(run).unwrap_or_default() as f64 / size;
            }
            Ok(round)
        };
        if let Some(mut retest) = Retest::of(base, head, &self.comparison) {
            for seed in 1..=most {
                let [base, head] = again(seed, &retest.ids, false)?;
                retest.add(&base, &head);
            }
            retest.judge(&mut self.comparison);
        } else if verdict == Verdict::Inconclusive
            && let Some(mut recheck) = Recheck::of(base, head, &self.comparison)
        {
            for seed in 1..=most {
                let [base, head] = again(
                    seed,
                    &recheck.ids,
                    seed == most && recheck.needs_the_whole_suite(),
                )?;
                recheck.add(base, head);
                if recheck.needs_the_whole_suite() {
                    continue;
                }
                let is_last = seed == most || recheck.repeats();
                let look = if is_last { Look::ONLY } else { Look::EARLY };
                recheck.judge(&mut self.comparison, &self.suite, look)?;
                if is_last || self.comparison.verdict() != Verdict::Inconclusive {
                    break;
                }
            }
            if recheck.repeats() && self.comparison.verdict() == Verdict::Inconclusive {
                self.comparison
                    .warnings
                    .push(super::extra_runs::adds_nothing());
            }
        }
        Ok(())
    }

    fn play_rounds(&mut self, sides: &mut impl Sides) -> Result<(), Stop> {
        let most = self.suite.rounds();
        let mut is_over = self.rounds.is_empty();
        while !is_over && self.comparison.verdict() != Verdict::Mismatch {
            let (seed, number) = (self.rounds.played, self.rounds.played + 1);
            sides.announce(&format!("round {number} of at most {most}"), most - number);
            let [base, head] = sides.round(Turn::whole(seed))?;
            let round = gate::compare(Some(&base), &head, &self.suite, Look::ONLY)?;
            let lacking = self.rounds.add(&round).err().map(|name| {
                Notice::new(format!("{name} is absent"))
                    .fix("Have the eval time the same things in every run.")
            });
            match round.mismatches.into_iter().next().or(lacking) {
                Some(mut mismatch) => {
                    mismatch.message = format!("in round {number}, {}", mismatch.message);
                    self.comparison.mismatches.push(mismatch);
                }
                None => (self.timings, is_over) = self.rounds.judge(&mut self.comparison),
            }
        }
        Ok(())
    }
}

pub fn require_cases(run: &Results, ids: &[String]) -> Result<(), Stop> {
    let lacks = |id: &&String| (run.cases.iter()).all(|cases| overlay::place(cases, id).is_none());
    let Some(id) = ids.iter().find(lacks) else {
        return Ok(());
    };
    let notice = Notice::new(format!(
        "{}: the case {id} was to run again, and did not",
        run.origin
    ))
    .fix(
        "Run every case that the file GPU_CI_CASES lists, under the same id, or ignore that file.",
    );
    Err(Stop::new(Verdict::Mismatch, notice))
}

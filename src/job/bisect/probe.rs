//! What a bisection asks of commits: whether one is worse than another, and by how much.

use std::collections::HashMap;

use crate::config::Suite;
use crate::gate::overlay::{overlay, paired};
use crate::gate::recheck::{is_in, without_bounds};
use crate::gate::rounds::is_gated_timing;
use crate::gate::{self, Comparison, Look, Metric};
use crate::job::Stop;
use crate::job::turn::{Failure, Side, Sides, Turn};
use crate::job::versus::{self, Versus};
use crate::model::Results;
use crate::notice::Notice;
use crate::verdict::{MetricVerdict, Verdict};

/// A wrong turn costs more here than in a gate, so a comparison gets at least these extra runs,
/// and this many tries.
const EXTRA_RUNS: u32 = 4;
const TRIES: u32 = 3;

/// A line of commits, numbered from the good one.
pub trait Commits {
    fn run(&mut self, commit: usize, turn: Turn) -> Result<Results, Failure>;
}

/// The metric that is followed.
pub struct Focus {
    pub metric: Metric,
    /// A whole run of the good commit.
    reference: Results,
    /// The cases that fell between the ends; none where the metric has no cases.
    pub cases: Vec<String>,
}

impl Focus {
    pub fn on(metric: Metric, [good, bad]: [Results; 2]) -> Self {
        let sign = metric.direction.map_or(0.0, |better| better.sign_of_drop());
        let fell = paired(&good, &bad, &metric.name).filter(|(_, place, [before, now])| {
            sign * (now - before) > 0.0 && is_in(&metric, &bad, *place)
        });
        let mut cases = Vec::from_iter(fell.map(|(id, ..)| id.to_owned()));
        if is_gated_timing(&metric) {
            cases.clear();
        }
        Self {
            metric,
            reference: good,
            cases,
        }
    }
}

pub struct Probe<'a, C> {
    commits: &'a mut C,
    suite: Suite,
    pub focus: Option<Focus>,
    /// Each comparison has seeds that none before it had.
    next_seed: u32,
    samples: HashMap<usize, Vec<f64>>,
    /// The commit whose code last failed to give results.
    pub crashed: Option<usize>,
}

impl<'a, C: Commits> Probe<'a, C> {
    pub fn new(commits: &'a mut C, suite: &Suite) -> Self {
        let mut suite = versus::interleaved(&without_bounds(suite));
        suite.extra_runs = suite.extra_runs.max(EXTRA_RUNS);
        Self {
            commits,
            suite,
            focus: None,
            next_seed: 0,
            samples: HashMap::new(),
            crashed: None,
        }
    }

    /// With a focus only its cases run, and the rest of the suite is the reference's.
    fn run(&mut self, commit: usize, turn: Turn) -> Result<Results, Stop> {
        let focus = self.focus.as_ref().filter(|focus| !focus.cases.is_empty());
        let cases = turn.cases.or(focus.map(|focus| &*focus.cases));
        let run = self
            .commits
            .run(commit, Turn { cases, ..turn })
            .map_err(|failure| {
                self.crashed = matches!(failure, Failure::OfTheCode(_)).then_some(commit);
                failure.stop()
            })?;
        Ok(match focus.zip(cases) {
            Some((focus, cases)) => {
                overlay(&focus.reference, &[&focus.metric.name], cases, &[&run])
            }
            None => run,
        })
    }

    fn between(&mut self, base: usize, head: usize) -> Between<'_, 'a, C> {
        let first_seed = self.next_seed;
        Between {
            probe: self,
            commits: [base, head],
            first_seed,
        }
    }

    /// The gate's comparison of two commits, and the first results of each. A noisy one that
    /// confirms no drop is tried again.
    pub fn compare(
        &mut self,
        base: usize,
        head: usize,
    ) -> Result<(Comparison, [Results; 2]), Stop> {
        let (suite, mut earlier, mut tries) = (self.suite.clone(), None, 0);
        loop {
            let mut sides = self.between(base, head);
            let first = sides.round(Turn::default())?;
            let mut versus = Versus::first(&first[0], &first[1], &suite)?;
            versus.settle(&first[0], &first[1], &mut sides)?;
            tries += 1;
            let rows = versus
                .comparison
                .metrics
                .iter()
                .filter(|row| row.verdict != MetricVerdict::Info);
            let values = Some(Vec::from_iter(
                rows.map(|row| (row.baseline, row.current, row.worse)),
            ));
            let verdict = versus.comparison.verdict();
            let is_clear =
                verdict >= Verdict::Regression || (verdict == Verdict::Pass && versus.rounds() > 0);
            if is_clear || tries == TRIES || values == earlier {
                return Ok((versus.comparison, first));
            }
            earlier = values;
        }
    }

    /// At least `count` measurements of how much worse a commit is than the good one.
    pub fn samples(&mut self, commit: usize, count: usize) -> Result<Vec<f64>, Stop> {
        let mut samples = self.samples.get(&commit).cloned().unwrap_or_default();
        while samples.len() < count {
            samples.push(self.sample(commit, samples.len() as u32)?);
            self.samples.insert(commit, samples.clone());
        }
        Ok(samples)
    }

    fn sample(&mut self, commit: usize, number: u32) -> Result<f64, Stop> {
        let Some(metric) = self.focus.as_ref().map(|focus| focus.metric.clone()) else {
            return Ok(0.0);
        };
        // The machine drifts, so a timing is always measured beside the good commit's.
        let (beside, run) = match (is_gated_timing(&metric), commit) {
            (true, 0) => return Ok(0.0),
            (true, _) => {
                let mut sides = self.between(0, commit);
                sides.first_seed = 0;
                let [good, run] = sides.round(Turn::whole(number))?;
                (Some(good), run)
            }
            // The ends' first seeds chose the cases, and would show them fall by chance too.
            (false, _) => (None, self.run(commit, Turn::whole(SAMPLE_SEEDS + number))?),
        };
        let reference = beside
            .as_ref()
            .or(self.focus.as_ref().map(|focus| &focus.reference));
        let comparison = gate::compare(reference, &run, &self.suite, Look::ONLY)?;
        let row = comparison
            .row(&metric)
            .filter(|row| row.verdict != MetricVerdict::Mismatch || row.has_fallen());
        match row {
            Some(row) if row.tensor.is_some() => {
                Ok(f64::from(row.verdict == MetricVerdict::Regression))
            }
            Some(row) if row.delta.is_some() || !row.is_one_number() => Ok(row.harm()),
            _ => {
                self.crashed = Some(commit);
                let notice = Notice::new(format!("its {} cannot be compared", metric.name));
                Err(Stop::new(Verdict::Mismatch, notice))
            }
        }
    }

    /// From now on every run is of the whole suite.
    pub fn run_whole_suites(&mut self) {
        if let Some(focus) = &mut self.focus
            && !focus.cases.is_empty()
        {
            focus.cases.clear();
            self.samples.clear();
        }
    }

    /// Whether the gate judges the focus by a band alone, which knows nothing of noise.
    pub fn lacks_a_test(&self) -> bool {
        (self.focus.as_ref()).is_some_and(|it| it.cases.is_empty() && !is_gated_timing(&it.metric))
    }
}

/// Beyond any seed that a comparison reaches.
const SAMPLE_SEEDS: u32 = 100_000;

struct Between<'p, 'a, C> {
    probe: &'p mut Probe<'a, C>,
    commits: [usize; 2],
    first_seed: u32,
}

impl<C: Commits> Sides for Between<'_, '_, C> {
    fn run(&mut self, side: Side, turn: Turn) -> Result<Results, Stop> {
        let seed = self.first_seed + turn.seed;
        self.probe.next_seed = self.probe.next_seed.max(seed + 1);
        let commit = self.commits[usize::from(side == Side::Head)];
        self.probe.run(commit, Turn { seed, ..turn })
    }
}

//! A simulated model and its eval.

use gpu_ci::model::{Cases, Labels, Results};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use rand_distr::{Beta, Distribution, StandardNormal};

const ACCURACY: f64 = 0.75;

#[derive(Clone, Copy)]
pub enum Kind {
    /// A flaky case passes with a chance drawn from Beta(1.5, 1.5). Churn is the share of cases
    /// that any change flips, up or down with equal chance.
    PassFail { flaky: f64, churn: f64 },
    /// Each case's level is drawn from Beta(6, 2), and each run adds noise of deviation 0.1.
    Continuous,
    /// Log-normal: 0.4 between cases, and 0.15 between runs.
    Latency,
}

#[derive(Clone, Copy)]
pub struct Model {
    pub kind: Kind,
    pub metrics: &'static [&'static str],
    pub cases: usize,
    pub slices: usize,
    /// What a broken model loses, in the first metric of the first slice.
    pub drop: f64,
}

#[derive(Clone)]
pub struct World {
    model: Model,
    /// Ids and slices, without metrics.
    blank: Cases,
    /// By metric, each case's chance of passing or its typical value.
    levels: Vec<Vec<f64>>,
}

pub fn normal(random: &mut impl Rng) -> f64 {
    StandardNormal.sample(random)
}

fn beta(a: f64, b: f64, random: &mut impl Rng) -> f64 {
    Beta::new(a, b).expect("positive shapes").sample(random)
}

impl World {
    pub fn new(model: &Model, random: &mut impl Rng) -> Self {
        let size = model.cases / model.slices;
        let mut blank = Cases::default();
        (0..model.cases).for_each(|case| blank.ids.push(&format!("{case:05}")));
        let labels = Labels {
            names: (0..model.slices).map(|slice| slice.to_string()).collect(),
            codes: (0..model.cases).map(|case| (case / size) as u32).collect(),
        };
        blank.slices.insert("category".to_owned(), labels);
        let mut level = |case: usize| match model.kind {
            Kind::PassFail { flaky, .. } => match ((case % size) as f64 + 0.5) / size as f64 {
                place if place < flaky => beta(1.5, 1.5, random),
                // The flaky cases pass half the time.
                place => f64::from(place < ACCURACY + flaky / 2.0),
            },
            Kind::Continuous => beta(6.0, 2.0, random),
            Kind::Latency => 40.0 * (0.4 * normal(random)).exp(),
        };
        let levels = model
            .metrics
            .iter()
            .map(|_| (0..model.cases).map(&mut level).collect())
            .collect();
        Self {
            model: *model,
            blank,
            levels,
        }
    }

    /// The model after a pull request, which is harmless unless it is `broken`.
    pub fn changed(&self, broken: bool, random: &mut impl Rng) -> Self {
        let mut changed = self.clone();
        let drop = if broken { self.model.drop } else { 0.0 };
        let levels = &mut changed.levels[0][..self.model.cases / self.model.slices];
        match self.model.kind {
            Kind::PassFail { churn, .. } => {
                for level in levels.iter_mut().filter(|_| churn > 0.0) {
                    let share = if *level == 1.0 {
                        ACCURACY
                    } else {
                        1.0 - ACCURACY
                    };
                    if random.random_bool(churn / 2.0 / share) {
                        *level = 1.0 - *level;
                    }
                }
                let always_passes =
                    |case: &usize| levels[*case] == 1.0 && self.levels[0][*case] == 1.0;
                let mut passing: Vec<usize> = (0..levels.len()).filter(always_passes).collect();
                passing.shuffle(random);
                passing.truncate((drop * levels.len() as f64).round() as usize);
                passing.into_iter().for_each(|case| levels[case] = 0.0);
            }
            Kind::Continuous => levels.iter_mut().for_each(|level| *level -= drop),
            Kind::Latency => levels.iter_mut().for_each(|level| *level *= 1.0 + drop),
        }
        changed
    }

    /// Only these cases, whose ids are their places.
    pub fn run_some(&self, ids: &[String], random: &mut impl Rng) -> Results {
        let mut blank = Cases::default();
        ids.iter().for_each(|id| blank.ids.push(id));
        let places = Vec::from_iter(ids.iter().map(|id| id.parse::<usize>().expect("a place")));
        let chosen = |levels: &Vec<f64>| places.iter().map(|place| levels[*place]).collect();
        let levels = self.levels.iter().map(chosen).collect();
        Self {
            model: self.model,
            blank,
            levels,
        }
        .run(random)
    }

    pub fn run(&self, random: &mut impl Rng) -> Results {
        let mut cases = self.blank.clone();
        for (name, levels) in self.model.metrics.iter().zip(&self.levels) {
            let value = |&level: &f64| match self.model.kind {
                Kind::PassFail { .. } => f64::from(random.random_bool(level)),
                Kind::Continuous => (level + 0.1 * normal(random)).clamp(0.0, 1.0),
                Kind::Latency => level * (0.15 * normal(random)).exp(),
            };
            let values: Vec<f64> = levels.iter().map(value).collect();
            cases.metrics.insert((*name).to_owned(), values.into());
        }
        Results {
            cases: Some(cases),
            ..Results::default()
        }
    }
}

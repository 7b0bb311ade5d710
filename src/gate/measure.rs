//! The numbers of one metric over paired cases: values, counts, interval and test.

use indexmap::IndexMap;

use super::comparison::LISTED_CASES;
use super::pairing::{Grouping, Pair, Pairing};
use super::{CaseChange, Metric, stats};
use crate::model::series::{aggregate, runs};
use crate::model::{Better, Column, Stat};

/// One metric's column in both runs.
#[derive(Clone, Copy)]
pub struct Paired<'a> {
    pub pairing: &'a Pairing<'a>,
    pub baseline: &'a Column,
    pub current: &'a Column,
    pub stat: Stat,
    pub better: Option<Better>,
    pub clusters: Option<Grouping<'a>>,
}

/// What the cases say beyond the two values.
pub struct Evidence {
    /// How far each unit that moved got worse. A unit is a case or a cluster.
    drops: Vec<f64>,
    units: usize,
}

impl Evidence {
    pub fn p_worse(&self) -> f64 {
        stats::sign_flip(&self.drops)
    }

    pub fn p_better(mut self) -> f64 {
        self.drops.iter_mut().for_each(|drop| *drop = -*drop);
        self.p_worse()
    }
}

impl Paired<'_> {
    /// Multiplies a change into a drop.
    fn sign(&self) -> f64 {
        self.better.map_or(-1.0, Better::sign_of_drop)
    }

    fn change(&self, pair: Pair) -> f64 {
        let before = self.baseline.values[pair.before()];
        let change = self.current.values[pair.now()] - before;
        // The means of the same values in another order can differ in their last bit.
        if change.abs() <= before.abs() * 1e-13 {
            0.0
        } else {
            change
        }
    }

    /// Fills in the metric's values, counts and interval over `pairs`, which is not empty.
    pub fn measure(&self, pairs: &[Pair], metric: &mut Metric) -> Evidence {
        let before = aggregate(
            self.baseline,
            pairs.iter().map(|pair| pair.before()),
            self.stat,
        );
        let now = aggregate(self.current, pairs.iter().map(|pair| pair.now()), self.stat);
        metric.set_values(before, now);
        metric.n = Some(pairs.len() as u64);

        let sign = self.sign();
        let drop = |pair: Pair| match self.stat {
            Stat::Mean | Stat::Max => sign * self.change(pair),
            Stat::Percentile(_) => {
                let beyond = |column: &Column, case: usize| {
                    let beyond = runs(column)
                        .iter()
                        .filter(|run| sign * (run[case] - before) > 0.0);
                    beyond.count() as f64 / runs(column).len() as f64
                };
                beyond(self.current, pair.now()) - beyond(self.baseline, pair.before())
            }
        };
        let mut drops: Vec<f64> = pairs.iter().map(|&pair| drop(pair)).collect();
        if self.better.is_some() {
            metric.worse = Some(drops.iter().filter(|drop| **drop > 0.0).count() as u64);
            metric.better = Some(drops.iter().filter(|drop| **drop < 0.0).count() as u64);
        }

        let mean = drops.iter().sum::<f64>() / pairs.len() as f64;
        let scatter: f64 = match self.clusters {
            None => drops.iter().map(|drop| (drop - mean).powi(2)).sum(),
            Some(clusters) => {
                let totals = cluster_totals(clusters, pairs, &drops);
                drops = totals.iter().map(|(total, _)| *total).collect();
                (totals
                    .iter()
                    .map(|(total, cases)| (total - mean * cases).powi(2)))
                .sum()
            }
        };
        let units = drops.len();
        if self.stat == Stat::Mean && units > 1 {
            let error = (scatter * units as f64 / (units - 1) as f64).sqrt() / pairs.len() as f64;
            let reach = stats::t_critical(units - 1) * error;
            let around = metric.delta.map(|delta| [delta - reach, delta + reach]);
            metric.interval = around.filter(|_| reach.is_finite());
        }
        drops.retain(|drop| *drop != 0.0);
        Evidence { drops, units }
    }

    /// The smallest drop that a test of `pairs` at `level` confirms four times in five.
    pub fn detectable(&self, pairs: &[Pair], level: f64) -> Option<f64> {
        let Evidence { drops, units } = self.measure(pairs, &mut Metric::default());
        let share = stats::detectable(&drops, units, level)? / pairs.len() as f64;
        let Stat::Percentile(percent) = self.stat else {
            return Some(share);
        };
        // The shift that would carry that share of the cases across the percentile.
        let at = |percent| {
            let cases = pairs.iter().map(|pair| pair.before());
            aggregate(self.baseline, cases, Stat::Percentile(percent))
        };
        Some((at(percent) - at(percent - self.sign() * share * 100.0)).abs())
    }

    /// Lists the cases that fell most and rose most.
    pub fn list_changes(&self, pairs: &[Pair], metric: &mut Metric) {
        let largest = |sign: f64| {
            let mut kept: Vec<(f64, Pair)> = Vec::new();
            let mut least = 0.0;
            for &pair in pairs {
                let size = sign * self.change(pair);
                if size > least {
                    let place = kept.partition_point(|(other, _)| *other >= size);
                    kept.insert(place, (size, pair));
                    kept.truncate(LISTED_CASES);
                    least = kept.get(LISTED_CASES - 1).map_or(0.0, |(size, _)| *size);
                }
            }
            // Among equals the shorter id goes first, so that 2 comes before 10.
            let length = |pair: Pair| self.pairing.current.ids.get(pair.now()).len();
            kept.sort_by(|a, b| b.0.total_cmp(&a.0).then(length(a.1).cmp(&length(b.1))));
            let change = |(_, pair): (f64, Pair)| CaseChange {
                id: self.pairing.current.ids.get(pair.now()).to_owned(),
                baseline: Some(self.baseline.values[pair.before()]),
                current: Some(self.current.values[pair.now()]),
            };
            kept.into_iter().map(change).collect()
        };
        metric.fell = largest(self.sign());
        metric.rose = largest(-self.sign());
    }
}

/// Each cluster's total drop and number of cases. A case with no cluster stands alone.
fn cluster_totals(clusters: Grouping, pairs: &[Pair], drops: &[f64]) -> Vec<(f64, f64)> {
    let mut totals = IndexMap::<_, (f64, f64), foldhash::fast::RandomState>::default();
    for (&pair, drop) in pairs.iter().zip(drops) {
        let unit = clusters.group(pair).ok_or(pair.now());
        let (total, cases) = totals.entry(unit).or_default();
        *total += drop;
        *cases += 1.0;
    }
    totals.into_values().collect()
}

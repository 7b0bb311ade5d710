//! One metric of one side, whether it came as a score or as cases.

use indexmap::IndexMap;

use super::{Column, Results, Stat, is_absent, same_name};

#[derive(Debug, Clone, Copy)]
pub enum Series<'a> {
    Score(f64),
    Cases(&'a Column),
}

/// Every metric of a run. Cases stand in for a score of the same name.
pub fn all(results: &Results) -> IndexMap<&str, Series<'_>> {
    let scores =
        (results.scores.iter()).map(|(name, score)| (name.as_str(), Series::Score(*score)));
    let columns = results.cases.iter().flat_map(|cases| &cases.metrics);
    let columns = columns.map(|(name, column)| (name.as_str(), Series::Cases(column)));
    scores.chain(columns).collect()
}

/// The metric of that name, in any letter case.
pub fn find<'a>(all: &IndexMap<&str, Series<'a>>, name: &str) -> Option<Series<'a>> {
    let alike = || all.iter().find(|(own, _)| same_name(own, name));
    all.get(name).or_else(|| Some(alike()?.1)).copied()
}

/// Each metric's score, or its mean over the cases that have it.
pub fn means(results: &Results) -> IndexMap<String, f64> {
    let mean = |(name, series): (&str, Series)| (name.to_owned(), series.value(Stat::Mean));
    all(results).into_iter().map(mean).collect()
}

impl Series<'_> {
    /// NaN where there is no finite value to give.
    pub fn value(self, stat: Stat) -> f64 {
        match self {
            Self::Score(score) => score,
            Self::Cases(column) => {
                let present =
                    (0..column.values.len()).filter(|&case| !is_absent(column.values[case]));
                aggregate(column, present, stat)
            }
        }
    }

    /// The least and the greatest value.
    pub fn extent(self) -> (f64, f64) {
        match self {
            Self::Score(score) => (score, score),
            Self::Cases(column) => (column.values.iter())
                .fold((f64::MAX, f64::MIN), |(low, high), &value| {
                    (low.min(value), high.max(value))
                }),
        }
    }
}

/// The values of each run of a column.
pub fn runs(column: &Column) -> &[Vec<f64>] {
    match column.runs.as_slice() {
        [] => std::slice::from_ref(&column.values),
        runs => runs,
    }
}

/// A stat over some cases. Averaging cases first would pull in the tails, so a stat other than
/// the mean is computed for each run.
pub fn aggregate(column: &Column, cases: impl Iterator<Item = usize> + Clone, stat: Stat) -> f64 {
    let values = cases.clone().map(|case| column.values[case]);
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    let mean: f64 = sum / count;
    let percent = match stat {
        _ if !mean.is_finite() => return f64::NAN,
        Stat::Mean => return mean,
        Stat::Percentile(percent) => percent,
        Stat::Max => 100.0,
    };
    let of_run = |run: &Vec<f64>| {
        let mut values: Vec<f64> = cases.clone().map(|case| run[case]).collect();
        percentile(&mut values, percent)
    };
    runs(column).iter().map(of_run).sum::<f64>() / runs(column).len() as f64
}

/// How many cases a run has, counted or declared.
pub fn case_count(results: &Results) -> Option<u64> {
    let counted = results.cases.as_ref().map(|cases| cases.ids.len() as u64);
    counted.or(results.n)
}

/// The mean of one case's values. A case that any run lacks is absent.
pub fn mean_of_runs(mut values: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    let (count, sum) = (values.len() as f64, values.clone().sum::<f64>());
    let first = values.clone().next().unwrap_or(f64::NAN);
    if values.clone().all(|value| value == first) {
        return first;
    }
    values
        .find(|value| is_absent(*value))
        .unwrap_or(sum / count)
}

/// With linear interpolation, as `numpy.percentile`. Reorders `values`, which is not empty.
pub fn percentile(values: &mut [f64], percent: f64) -> f64 {
    let place = percent.clamp(0.0, 100.0) / 100.0 * (values.len() - 1) as f64;
    let (_, low, above) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    let high = above.iter().copied().min_by(f64::total_cmp).unwrap_or(*low);
    *low + (high - *low) * place.fract()
}

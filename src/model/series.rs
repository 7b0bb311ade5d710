//! One metric of one run, whether it came as a score, as cases or as a curve.

use indexmap::IndexMap;

use super::{Column, Curve, Results, Stat, is_absent};

#[derive(Debug, Clone, Copy)]
pub enum Series<'a> {
    Score(f64),
    Cases(Sample<'a>),
    Curve(&'a Curve),
}

/// A column, and how its cases add up to a score.
#[derive(Debug, Clone, Copy)]
pub struct Sample<'a> {
    pub column: &'a Column,
    /// Each case's weight in the mean, where they are not all equal.
    pub weights: Option<&'a [f64]>,
    /// The column holds logarithms, and the score is `exp` of their mean, as a perplexity is.
    pub logarithms: bool,
}

/// Every metric of a run. Cases stand in for a score of the same name.
pub fn all(results: &Results) -> IndexMap<&str, Series<'_>> {
    let mut all = IndexMap::new();
    for (name, score) in &results.scores {
        all.insert(name.as_str(), Series::Score(*score));
    }
    for (name, curve) in &results.curves {
        all.insert(name.as_str(), Series::Curve(curve));
    }
    let Some(cases) = &results.cases else {
        return all;
    };
    for (name, column) in &cases.metrics {
        let declared = results.declared.get(name);
        let weights = declared.and_then(|it| cases.metrics.get(it.weight.as_ref()?));
        let sample = Sample {
            column,
            weights: weights.map(|column| column.values.as_slice()),
            logarithms: declared.is_some_and(|it| it.logarithms),
        };
        all.insert(name.as_str(), Series::Cases(sample));
    }
    for weight in results
        .declared
        .values()
        .filter_map(|it| it.weight.as_deref())
    {
        all.shift_remove(weight);
    }
    all
}

/// Each metric's score, or its mean over the cases that have it.
pub fn means(results: &Results) -> IndexMap<String, f64> {
    let mean = |(name, series): (&str, Series)| (name.to_owned(), series.value(Stat::Mean));
    all(results).into_iter().map(mean).collect()
}

impl<'a> Series<'a> {
    /// NaN where there is no finite value to give. A curve's is its last.
    pub fn value(self, stat: Stat) -> f64 {
        match self {
            Self::Score(score) => score,
            Self::Curve(curve) => curve.last_value(),
            Self::Cases(sample) => sample.shown(sample.aggregate(sample.present(), stat)),
        }
    }

    /// The least and the greatest value.
    pub fn extent(self) -> (f64, f64) {
        match self {
            Self::Score(score) => (score, score),
            Self::Curve(curve) => extent(&curve.column),
            Self::Cases(sample) => {
                let (low, high) = extent(sample.column);
                (sample.shown(low), sample.shown(high))
            }
        }
    }

    pub fn score(self) -> Option<f64> {
        match self {
            Self::Score(score) => Some(score),
            Self::Cases(_) | Self::Curve(_) => None,
        }
    }

    pub fn sample(self) -> Option<Sample<'a>> {
        match self {
            Self::Score(_) | Self::Curve(_) => None,
            Self::Cases(sample) => Some(sample),
        }
    }

    pub fn curve(self) -> Option<&'a Curve> {
        match self {
            Self::Score(_) | Self::Cases(_) => None,
            Self::Curve(curve) => Some(curve),
        }
    }
}

fn extent(column: &Column) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), &value| (low.min(value), high.max(value));
    column.values.iter().fold((f64::MAX, f64::MIN), widen)
}

impl Sample<'_> {
    /// The cases that have a value.
    pub fn present(self) -> impl Iterator<Item = usize> + Clone {
        let values = &self.column.values;
        (0..values.len()).filter(|&case| !is_absent(values[case]))
    }

    #[inline]
    pub fn weight(self, case: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[case])
    }

    /// A value of the column, on the scale of the score.
    pub fn shown(self, value: f64) -> f64 {
        if self.logarithms { value.exp() } else { value }
    }

    /// A stat over some cases, on the column's scale. Averaging runs first would pull in the
    /// tails, so a stat other than the mean is computed for each run.
    pub fn aggregate(self, cases: impl Iterator<Item = usize> + Clone, stat: Stat) -> f64 {
        let values = cases
            .clone()
            .map(|case| (self.column.values[case], self.weight(case)));
        let mean = weighted_mean(values);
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
        let runs = runs(self.column);
        runs.iter().map(of_run).sum::<f64>() / runs.len() as f64
    }
}

/// Of values, each with its weight. NaN when there are none.
pub fn weighted_mean(values: impl Iterator<Item = (f64, f64)>) -> f64 {
    let add = |(sum, total), (value, weight)| (sum + value * weight, total + weight);
    let (sum, total): (f64, f64) = values.fold((0.0, 0.0), add);
    sum / total
}

/// How exactly a file writes its scores.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Digits {
    /// As harnesses do, though some add up in single precision.
    All,
    /// As an eval of one's own may, in the score or in its cases.
    Rounded,
}

/// Whether a score that a run states is this mean of its cases.
pub fn is_mean(stated: f64, mean: f64, digits: Digits) -> bool {
    let gap = (stated - mean).abs();
    if digits == Digits::All {
        return gap <= 1e-6 * stated.abs().max(1e-3);
    }
    let decimals = (stated.to_string().split_once('.')).map_or(0, |(_, digits)| digits.len());
    // 0.5 is taken as 0.50, since nobody rounds a share to one decimal.
    let decimals = if stated.abs() > 1.0 {
        decimals
    } else {
        decimals.max(2)
    };
    let half_a_digit = 0.1_f64.powi(decimals as i32) / 2.0 + 1e-9;
    gap <= mean.abs() * 2e-3 || gap <= half_a_digit.min(mean.abs() / 20.0)
}

/// The values of each run of a column.
pub fn runs(column: &Column) -> &[Vec<f64>] {
    match column.runs.as_slice() {
        [] => std::slice::from_ref(&column.values),
        runs => runs,
    }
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

//! GPU-minutes and cost.

use serde::Serialize;

use super::chart::{Level, Scale};
use super::load::Run;
use super::numbers::Unit;
use super::timeline::{COLUMNS, Column, Timeline};
use crate::digits::significant;

/// What each run spent of one thing, as bars.
#[derive(Serialize)]
pub struct Spend {
    name: &'static str,
    total: String,
    mean: String,
    /// How many of the runs say what they spent.
    runs: usize,
    levels: Vec<Level>,
    bars: String,
    columns: Vec<Column>,
}

pub fn of(runs: &[Run], timeline: &Timeline) -> Vec<Spend> {
    let minutes: Vec<_> = runs.iter().map(|run| run.report.gpu_minutes).collect();
    let costs: Vec<_> = runs.iter().map(|run| run.report.cost).collect();
    let time = Spend::new(
        "GPU-minutes",
        &minutes,
        |spent| significant(spent, 3),
        timeline,
    );
    let cost = Spend::new("cost", &costs, money, timeline);
    time.into_iter().chain(cost).collect()
}

/// In the currency of `price-per-minute`, which the config does not name.
fn money(amount: f64) -> String {
    if amount >= 0.1 {
        format!("{amount:.2}")
    } else {
        significant(amount, 2)
    }
}

impl Spend {
    fn new(
        name: &'static str,
        amounts: &[Option<f64>],
        write: fn(f64) -> String,
        timeline: &Timeline,
    ) -> Option<Self> {
        let known = || amounts.iter().flatten().copied();
        let most = known().reduce(f64::max).filter(|most| *most > 0.0)?;
        let scale = Scale {
            low: 0.0,
            high: 1.08 * most,
        };
        let bar = |runs: std::ops::Range<usize>| {
            let amount = amounts[runs.clone()].iter().flatten().copied();
            let top = scale.y(amount.reduce(f64::max)?);
            let (left, right) = (timeline.edge(runs.start), timeline.edge(runs.end));
            let right = right - 0.15 * (right - left);
            Some(format!("M{left} 100V{top}H{right:.2}V100z"))
        };
        let (total, runs) = (known().sum::<f64>(), known().count());
        Some(Self {
            name,
            total: write(total),
            mean: write(total / runs as f64),
            runs,
            levels: scale.levels(Unit::default()),
            bars: timeline.groups(COLUMNS).filter_map(bar).collect(),
            // Positive floats are in the order of their bits.
            columns: timeline
                .columns(|at| amounts[at].map(|spent| (spent.to_bits(), write(spent)))),
        })
    }
}

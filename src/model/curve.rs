//! One metric along a training run.

use super::Column;

/// It has at least one point. Its steps rise, and none of its values is absent.
#[derive(Debug, Clone)]
pub struct Curve {
    /// What its steps count, such as `step` or `epoch`.
    pub axis: String,
    pub steps: Vec<f64>,
    /// One value a step.
    pub column: Column,
}

impl Curve {
    pub fn last_value(&self) -> f64 {
        self.column.values.last().copied().unwrap_or(f64::NAN)
    }

    /// For each of its steps, the place of that step in `other`.
    pub fn places_in<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Option<usize>> + 'a {
        let mut place = 0;
        self.steps.iter().map(move |step| {
            while other.steps.get(place).is_some_and(|theirs| theirs < step) {
                place += 1;
            }
            (other.steps.get(place) == Some(step)).then_some(place)
        })
    }
}

//! From values in the order in which they were logged to curves.

use indexmap::IndexMap;

use crate::io::limits;
use crate::model::{Curve, Results};
use crate::notice::Notice;

/// A log that goes back more often than this is not of one run that was tried again.
const MOST_ATTEMPTS: usize = 10;
const TELL_RUNS_APART: &str =
    "To judge each, give them a column such as `seed`, `fold` or `epoch`, or metrics of their own.";

/// One metric's points, in the order of logging.
#[derive(Default, Clone)]
pub struct Logged {
    pub steps: Vec<f64>,
    pub values: Vec<f64>,
    /// The row or file of each point, where that orders it among other metrics' points. A metric
    /// that every row has needs none.
    pub times: Vec<usize>,
}

pub type Log = IndexMap<String, Logged, foldhash::fast::RandomState>;

impl Logged {
    pub fn push(&mut self, step: f64, value: f64) {
        self.steps.push(step);
        self.values.push(value);
    }

    pub fn append(&mut self, more: Self) {
        if self.steps.is_empty() {
            *self = more;
        } else {
            self.steps.extend(more.steps);
            self.values.extend(more.values);
            self.times.extend(more.times);
        }
    }

    /// Whether it holds a whole run that differs from the last one.
    fn has_several_runs(&self) -> bool {
        let (Some(first), Some(last)) = (self.steps.first(), self.steps.last()) else {
            return false;
        };
        let starts_over = |&at: &usize| self.steps[at] <= *first && self.steps[at - 1] >= *last;
        let Some(start) = (1..self.steps.len()).rfind(starts_over) else {
            return false;
        };
        // Each rank may write its own copy.
        let (earlier, newest) = self.values.split_at(start);
        let is_a_copy = |run: &[f64]| {
            run.iter()
                .map(|it| it.to_bits())
                .eq(newest.iter().map(|it| it.to_bits()))
        };
        first < last && !earlier.chunks(newest.len()).all(is_a_copy)
    }

    /// Puts the steps in order. Where the log goes back over steps that it has, a run was resumed,
    /// and what it then did again is dropped. Gives each step at which that changed anything.
    fn settle(&mut self) -> Vec<f64> {
        if self.steps.is_sorted_by(|a, b| a < b) {
            return Vec::new();
        }
        let logged = std::mem::take(self);
        let mut points = Vec::from_iter(logged.steps.into_iter().zip(logged.values));
        let mut sorted = points.clone();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        if sorted.is_sorted_by(|a, b| a.0 < b.0) {
            points = sorted;
        }
        let mut restarts = Vec::new();
        for (step, value) in points {
            let kept = self.steps.partition_point(|earlier| *earlier < step);
            let is_a_copy =
                |dropped: &[f64]| matches!(dropped, [only] if only.to_bits() == value.to_bits());
            if kept < self.steps.len() && !is_a_copy(&self.values[kept..]) {
                restarts.push(step);
            }
            self.steps.truncate(kept);
            self.values.truncate(kept);
            self.push(step, value);
        }
        restarts
    }
}

/// A run that starts again replaces every metric from there on, also one that it no longer logs.
/// The longest curve shows where it did.
fn drop_abandoned_points(log: &mut Log) {
    let Some(longest) = log.values().max_by_key(|it| it.steps.len()) else {
        return;
    };
    let time = |place: usize| longest.times.get(place).copied().unwrap_or(place);
    let goes_back = |place: &usize| longest.steps[*place] < longest.steps[place - 1];
    let restarts = (1..longest.steps.len()).filter(goes_back);
    let restarts = Vec::from_iter(restarts.map(|place| (time(place), longest.steps[place])));
    if !(1..=MOST_ATTEMPTS).contains(&restarts.len()) || longest.clone().settle().is_empty() {
        return;
    }
    let (start, length) = (time(0), longest.steps.len());
    for logged in log
        .values_mut()
        .filter(|it| !it.times.is_empty() && it.steps.len() < length)
    {
        let Logged {
            steps,
            values,
            times,
        } = std::mem::take(logged);
        for ((step, value), time) in steps.into_iter().zip(values).zip(times) {
            let abandons =
                |&(then, from): &(usize, f64)| (start..then).contains(&time) && step > from;
            if !restarts.iter().any(abandons) {
                logged.push(step, value);
            }
        }
    }
}

/// Adds each metric of the log that has a point to `results`, as a curve.
pub fn add(mut log: Log, axis: &str, origin: &str, results: &mut Results) -> Result<(), Notice> {
    if log.len() > limits::COLUMNS {
        let message = format!(
            "{origin}: more than the limit of {} curves",
            limits::COLUMNS
        );
        return Err(Notice::new(message).fix("Log fewer metrics in the run that is gated."));
    }
    drop_abandoned_points(&mut log);
    let (mut resumed, mut has_several_runs) = (None, false);
    for (name, mut logged) in log.into_iter().filter(|(_, it)| !it.steps.is_empty()) {
        let in_a_row = logged.steps.windows(2).filter(|pair| pair[0] == pair[1]);
        let doubled = Vec::from_iter(in_a_row.map(|pair| pair[0]));
        has_several_runs |= logged.has_several_runs();
        let restarts = logged.settle();
        // Evaluating again when training has ended is neither a fault nor a resumed run.
        let is_early = |step: &&f64| Some(*step) != logged.steps.last();
        let clashes = restarts
            .iter()
            .filter(is_early)
            .filter(|step| doubled.contains(step));
        let clashes = if restarts.len() > MOST_ATTEMPTS {
            restarts.len()
        } else {
            clashes.count()
        };
        // Keeping only the last of each step's rows would hide the others.
        let starts_over = restarts.iter().filter(|step| **step <= logged.steps[0]);
        if (clashes > 1 && clashes * 2 >= logged.steps.len()) || starts_over.count() > MOST_ATTEMPTS
        {
            return Err(Notice::new(format!(
                "{origin}: {name} has several values for {axis} {}, and for others",
                restarts[0]
            ))
            .cause("A curve has one value a step.")
            .fix(
                "Count every row in a `step` column, log from one rank, or give each row an `id`.",
            ));
        }
        resumed = resumed.or(restarts.iter().find(is_early).copied());
        let (axis, column) = (axis.to_owned(), logged.values.into());
        results.curves.insert(
            name,
            Curve {
                axis,
                steps: logged.steps,
                column,
            },
        );
    }
    results.warnings.extend(resumed.map(|step| {
        match has_several_runs {
            true => Notice::new(format!("{origin}: the log holds several whole runs"))
                .cause("Nothing tells them apart, so the last one hides the others.")
                .fix(TELL_RUNS_APART),
            false => Notice::new(format!(
                "{origin}: the log goes back to {axis} {step}, so it is read as a resumed run"
            ))
            .cause("What was logged later replaces what was logged before."),
        }
    }));
    Ok(())
}

/// For a log that one run of the eval wrote from its start. In any other, the earlier runs may be
/// those of earlier jobs.
pub fn refuse_several_runs(results: &Results) -> Result<(), Notice> {
    let says_so = |it: &&Notice| it.fix.as_deref() == Some(TELL_RUNS_APART);
    results
        .warnings
        .iter()
        .find(says_so)
        .cloned()
        .map_or(Ok(()), Err)
}

/// For tools that give a value step 0 when it is logged with none: one such value is a score,
/// and several are counted.
pub fn add_with_default_steps(
    mut log: Log,
    origin: &str,
    results: &mut Results,
) -> Result<(), Notice> {
    for (name, logged) in &mut log {
        if logged.steps == [0.0] {
            results
                .scores
                .insert(name.clone(), std::mem::take(logged).values[0]);
        } else if logged.steps.iter().all(|step| *step == 0.0) {
            logged.steps = (0..logged.steps.len()).map(|step| step as f64).collect();
        }
    }
    add(log, "step", origin, results)
}

//! Telling the user which round runs, and how long the rest may take.

use std::time::{Duration, Instant};

use crate::log;

/// Takes each round to last as long as the one before it.
pub struct Pace(Instant);

impl Pace {
    /// `began` is when the first round did.
    pub fn since(began: Instant) -> Self {
        Self(began)
    }

    pub fn announce(&mut self, what: &str, rounds_left: u32) {
        let seconds = self.0.elapsed().as_secs_f64() * f64::from(rounds_left + 1);
        let left = humantime::format_duration(Duration::from_secs(seconds.ceil() as u64));
        log::progress(&format!("{what}; up to about {left} left"));
        self.0 = Instant::now();
    }
}

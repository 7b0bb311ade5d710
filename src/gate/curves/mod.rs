//! A training curve against the baseline's, step by step.

mod band;

mod judge;
mod thin;

pub use judge::judge;

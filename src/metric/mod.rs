//! What a metric means. No other code interprets a metric's name.

pub mod names;
mod words;

pub use names::is_a_score;

//! Joining the parts of one run: shards, or files that each hold some of its scores.

mod arrays;
mod cases;
mod scores;
mod units;
mod whole;
mod wording;

pub use whole::merge;

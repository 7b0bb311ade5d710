//! Tools whose file is a table of benchmarks or tasks. Each is a description, and one reader serves
//! them all.

mod description;
mod evals;
mod read;
mod recognise;
mod row;
mod speed;

pub use read::read;

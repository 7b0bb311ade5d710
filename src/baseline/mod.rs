//! Making a baseline: averaging runs, and writing them in the stored format.

mod average;
mod write;

pub use average::average;
pub use write::write;

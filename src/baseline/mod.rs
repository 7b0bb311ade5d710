//! Making a baseline: averaging runs, and writing them in the stored format.

mod admit;
mod average;
mod conflict;
mod write;

pub use admit::{CHECK_THE_RUN, admit, stray_curve};
pub use average::average;
pub use conflict::tolerances_in_conflict;
pub use write::write;

//! Flags and the config file, merged into one validated [`Plan`].

mod plan;
mod units;

pub use plan::*;
pub use units::*;

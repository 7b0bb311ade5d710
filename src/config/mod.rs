//! Flags and the config file, merged into one validated [`Plan`].

mod file;
mod merge;
mod plan;
mod units;
mod validate;
mod yaml;

pub use file::schema;
pub use merge::{DEFAULT_FILE, Flags, GpuFlags, plan};
pub use plan::*;
pub use units::*;

//! Pure: two `Results` and their resolved metrics give a [`Comparison`]. No name is interpreted here.

mod bounds;
mod comparable;
mod compare;
mod comparison;
mod decide;
mod headline;
mod junit;
mod lineage;
mod measure;
mod missing_values;
mod pairing;
mod parallel;
mod runs;
mod slices;
pub mod stats;
mod suite;
pub mod tensors;
mod ungated;

pub use compare::compare;
pub use comparison::*;
pub use decide::{Look, exceeds};
pub use junit::has_failures;
pub use missing_values::gaps;

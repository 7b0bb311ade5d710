//! Pure: two `Results` and a policy give a [`Comparison`].

mod comparison;
pub mod tensors;

pub use comparison::*;

//! What the standard library leaves to the operating system.

pub mod descriptors;
pub mod signals;

//! A reader for each format, all producing [`crate::model::Results`].

mod digest;
mod folder;
pub mod harness;
mod locate;
mod merge;
mod read;
mod rows;
mod stated;
pub mod stored;
pub mod tensors;
pub mod text_scores;

pub use locate::{Located, locate};
pub use merge::merge;
pub use read::read;

//! A reader a format, all producing [`Results`].

mod cases;
pub mod harness;
mod model;
mod read;
pub mod source;
pub mod tensors;
pub mod text_scores;

pub use cases::*;
pub use model::*;
pub use read::{Located, locate, read};

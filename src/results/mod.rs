//! A reader a format, all producing [`Results`].

mod cases;
pub mod harness;
mod locate;
mod model;
mod read;
pub mod source;
pub mod tensors;
pub mod text_scores;

pub use cases::*;
pub use locate::{Located, locate};
pub use model::*;
pub use read::{merge, read};

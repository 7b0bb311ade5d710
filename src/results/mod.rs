//! A reader a format, all producing [`Results`].

mod builder;
mod cases;
mod folder;
pub mod harness;
pub mod limits;
mod locate;
mod merge;
mod model;
mod order;
mod read;
mod rows;
pub mod source;
mod stated;
pub mod tensors;
pub mod text_scores;

pub use builder::CasesBuilder;
pub use cases::*;
pub use locate::{Located, locate};
pub use merge::merge;
pub use model::*;
pub use read::read;
pub use rows::{among, plain_name};

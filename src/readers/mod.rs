//! A reader for each format, all producing [`crate::model::Results`].

mod class_slices;
mod conceal;
mod curve_log;
mod curves;
pub mod digest;
mod failed_judges;
mod folder;
pub mod harness;
mod left_out;
mod locate;
mod merge;
mod read;
mod rows;
mod settings;
mod slices;
mod sparse;
mod stated;
pub mod stored;
mod sweep_files;
pub mod tensors;
mod text;
pub mod text_scores;
mod tools;

pub use folder::may_hold_results;
pub use locate::{Age, Located, locate};
pub use merge::merge;
pub use read::{read, read_with_output};
pub use text::Output;

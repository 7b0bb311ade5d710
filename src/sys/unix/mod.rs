//! Linux's side of the seam.

mod descriptors;
pub mod driver;
pub mod files;
pub mod host;
pub mod locks;
pub mod openings;
pub mod pipe;
pub mod process;
pub mod shell;
mod signals;
pub mod status;
mod supervisor;
pub mod tree;

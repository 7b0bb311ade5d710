//! Windows's side of the seam.
#![allow(unsafe_code)]

pub mod driver;
pub mod files;
pub mod host;
mod job;
pub mod locks;
pub mod openings;
pub mod pipe;
pub mod process;
pub mod shell;
pub mod status;
pub mod tree;
mod win32;

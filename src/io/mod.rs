//! Opening, decoding and safely writing files.

pub mod files;
pub mod limits;
pub mod source;

//! All that differs between Linux and Windows. Both sides have the same modules with the same
//! public items, which the Unix side documents.

pub mod advice;
pub mod dialect;
pub mod machine;

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::*;

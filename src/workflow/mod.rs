//! Scaffolding and checking GPU workflows.

pub mod init;
pub mod lint;
mod model;
mod words;
mod yaml;

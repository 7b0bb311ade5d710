//! Scaffolding and checking GPU workflows.

pub mod init;
pub mod lint;
mod model;
pub mod pyproject;
pub mod surroundings;
mod words;
mod yaml;

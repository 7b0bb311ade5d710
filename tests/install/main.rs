//! The scripts in `dist/`: installing, the action's steps, and publishing.

#[path = "../github/stand_in.rs"]
pub mod stand_in;
#[path = "../support/mod.rs"]
pub mod support;

mod download;
mod publish;
mod runner;
mod source;
mod steps;
mod windows;

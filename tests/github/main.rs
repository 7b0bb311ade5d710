//! The comment and the runner's files, against the stand-in for GitHub.

#[path = "../support/mod.rs"]
pub mod support;

mod edits;
mod events;
mod faults;
mod forks;
mod job;
mod network;
mod one_comment;
mod runner;
pub mod stand_in;
mod text;

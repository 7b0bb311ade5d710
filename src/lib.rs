//! The insides of the `gpu-ci` binary, shared with its simulation. Not a public API.
#![doc(hidden)]
#![deny(unsafe_code)]

pub mod baseline;
pub mod cancel;
pub mod cli;
pub mod config;
pub mod digits;
pub mod eval;
pub mod gate;
pub mod git;
pub mod github;
pub mod gpu;
pub mod history;
pub mod io;
pub mod job;
pub mod log;
pub mod metric;
pub mod model;
pub mod notice;
mod pattern;
pub mod readers;
pub mod report;
pub mod secrets;
pub mod sys;
pub mod trial;
pub mod verdict;
pub mod workflow;

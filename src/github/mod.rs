//! GitHub: the runner's files, the event, and the pull-request comment.

mod context;
pub mod event;
pub mod key;
pub mod runner;

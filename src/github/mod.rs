//! GitHub: the runner's files, the event, and the pull-request comment.

pub mod runner;

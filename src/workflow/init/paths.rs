//! The files that `init` writes.

pub const WORKFLOW: &str = ".github/workflows/gpu-ci.yml";

pub const COMPANION: &str = ".github/workflows/gpu-ci-comment.yml";

pub const CONFIG: &str = crate::config::DEFAULT_FILE;

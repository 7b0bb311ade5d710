//! Scaffolding and checking GPU workflows.

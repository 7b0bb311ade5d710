//! The rules, a file each.

mod comment_permission;
mod container_no_gpus;
mod default_shm;
mod floating_image;
mod fork_code;
mod ignored_gate;
mod no_concurrency;
mod no_gpu_assertion;
mod no_path_filter;
mod no_timeout;
mod no_upload_on_failure;
mod not_linux;
mod privileged_container;
mod pull_request_target;
mod rule;
mod skippable_teardown;
mod uncached_weights;

pub use rule::{Hit, Rule, Scope};

pub static ALL: [Rule; 16] = [
    comment_permission::RULE,
    container_no_gpus::RULE,
    default_shm::RULE,
    floating_image::RULE,
    fork_code::RULE,
    ignored_gate::RULE,
    no_concurrency::RULE,
    no_gpu_assertion::RULE,
    no_path_filter::RULE,
    no_timeout::RULE,
    no_upload_on_failure::RULE,
    not_linux::RULE,
    privileged_container::RULE,
    pull_request_target::RULE,
    skippable_teardown::RULE,
    uncached_weights::RULE,
];

//! Installing at a commit that is no release.

use crate::runner::Runner;

#[test]
fn without_cargo_it_says_what_to_do() {
    Runner::new()
        .install(&[])
        .exits(2)
        .says("not a release")
        .says("install Rust");
}

#[test]
fn an_edited_copy_of_a_release_is_built_once_and_not_downloaded() {
    let runner = Runner::released();
    runner
        .project
        .write("action/src/main.rs", "fn main() { println!(\"edited\") }");
    // The toolchain that builds these tests, wherever it is installed.
    let toolchain = std::path::Path::new(env!("CARGO"))
        .parent()
        .unwrap()
        .display();
    let install = format!("PATH='{toolchain}':$PATH CARGO_NET_OFFLINE=true action/dist/install.sh");
    runner
        .sh(&install)
        .exits(0)
        .says("built from source")
        .says("edited");
    runner
        .sh(&install)
        .exits(0)
        .never_says("built from source")
        .says("edited");
    assert_eq!(runner.github.count(""), 0);
}

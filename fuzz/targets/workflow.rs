//! `lint`: YAML, expressions, matrices, shell scripts and every rule.
#![no_main]

use gpu_ci::workflow::lint;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let outcome = lint::check(&[gpu_ci_fuzz::file("workflow.yml", input).into()]);
    outcome.text();
    outcome.markdown(usize::MAX);
});

//! The files that a user commits or downloads: the config, a stored baseline and a report.
#![no_main]

use gpu_ci::config::{self, Flags, Reading};
use gpu_ci::readers::stored;
use gpu_ci::report;
use gpu_ci_fuzz::{file, read, use_results};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (path, text) = (file("input", input), String::from_utf8_lossy(input));
    if stored::is_stored(&text) {
        read(&path, &Reading::default())
            .iter()
            .for_each(use_results);
    } else if text.contains(report::KIND) {
        if let Ok(report) = report::read(path.as_ref()) {
            report::text(&report).unwrap();
            report::markdown(&report, &[], usize::MAX).unwrap();
        }
    } else {
        let _ = config::plan(Flags {
            config: Some(path),
            ..Flags::default()
        });
    }
});

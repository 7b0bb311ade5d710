//! Every results format. An input is a file's name, a newline, and its content.
#![no_main]

use gpu_ci::config::{Reading, TextScore};
use gpu_ci_fuzz::{file, read, use_results};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(end) = memchr::memchr(b'\n', &input[..input.len().min(100)]) else {
        return;
    };
    let plain = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
    let name = String::from_iter(input[..end].iter().filter(plain).map(|&byte| byte as char));
    if !name.starts_with(char::is_alphanumeric) {
        return;
    }
    let path = file(&name, &input[end + 1..]);
    let mut reading = Reading::default();
    if memchr::memmem::find(input, b"prediction").is_some() {
        reading.score = vec![
            TextScore::ExactMatch,
            TextScore::F1,
            TextScore::RougeL,
            TextScore::Bleu,
            TextScore::Wer,
            TextScore::Cer,
        ];
    }
    if let Some(results) = read(&path, &reading) {
        use_results(&results);
    }
    std::fs::remove_file(path).unwrap();
});

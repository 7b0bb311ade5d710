//! Python's `json` writes `NaN` and `Infinity` bare, which serde_json refuses.

use std::io::{self, BufRead, Cursor, Read};

/// Puts quotes around `NaN`, `Infinity` and `-Infinity` outside strings.
pub struct Quoted<R> {
    text: R,
    state: State,
    ready: Cursor<Vec<u8>>,
}

#[derive(Default)]
struct State {
    in_string: bool,
    escaped: bool,
    /// The unfinished number or word.
    word: Vec<u8>,
}

impl<R: BufRead> Quoted<R> {
    pub fn new(text: R) -> Self {
        Self {
            text,
            state: State::default(),
            ready: Cursor::default(),
        }
    }
}

impl<R: BufRead> Read for Quoted<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.ready.read(out)?;
            if count > 0 || out.is_empty() {
                return Ok(count);
            }
            self.ready.set_position(0);
            let ready = self.ready.get_mut();
            ready.clear();
            let block = self.text.fill_buf()?;
            if block.is_empty() {
                self.state.end_word(ready);
                return self.ready.read(out);
            }
            self.state.convert(block, ready);
            let count = block.len();
            self.text.consume(count);
        }
    }
}

impl State {
    fn convert(&mut self, mut block: &[u8], out: &mut Vec<u8>) {
        while let Some(&byte) = block.first() {
            let mut count = 1;
            if self.escaped {
                self.escaped = false;
            } else if self.in_string {
                match byte {
                    b'"' => self.in_string = false,
                    b'\\' => self.escaped = true,
                    _ => count = memchr::memchr2(b'"', b'\\', block).unwrap_or(block.len()),
                }
            } else if (byte.is_ascii_alphabetic() || byte == b'-') && self.word.len() < 16 {
                self.word.push(byte);
                block = &block[1..];
                continue;
            } else {
                self.end_word(out);
                self.in_string = byte == b'"';
            }
            out.extend_from_slice(&block[..count]);
            block = &block[count..];
        }
    }

    fn end_word(&mut self, out: &mut Vec<u8>) {
        if matches!(&self.word[..], b"NaN" | b"Infinity" | b"-Infinity") {
            self.word.insert(0, b'"');
            self.word.push(b'"');
        }
        out.append(&mut self.word);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_words_outside_strings_are_quoted_however_reads_divide_them() {
        let text = r#"[NaN,"NaN \" NaN\\",-Infinity,-1e-3,true,Infinity] NaN"#;
        for size in 1..=text.len() {
            let mut quoted = String::new();
            let blocks = io::BufReader::with_capacity(size, text.as_bytes());
            Quoted::new(blocks).read_to_string(&mut quoted).unwrap();
            assert_eq!(
                quoted,
                r#"["NaN","NaN \" NaN\\","-Infinity",-1e-3,true,"Infinity"] "NaN""#
            );
        }
    }
}

//! From the encodings that editors, shells and spreadsheets write to UTF-8.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::stream::{Stream, peek};

/// Drops a byte-order mark, and decodes UTF-16 with or without one.
pub fn decoded(stream: Stream) -> io::Result<Stream> {
    let (start, mut stream) = peek(stream, 4)?;
    let encoding = match start[..] {
        [0xff, 0xfe, ..] | [1..=127, 0, 1..=127, 0] => UTF_16LE,
        [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127] => UTF_16BE,
        [0xef, 0xbb, 0xbf, ..] => {
            stream.read_exact(&mut [0; 3])?;
            return Ok(stream);
        }
        _ => return Ok(stream),
    };
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(Some(encoding)).strip_bom(true);
    Ok(Box::new(builder.build(stream)))
}

/// Takes bytes that are not UTF-8 as Windows-1252, which is what Excel's plain CSV holds.
pub fn to_utf8(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = simdutf8::basic::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for run in bytes.utf8_chunks() {
        text.push_str(run.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(run.invalid()).0);
    }
    Cow::Owned(text)
}

/// [`to_utf8`] over a stream. Valid text, the usual case, is not copied.
pub struct Repaired {
    stream: Stream,
    repaired: Cursor<Vec<u8>>,
    /// The last bytes read, which may be the start of a character.
    held: Vec<u8>,
}

impl Repaired {
    pub fn new(stream: Stream) -> Self {
        Self {
            stream,
            repaired: Cursor::default(),
            held: Vec::new(),
        }
    }
}

impl Read for Repaired {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.repaired.read(out)?;
            if count > 0 || out.is_empty() {
                return Ok(count);
            }
            let count = self.stream.read(out)?;
            if self.held.is_empty() && simdutf8::basic::from_utf8(&out[..count]).is_ok() {
                return Ok(count);
            }
            let mut bytes = std::mem::take(&mut self.held);
            bytes.extend_from_slice(&out[..count]);
            let last_start = bytes.iter().rev().take(3).position(|&byte| byte >= 0xc0);
            if count > 0
                && let Some(back) = last_start
            {
                self.held = bytes.split_off(bytes.len() - back - 1);
            }
            self.repaired = Cursor::new(to_utf8(&bytes).into_owned().into_bytes());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_the_same_however_reads_divide_it() {
        let bytes = ["é→😀".as_bytes(), b"caf\xe9 \x80", "😀".as_bytes(), b"\xe9"].concat();
        for size in 1..=bytes.len() {
            let mut stream = Repaired::new(Box::new(Cursor::new(bytes.clone())));
            let (mut text, mut buffer) = (Vec::new(), vec![0; size]);
            while let count @ 1.. = stream.read(&mut buffer).unwrap() {
                text.extend_from_slice(&buffer[..count]);
            }
            assert_eq!(String::from_utf8(text).unwrap(), "é→😀café €😀é");
        }
    }
}

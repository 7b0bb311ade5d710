//! gzip and zstd, recognised by their first bytes.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use super::stream::{Stream, peek};
use crate::io::limits;
use crate::notice::Notice;

pub fn expanded(stream: Stream, size: u64) -> io::Result<Stream> {
    let (start, stream) = peek(stream, 4)?;
    let (format, decoder): (_, Stream) = match start[..] {
        [0x1f, 0x8b, ..] => ("gzip", Box::new(MultiGzDecoder::new(stream))),
        // The second form is a skippable frame, which pzstd writes first.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            let mut decoder = zstd::Decoder::new(stream)?;
            // The window of `zstd --long=31`.
            decoder.window_log_max(31)?;
            ("zstd", Box::new(decoder))
        }
        _ => return Ok(stream),
    };
    Ok(Box::new(Expanded::new(decoder, format, size)))
}

pub struct Expanded<R> {
    decoder: R,
    format: &'static str,
    bytes: u64,
    limit: u64,
}

impl<R> Expanded<R> {
    pub fn new(decoder: R, format: &'static str, compressed: u64) -> Self {
        Self {
            decoder,
            format,
            bytes: 0,
            limit: limits::decompressed_bytes(compressed),
        }
    }

    fn damaged(&self, error: io::Error) -> io::Error {
        let advised = error.get_ref().is_some_and(|inner| inner.is::<Notice>());
        if advised || error.raw_os_error().is_some() {
            return error;
        }
        let what = format!("the {} data is truncated or damaged ({error})", self.format);
        io::Error::other(
            Notice::new(what)
                .fix("Write or copy the file again, and check that its writer closes it."),
        )
    }
}

impl<R: Read> Read for Expanded<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(out).map_err(|e| self.damaged(e))?;
        self.bytes += count as u64;
        if self.bytes > self.limit {
            let what = format!(
                "it expands to more than {} MiB, the limit for a compressed file of its size",
                self.limit >> 20
            );
            let fix = "If it is the right file, decompress it first.";
            return Err(io::Error::other(Notice::new(what).fix(fix)));
        }
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expansion_stops_past_the_limit() {
        let read = |bytes| {
            let mut expanded = Expanded {
                decoder: io::repeat(b'\n').take(bytes),
                format: "gzip",
                bytes: 0,
                limit: 1 << 20,
            };
            io::copy(&mut expanded, &mut io::sink())
        };
        assert_eq!(read(1 << 20).unwrap(), 1 << 20);
        let refusal = read(u64::MAX).unwrap_err().to_string();
        assert!(refusal.contains("more than 1 MiB"), "{refusal}");
    }
}

//! Bytes that are read once, from the start.

use std::io::{self, Cursor, Read};

pub type Stream = Box<dyn Read + Send>;

/// The first bytes of a stream, and the stream with those bytes still to come.
pub fn peek(mut stream: Stream, count: u64) -> io::Result<(Vec<u8>, Stream)> {
    let mut start = Vec::with_capacity(count as usize);
    stream.by_ref().take(count).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

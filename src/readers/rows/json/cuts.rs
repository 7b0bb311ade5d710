//! Where JSON can be cut, found from its brackets alone. The parser then checks each piece.

use super::strings::string_end;
use crate::io::chunks::Cut;
use crate::io::limits;

/// Each bracket and comma outside strings, with the number of brackets that are open after it.
fn structure(bytes: &[u8], mut depth: isize) -> impl Iterator<Item = (usize, u8, isize)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let (at, byte) = (next, *bytes.get(next)?);
            next += 1;
            match byte {
                b'"' => {
                    next = string_end(bytes, next).0 + 1;
                    continue;
                }
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                b',' => {}
                _ => continue,
            }
            return Some((at, byte, depth));
        }
    })
}

/// At a document's start: after the `[` that opens its rows, or else after its first object.
/// `holds_rows` is asked of each list that lies in objects alone, by its keys joined with dots.
pub fn opening(bytes: &[u8], holds_rows: impl Fn(&str) -> bool) -> Cut {
    let mut path = Vec::new();
    let mut list_depth = None;
    for (at, byte, depth) in structure(bytes, 0) {
        match (byte, depth) {
            (b'[', 1) | (_, ..=0) => return Cut::Last(at + 1),
            (b',', _) | (b'{', 1) => {}
            _ if list_depth.is_some() => _ = list_depth.take_if(|outer| depth < *outer),
            (b'{', _) if path.len() < limits::NESTING => path.push(key_before(&bytes[..at])),
            (b'{', _) => return Cut::Last(at + 1),
            (b'[', _) => {
                let keys = path.iter().copied().chain([key_before(&bytes[..at])]);
                if holds_rows(&String::from_utf8_lossy(&Vec::from_iter(keys).join(&b'.'))) {
                    return Cut::Last(at + 1);
                }
                list_depth = Some(depth);
            }
            _ => _ = path.pop(),
        }
    }
    Cut::NeedsMore
}

fn key_before(bytes: &[u8]) -> &[u8] {
    let quoted = bytes
        .trim_ascii_end()
        .strip_suffix(b":")
        .unwrap_or_default();
    let key = quoted
        .trim_ascii_end()
        .strip_suffix(b"\"")
        .unwrap_or_default();
    &key[memchr::memrchr(b'"', key).map_or(0, |quote| quote + 1)..]
}

/// Inside a list: after the comma that follows a row, or after the closing bracket.
pub fn list(bytes: &[u8]) -> Cut {
    let mut cut = Cut::NeedsMore;
    for (at, byte, depth) in structure(bytes, 1) {
        match (byte, depth) {
            (_, 0) => return Cut::Last(at + 1),
            (b',', 1) => cut = Cut::After(at + 1),
            _ => {}
        }
    }
    cut
}

pub fn lines(bytes: &[u8]) -> Cut {
    memchr::memrchr(b'\n', bytes).map_or_else(|| objects(bytes), |at| Cut::After(at + 1))
}

/// Objects that follow one another over any number of lines, as jq prints them.
pub fn objects(bytes: &[u8]) -> Cut {
    let last = structure(bytes, 0).filter(|&(.., depth)| depth <= 0).last();
    last.map_or(Cut::NeedsMore, |(at, ..)| Cut::After(at + 1))
}

/// Enough to see whether anything but white space follows.
pub fn anything(bytes: &[u8]) -> Cut {
    match bytes.trim_ascii_start() {
        [] => Cut::NeedsMore,
        _ => Cut::Last(bytes.len()),
    }
}

pub fn remainder(_: &[u8]) -> Cut {
    Cut::NeedsMore
}

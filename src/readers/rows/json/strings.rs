//! Finding the end of a JSON string, and decoding the few that are kept.

use std::borrow::Cow;

/// A string as it stands between its quotes.
#[derive(Clone, Copy)]
pub struct Raw<'a> {
    pub text: &'a str,
    pub escaped: bool,
}

/// Where the string that starts at `at` stops: at its closing quote, else at a line break or the
/// end of `bytes`. Also whether it holds an escape.
#[inline(always)]
pub fn string_end(bytes: &[u8], start: usize) -> (usize, bool) {
    let at = start + next_special(&bytes[start..]);
    match bytes.get(at) {
        Some(b'\\') => (escaped_string_end(bytes, at), true),
        _ => (at, false),
    }
}

/// Python escapes every character beyond ASCII, so stopping at each backslash would be slow.
fn escaped_string_end(bytes: &[u8], mut at: usize) -> usize {
    while let Some(more) = memchr::memchr2(b'"', b'\n', &bytes[at..]) {
        let end = at + more;
        let backslashes = bytes[at..end]
            .iter()
            .rev()
            .take_while(|&&byte| byte == b'\\');
        if bytes[end] == b'\n' || backslashes.count().is_multiple_of(2) {
            return end;
        }
        at = end + 1;
    }
    bytes.len()
}

/// The place of the first quote, backslash or line break, or else the length.
#[inline(always)]
fn next_special(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    // Ids and labels end within a few words, sooner than a call to memchr pays for itself.
    let mut at = 0;
    for word in bytes.as_chunks::<8>().0.iter().take(2) {
        let word = u64::from_le_bytes(*word);
        let equal = |byte: u8| {
            let difference = word ^ (ONES * u64::from(byte));
            difference.wrapping_sub(ONES) & !difference
        };
        let found = (equal(b'"') | equal(b'\\') | equal(b'\n')) & (ONES << 7);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    memchr::memchr3(b'"', b'\\', b'\n', &bytes[at..]).map_or(bytes.len(), |more| at + more)
}

impl<'a> Raw<'a> {
    #[inline]
    pub fn decoded(self) -> Cow<'a, str> {
        if self.escaped {
            Cow::Owned(unescaped(self.text))
        } else {
            Cow::Borrowed(self.text)
        }
    }
}

/// Half of a surrogate pair, which Python writes for a cut-off emoji, becomes U+FFFD.
fn unescaped(mut rest: &str) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = rest.find('\\') {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        let units = std::iter::from_fn(|| {
            let unit = u16::from_str_radix(rest.strip_prefix("\\u")?.get(..4)?, 16).ok()?;
            rest = &rest[6..];
            Some(unit)
        });
        let before = text.len();
        text.extend(char::decode_utf16(units.fuse()).map(|c| c.unwrap_or('\u{fffd}')));
        if text.len() == before {
            let mut after = rest[1..].chars();
            text.extend(after.next().map(|letter| match letter {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'b' => '\u{8}',
                'f' => '\u{c}',
                other => other,
            }));
            rest = after.as_str();
        }
    }
    text + rest
}

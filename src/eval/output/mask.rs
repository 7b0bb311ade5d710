//! Replaces secrets in a stream, wherever its reads happen to split them.

use std::borrow::Cow;

use memchr::memmem;

pub struct Mask {
    secrets: Vec<Vec<u8>>,
    /// The end of the stream so far, which may be the start of a secret.
    held: Vec<u8>,
}

impl Mask {
    pub fn new(secrets: &[String]) -> Self {
        let secrets = secrets.iter().map(|s| s.as_bytes().to_vec()).collect();
        let held = Vec::new();
        Self { secrets, held }
    }

    /// Gives the bytes that are now known to be safe; after the `last` ones, all that are left.
    pub fn push<'a>(&mut self, bytes: &'a [u8], last: bool) -> Cow<'a, [u8]> {
        let holds = |secret: &Vec<u8>| memmem::find(bytes, secret).is_some();
        if self.held.is_empty() && self.open_end(bytes) == 0 && !self.secrets.iter().any(holds) {
            return Cow::Borrowed(bytes);
        }
        let mut text = std::mem::take(&mut self.held);
        text.extend_from_slice(bytes);
        let undecided = if last { 0 } else { self.open_end(&text) };
        let mut decided = text.len() - undecided;

        let found = self.secrets.iter().flat_map(|secret| {
            memmem::find_iter(&text, secret).map(|start| (start, start + secret.len()))
        });
        let mut found: Vec<_> = found.collect();
        found.sort_unstable();
        for &(start, end) in found.iter().rev() {
            if start < decided && decided < end {
                decided = start;
            }
        }
        let mut safe = Vec::with_capacity(decided);
        let mut copied = 0;
        for (start, end) in found.into_iter().filter(|(_, end)| *end <= decided) {
            if start >= copied {
                safe.extend_from_slice(&text[copied..start]);
                safe.extend_from_slice(b"***");
            }
            copied = copied.max(end);
        }
        safe.extend_from_slice(&text[copied..decided]);
        self.held = text.split_off(decided);
        Cow::Owned(safe)
    }

    /// The length of the longest end of `text` that more bytes could complete to a secret.
    fn open_end(&self, text: &[u8]) -> usize {
        let begun = |secret: &Vec<u8>| (1..secret.len()).rfind(|&n| text.ends_with(&secret[..n]));
        self.secrets.iter().filter_map(begun).max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_however_the_reads_fall() {
        let secrets = ["secret-1s", "secret-1s-and-more"].map(String::from);
        let text = b"a secret-1s b secret-1s-and-more secret-1ssecret-1s secret-";
        for size in 1..=text.len() {
            let mut mask = Mask::new(&secrets);
            let mut seen: Vec<u8> = text
                .chunks(size)
                .flat_map(|c| mask.push(c, false).into_owned())
                .collect();
            seen.extend_from_slice(&mask.push(&[], true));
            let seen = String::from_utf8(seen).unwrap();
            assert_eq!(seen, "a *** b *** ****** secret-", "reads of {size}");
        }
    }
}

//! Finding any dozen characters of a secret, however they were escaped.

use std::ops::Range;

use foldhash::HashSet;

use super::spelling::{escapes, essentials, is_essential};

/// This many characters in a row give a secret away, and do not occur by chance.
pub const PIECE: usize = 12;
/// Fewer will do where they are all of a secret, or its start or end beside an ellipsis.
pub const LEAST: usize = 5;
/// Looking up every piece of a large log is slow, so samples of this length say where to look.
const SAMPLE: usize = 4;
/// How many bytes a piece may take once it is escaped, or wrapped and indented.
const REACH: usize = 256;

/// Each essential character in lower case, and 0 for any other byte.
const FOLDED: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0_u8);
    while byte < 128 {
        if is_essential(byte) {
            table[byte as usize] = byte.to_ascii_lowercase();
        }
        byte += 1;
    }
    table
};

/// Each is packed into a number, a byte for each essential character.
#[derive(Default)]
pub struct Pieces {
    pieces: HashSet<u128>,
    samples: HashSet<u32>,
    /// By [`pair`], whether a sample may start with two characters. It spares most lookups.
    openings: Vec<bool>,
    lengths: Vec<usize>,
}

fn pair(first: u8, second: u8) -> usize {
    usize::from(first) << 7 | usize::from(second)
}

impl Pieces {
    pub fn learn(&mut self, spelling: &str) {
        let characters = Vec::from_iter(essentials(spelling.as_bytes()).map(|(it, _)| it));
        let length = characters.len().min(PIECE);
        if length > LEAST {
            let packed = |piece: &[u8]| piece.iter().fold(0, |all, it| all << 8 | u128::from(*it));
            self.pieces.extend(characters.windows(length).map(packed));
            (self.samples).extend(characters.windows(SAMPLE).map(|it| packed(it) as u32));
            self.openings.resize(1 << 14, false);
            for two in characters.windows(2) {
                self.openings[pair(two[0], two[1])] = true;
            }
            (self.lengths).extend((!self.lengths.contains(&length)).then_some(length));
        }
    }

    pub fn find(&self, text: &[u8], found: &mut Vec<Range<usize>>) {
        let Some(&shortest) = self.lengths.iter().min().filter(|it| **it <= text.len()) else {
            return;
        };
        // A sample that starts inside an escape is misread.
        let mut suspects = Vec::from_iter(escapes(text));
        self.sample(text, shortest - SAMPLE + 1, &mut suspects);
        suspects.sort_unstable();
        for near in suspects.chunk_by(|one, next| next - one <= 2 * REACH) {
            let end = text.len().min(near[near.len() - 1] + REACH);
            self.find_within(text, near[0].saturating_sub(REACH)..end, found);
        }
    }

    /// At most `stride` essential characters lie between two samples, so every piece holds one.
    fn sample(&self, text: &[u8], stride: usize, suspects: &mut Vec<usize>) {
        let mut start = 0;
        while let Some(bytes) = text.get(start..).and_then(<[u8]>::first_chunk::<SAMPLE>) {
            let [first, second] = [0, 1].map(|at| FOLDED[usize::from(bytes[at])]);
            if first != 0 && second != 0 && !self.openings[pair(first, second)] {
                start += stride;
                continue;
            }
            let mut sample = bytes.map(|byte| FOLDED[usize::from(byte)]);
            if sample[0] == 0 {
                start += 1;
                continue;
            } else if sample.contains(&0) {
                let characters = text[start..].iter().map(|byte| FOLDED[usize::from(*byte)]);
                let places = sample.iter_mut().zip(characters.filter(|it| *it != 0));
                places.for_each(|(place, character)| *place = character);
            }
            if self.samples.contains(&u32::from_be_bytes(sample)) {
                suspects.push(start);
            }
            start += stride;
        }
    }

    fn find_within(&self, text: &[u8], within: Range<usize>, found: &mut Vec<Range<usize>>) {
        let (mut recent, mut starts, offset) = (0_u128, [0; PIECE], within.start);
        for (count, (character, place)) in essentials(&text[within]).enumerate() {
            recent = recent << 8 | u128::from(character);
            starts[count % PIECE] = offset + place.start;
            for &length in self.lengths.iter().filter(|length| **length <= count + 1) {
                if self.pieces.contains(&(recent & ((1 << (8 * length)) - 1))) {
                    found.push(starts[(count + 1 - length) % PIECE]..offset + place.end);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sampling_finds_what_looking_everywhere_finds() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..300 {
            let secret = String::from_iter((0..random.usize(6..30)).map(|_| random.alphanumeric()));
            let mut pieces = Pieces::default();
            pieces.learn(&secret);
            let mut text = "é _".repeat(random.usize(..3)) + &"z".repeat(random.usize(..700));
            let (escaped, broken) = (random.u8(..3) == 0, random.bool());
            for character in secret.chars().take(PIECE) {
                match random.u8(..8) {
                    0 if escaped => text += &format!("%{:02X}", character as u8),
                    1 if escaped => text += &format!("&#{};", character as u8),
                    2 if broken => text.extend(['\n', ' ', '_', character]),
                    _ => text.push(character),
                }
            }
            text += &"z".repeat(random.usize(..2) * 600);
            let (mut sampled, mut all) = (Vec::new(), Vec::new());
            pieces.find(text.as_bytes(), &mut sampled);
            pieces.find_within(text.as_bytes(), 0..text.len(), &mut all);
            assert!(!all.is_empty() && sampled == all, "{secret} in {text}");
        }
    }
}

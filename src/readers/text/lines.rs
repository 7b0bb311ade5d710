//! From a stream to the lines that a terminal would be left showing, in bounded memory.

use std::io::{self, BufRead};

use regex_lite::Captures;

use crate::pattern::pattern;

/// A longer line is passed over.
pub const LONGEST: usize = 1 << 20;

pub struct Lines<Source> {
    source: Source,
    /// A carriage return only ever ends a line.
    is_never_redrawn: bool,
    bytes: Vec<u8>,
    line: Part,
    /// What followed the line's carriage return, and was no redraw of it.
    ahead: Part,
    /// How many were too long.
    pub skipped: usize,
}

/// The text up to a newline or a carriage return.
#[derive(Default)]
struct Part {
    text: String,
    is_returned: bool,
}

impl<Source: BufRead> Lines<Source> {
    pub fn new(source: Source, is_never_redrawn: bool) -> Self {
        Self {
            source,
            is_never_redrawn,
            bytes: Vec::new(),
            line: Part::default(),
            ahead: Part::default(),
            skipped: 0,
        }
    }

    /// The next line as it was last drawn, without colours or other terminal codes.
    pub fn next(&mut self) -> io::Result<Option<&str>> {
        if self.ahead.text.is_empty() && !self.read_ahead()? {
            return Ok(None);
        }
        self.advance();
        while self.line.is_returned && !self.is_never_redrawn && self.read_ahead()? {
            if self.ahead.text.is_empty() {
                self.line.is_returned = self.ahead.is_returned;
            } else if redraws(&self.line.text, &self.ahead.text) {
                self.advance();
            } else {
                break;
            }
        }
        Ok(Some(&self.line.text))
    }

    fn advance(&mut self) {
        std::mem::swap(&mut self.line, &mut self.ahead);
        self.ahead.text.clear();
    }

    /// Says whether there was more.
    fn read_ahead(&mut self) -> io::Result<bool> {
        self.bytes.clear();
        let (mut length, mut ending) = (0, None);
        while ending.is_none() {
            let buffer = self.source.fill_buf()?;
            if buffer.is_empty() {
                break;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let part = &buffer[..end.unwrap_or(buffer.len())];
            ending = end.map(|at| buffer[at]);
            length += part.len();
            if length <= LONGEST {
                self.bytes.extend_from_slice(part);
            }
            let read = part.len() + usize::from(end.is_some());
            self.source.consume(read);
        }
        self.ahead.is_returned = ending == Some(b'\r');
        let is_plain = |all, &byte: &u8| all & (matches!(byte, b' '..=b'~') | (byte == b'\t'));
        if length > LONGEST {
            self.skipped += 1;
        } else if self.bytes.iter().fold(true, is_plain) {
            (self.ahead.text).push_str(str::from_utf8(&self.bytes).unwrap_or_default());
        } else {
            push_visible(&String::from_utf8_lossy(&self.bytes), &mut self.ahead.text);
        }
        Ok(length > 0 || ending.is_some())
    }
}

/// Whether `old` showed progress, or `new` wipes it or says it again with newer numbers. Any other
/// text after a carriage return would hide a line that may hold a score, so both are read.
fn redraws(old: &str, new: &str) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        // Units such as `s/it` come and go.
        words.filter(|it| it.starts_with(char::is_alphabetic) && !["s", "it"].contains(it))
    }
    let is_unfinished = |word: &str| {
        let count = |it: &str| {
            it.trim_matches(['[', ']', '(', ')', ':', ','])
                .parse::<u64>()
                .ok()
        };
        let counts = word
            .split_once('/')
            .and_then(|(done, all)| count(done).zip(count(all)));
        counts.is_some_and(|(done, all)| done < all) || word.eq_ignore_ascii_case("eta:")
    };
    let shape = |text| (words(text).next(), words(text).count(), words(text).last());
    let mut newer = words(new);
    without_bar(old).trim().is_empty()
        || (old.contains(": ") && old.split(' ').any(is_unfinished))
        || new.trim().is_empty()
        || shape(old) == shape(new)
        || words(old).all(|word| newer.next() == Some(word))
}

fn push_visible(line: &str, visible: &mut String) {
    let mut letters = line.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\x1b' => match letters.next() {
                Some('[') => _ = letters.find(|it| ('@'..='~').contains(it)),
                // A link or a title, which ends with a bell or with `ESC \`.
                Some(']') => _ = letters.find(|it| matches!(it, '\x07' | '\\')),
                Some('(') => _ = letters.next(),
                _ => {}
            },
            '│' | '┃' | '║' => visible.push('|'),
            '\u{a0}' => visible.push(' '),
            '：' => visible.push(':'),
            '，' => visible.push_str(", "),
            '−' => visible.push('-'),
            '\u{feff}' | '\u{200b}' => {}
            _ if letter.is_control() && letter != '\t' => {}
            _ => visible.push(letter),
        }
    }
}

/// The line without its progress bar, whose numbers are running values. What is printed while a
/// bar is drawn follows it on the same line.
pub fn without_bar(line: &str) -> &str {
    let bytes = line.as_bytes();
    // `[00:12<`, or `[1:02:03,`.
    let opens_a_clock = |&at: &usize| {
        let time = line[at + 1..].bytes().take(9);
        let length = time.take_while(|it| matches!(it, b'0'..=b':')).count();
        length >= 5
            && bytes[at + length - 2] == b':'
            && line[at + 1 + length..].starts_with(['<', ','])
    };
    let starts_a_bar = |&at: &usize| line[at..].starts_with("% ━") || line[at..].starts_with("% ─");
    let (start, rest) = match memchr::memchr_iter(b'[', bytes).find(opens_a_clock) {
        Some(clock) => (clock, line[clock..].split_once(']').map_or("", |it| it.1)),
        None => match memchr::memchr_iter(b'%', bytes).find(starts_a_bar) {
            Some(percent) => (percent + 1, ""),
            None => return if is_unfinished(line) { "" } else { line },
        },
    };
    // Ultralytics gives a table's line as the description of a bar.
    match line[..start].rsplit_once(": 100%") {
        Some((cells, _)) if rest.trim().is_empty() && cells.trim().contains("   ") => cells,
        _ => rest,
    }
}

/// Keras prints its results after its bar. Until the bar is full they are running values.
fn is_unfinished(line: &str) -> bool {
    let line = line.trim_ascii_start();
    if !line.starts_with(|it: char| it.is_ascii_digit()) {
        return false;
    }
    let Some((count, bar)) = line.split_once(' ') else {
        return false;
    };
    (bar.starts_with('━') || ["[=", "[>", "[."].iter().any(|it| bar.starts_with(it)))
        && (count.split_once('/')).is_some_and(|(done, all)| done != all)
}

/// `Test: [10/196] Acc@1 92.1 (90.3)` gives one batch's value, and the mean so far. A much smaller
/// number in brackets is a result's spread.
pub fn is_a_meter(line: &str) -> bool {
    let are_alike = |found: Captures| {
        let [value, mean] = [1, 2].map(|it| found[it].parse().unwrap_or(f64::NAN));
        value <= 2.0 * mean && mean <= 2.0 * value
    };
    memchr::memchr(b']', line.as_bytes()).is_some_and(|at| line[at..].contains('('))
        && pattern!(r"[:\]] *\[ *\d+/\d+\]").is_match(line)
        && pattern!(r"(\d[\d.e+-]*)\S* +\( *(\d[\d.e+-]*)")
            .captures_iter(line)
            .any(are_alike)
}

//! Cuts a stream of bytes into whole, defused lines.

use std::time::{Duration, Instant};

use super::defuse;

/// A longer line is shown in pieces, so that one without an end cannot fill the memory.
const LONGEST: usize = 64 << 10;
/// No reader wants more of one line than this, and the log has all of it.
const MOST_SHOWN: usize = 1 << 20;
const LEFT_OUT: &str = "gpu-ci: the rest of that line is only in the log\n";
/// A progress bar redraws itself many times a second, and a runner's log would keep each.
const REDRAW_EVERY: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Lines {
    ready: String,
    current: Vec<u8>,
    /// Bytes since the last newline or carriage return.
    length: usize,
    begun: Option<Instant>,
    /// A carriage return was the last byte: more text redraws the line.
    returned: bool,
    /// The line was already shown unfinished, so its end must not add an empty one.
    was_cut: bool,
    last_redraw: Option<Instant>,
}

impl Lines {
    pub fn push(&mut self, bytes: &[u8], now: Instant) {
        let mut rest = bytes;
        while !rest.is_empty() {
            let end = memchr::memchr2(b'\n', b'\r', rest).map_or(rest.len(), |at| at + 1);
            let part;
            (part, rest) = rest.split_at(end);
            match part {
                [text @ .., b'\n'] => {
                    self.extend(text, now);
                    if !(self.was_cut && self.current.is_empty()) {
                        self.emit(self.current.len());
                    }
                    (self.returned, self.was_cut, self.length) = (false, false, 0);
                }
                [text @ .., b'\r'] => {
                    self.extend(text, now);
                    (self.returned, self.length) = (true, 0);
                }
                text => self.extend(text, now),
            }
        }
    }

    /// How long the unfinished line has been held.
    pub fn waited(&self, now: Instant) -> Duration {
        self.begun.map_or(Duration::ZERO, |begun| now - begun)
    }

    /// Ends the unfinished line.
    pub fn cut(&mut self) {
        if !self.current.is_empty() {
            self.emit(self.current.len());
            self.was_cut = true;
        }
    }

    /// The lines finished since the last call, each with its newline.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.ready)
    }

    fn extend(&mut self, text: &[u8], now: Instant) {
        if text.is_empty() || self.length > MOST_SHOWN {
            return;
        }
        if std::mem::take(&mut self.returned) && !self.current.is_empty() {
            if self
                .last_redraw
                .is_none_or(|last| now - last >= REDRAW_EVERY)
            {
                self.emit(self.current.len());
                self.last_redraw = Some(now);
            }
            self.current.clear();
        }
        self.current.extend_from_slice(text);
        while self.current.len() > LONGEST {
            let starts_character = |&at: &usize| self.current[at] & 0xc0 != 0x80;
            self.emit(
                (LONGEST - 3..=LONGEST)
                    .rfind(starts_character)
                    .unwrap_or(LONGEST),
            );
        }
        self.begun.get_or_insert(now);
        self.length += text.len();
        if self.length > MOST_SHOWN {
            self.cut();
            self.ready.push_str(LEFT_OUT);
        }
    }

    fn emit(&mut self, length: usize) {
        let line = String::from_utf8_lossy(&self.current[..length]);
        self.ready.push_str(&defuse::for_runner(&line));
        self.ready.push('\n');
        self.current.drain(..length);
        self.begun = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_progress_bar_is_shown_now_and_then_and_at_its_end() {
        let (mut lines, start) = (Lines::default(), Instant::now());
        for second in 0..=8 {
            let now = start + Duration::from_secs(second);
            lines.push(format!("\r{second}/8").as_bytes(), now);
        }
        lines.push(b"\r\n\ndone\r\n", start + Duration::from_secs(8));
        assert_eq!(lines.take(), "0/8\n5/8\n8/8\n\ndone\n");
    }

    #[test]
    fn the_rest_of_a_cut_line_is_defused_as_a_line_of_its_own() {
        let mut lines = Lines::default();
        for piece in ["...", "::error::x", "\n"] {
            lines.push(piece.as_bytes(), Instant::now());
            lines.cut();
        }
        assert_eq!(lines.take(), "...\n\\::error::x\n");
    }

    #[test]
    fn a_long_line_is_cut_between_characters() {
        let (mut lines, text) = (Lines::default(), "語".repeat(LONGEST));
        lines.push(text.as_bytes(), Instant::now());
        lines.cut();
        let shown = lines.take();
        assert!(shown.lines().all(|line| line.len() <= LONGEST));
        assert!(shown.replace('\n', "") == text);
    }
}

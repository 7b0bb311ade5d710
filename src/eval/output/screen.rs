//! What the job's log shows of an eval: its lines, and a heartbeat when it has none.

use std::time::{Duration, Instant};

use super::lines::Lines;
use crate::eval::{HEARTBEAT, spoken};

/// A line that is still being written, such as a row of dots, is shown after this long.
const UNFINISHED_LINE: Duration = Duration::from_secs(5);

/// Its methods give whole lines that are safe to print.
pub struct Screen {
    lines: Lines,
    started: Instant,
    last_output: Instant,
    last_shown: Instant,
}

impl Screen {
    pub fn new(now: Instant) -> Self {
        Self {
            lines: Lines::default(),
            started: now,
            last_output: now,
            last_shown: now,
        }
    }

    pub fn push(&mut self, bytes: &[u8], last: bool, now: Instant) -> String {
        self.last_output = now;
        self.lines.push(bytes, now);
        if last {
            self.lines.cut();
        }
        self.take(now)
    }

    pub fn keep_alive(&mut self, now: Instant) -> String {
        if (now - self.last_shown).min(self.lines.waited(now)) >= UNFINISHED_LINE {
            self.lines.cut();
            self.take(now)
        } else if now - self.last_shown >= HEARTBEAT {
            self.last_shown = now;
            let [running, silent] = [self.started, self.last_output].map(|then| spoken(now - then));
            format!("gpu-ci: the eval is still running after {running} (silent for {silent})\n")
        } else {
            String::new()
        }
    }

    fn take(&mut self, now: Instant) -> String {
        let lines = self.lines.take();
        if !lines.is_empty() {
            self.last_shown = now;
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silence_shows_the_unfinished_line_and_then_a_heartbeat() {
        let start = Instant::now();
        let at = |second| start + Duration::from_secs(second);
        let mut screen = Screen::new(start);
        assert_eq!(screen.push(b"loading\n...", false, at(10)), "loading\n");
        let shown = (10..=80).map(|second| (second, screen.keep_alive(at(second))));
        let shown: Vec<_> = shown.filter(|(_, text)| !text.is_empty()).collect();
        let beat = |text| format!("gpu-ci: the eval is still running after {text}\n");
        assert_eq!(
            shown,
            [
                (15, "...\n".to_owned()),
                (45, beat("45s (silent for 35s)")),
                (75, beat("1m 15s (silent for 1m 5s)")),
            ]
        );
    }
}

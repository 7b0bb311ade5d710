//! Makes one line of an eval's output safe to print. Unlike gpu-ci's own text, it keeps its colours.

use std::borrow::Cow;

enum Piece<'a> {
    Text(char),
    Colour(&'a str),
}

/// The line's characters and colours, without other terminal codes or control characters.
fn pieces(line: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = line;
    std::iter::from_fn(move || {
        loop {
            let first = rest.chars().next()?;
            let (piece, after) = rest.split_at(code_length(rest).unwrap_or(first.len_utf8()));
            rest = after;
            match first {
                '\x1b' if piece.ends_with('m') => return Some(Piece::Colour(piece)),
                _ if first == '\t' || !first.is_control() => return Some(Piece::Text(first)),
                _ => {}
            }
        }
    })
}

/// The length of the terminal code, such as `ESC[1;31m`, that starts `text`.
fn code_length(text: &str) -> Option<usize> {
    let after = text.strip_prefix("\x1b[")?;
    let last = after.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';' || c == '?');
    (last.starts_with(|c: char| c.is_ascii_alphabetic())).then(|| text.len() - last.len() + 1)
}

pub fn plain(line: &str) -> String {
    let text = pieces(line).filter_map(|piece| match piece {
        Piece::Text(c) => Some(c),
        Piece::Colour(_) => None,
    });
    text.collect()
}

/// Breaks `::` at the start and `##[` anywhere, as `log::defuse` does.
pub fn for_runner(line: &str) -> Cow<'_, str> {
    // Nearly every line is like this, and a log has millions.
    let is_plain = |all, byte: u8| all & (matches!(byte, b' '..=b'~') | (byte == b'\t'));
    if line.bytes().fold(true, is_plain)
        && !line.trim_ascii_start().starts_with(':')
        && !line.contains("##")
    {
        return line.into();
    }
    let mut safe = String::with_capacity(line.len() + 1);
    let (mut hashes, mut at_start, mut first_colon) = (0, true, None);
    for piece in pieces(line) {
        if hashes >= 2 && matches!(piece, Piece::Text('[') | Piece::Colour(_)) {
            safe.push(' ');
            hashes = 0;
        }
        let c = match piece {
            Piece::Text(c) => c,
            Piece::Colour(code) => {
                safe.push_str(code);
                continue;
            }
        };
        // .NET can skip invisible characters as it compares, so only ASCII breaks up a command.
        if c.is_ascii() {
            hashes = if c == '#' { hashes + 1 } else { 0 };
            match (c, first_colon) {
                _ if !at_start => {}
                (' ' | '\t', None) => {}
                (':', None) => first_colon = Some(safe.len()),
                (':', Some(at)) => {
                    safe.insert(at, '\\');
                    at_start = false;
                }
                _ => at_start = false,
            }
        }
        safe.push(c);
    }
    safe.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_become_text() {
        for (line, safe) in [
            ("::error::x", "\\::error::x"),
            (" \t\u{a0}::add-mask::x", " \t\u{a0}\\::add-mask::x"),
            ("\u{feff}:\u{200b}:x::", "\u{feff}\\:\u{200b}:x::"),
            ("\0:\x07:x::", "\\::x::"),
            ("\x1b[2K::x::", "\\::x::"),
            ("a ###[group]b ##[x]", "a ### [group]b ## [x]"),
            ("#\u{200d}#\x1b[A[x]", "#\u{200d}# [x]"),
        ] {
            assert_eq!(for_runner(line), safe);
        }
    }

    #[test]
    fn ordinary_output_keeps_its_text_and_colours() {
        let line = "\x1b[1;31mFAILED\x1b[0m tests/a.py::test_b\t# [50%] 語";
        assert_eq!(for_runner(line), line);
        assert_eq!(plain(line), "FAILED tests/a.py::test_b\t# [50%] 語");
    }
}

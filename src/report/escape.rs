//! Keeping users' text as text in GitHub's markdown.

use std::sync::LazyLock;

use regex_lite::Regex;

/// What GitHub turns into a link, a mention, an emoji or a formula even when it is escaped, and
/// leaves alone only inside a code span.
static ACTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)@|#\d|gh-\d|://|www\.|\$|(^|[^:]):[\w+-]+:|:[\w+-]+:($|[^:])")
        .expect("a valid pattern")
});

/// On one line, without control characters or marks that reorder what follows them.
pub fn one_line(text: &str) -> String {
    let hidden =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(hidden, " ")
}

/// Text that reads as written in a paragraph, a heading, a list item or a table cell.
pub fn markdown(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for piece in one_line(text).trim().split_inclusive([' ', '|', '`']) {
        let word = piece.trim_end_matches([' ', '|', '`']);
        let core = word.trim_end_matches(['.', ',', ';', ')']);
        if ACTIVE.is_match(word) {
            safe.push_str(&format!("`{core}`"));
            push_escaped(&piece[core.len()..], &mut safe);
        } else {
            push_escaped(piece, &mut safe);
        }
    }
    // At the start of a line these would open a list, a rule or a heading's underline.
    let digits = safe.len() - safe.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let first = safe.split(' ').next().unwrap_or_default();
    let opens_block = match digits {
        0 => !first.is_empty() && first.chars().all(|c| "+-=".contains(c)),
        _ => matches!(&first[digits..], "." | ")"),
    };
    if opens_block {
        safe.insert(digits, '\\');
    }
    safe
}

fn push_escaped(text: &str, safe: &mut String) {
    for (place, letter) in text.char_indices() {
        let inside_word = || {
            text[..place].ends_with(char::is_alphanumeric)
                && text[place + 1..].starts_with(char::is_alphanumeric)
        };
        match letter {
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '&' => safe.push_str("&amp;"),
            // An escaped backtick would still lengthen the delimiter of a code span beside it.
            '`' => safe.push_str("&grave;"),
            '_' if inside_word() => safe.push('_'),
            '\\' | '*' | '_' | '[' | ']' | '|' | '~' | '#' => safe.extend(['\\', letter]),
            _ => safe.push(letter),
        }
    }
}

/// A sentence of ours, outside a table, whose `quoted` parts become code spans.
pub fn prose(text: &str) -> String {
    let text = one_line(text);
    let pieces: Vec<&str> = text.split('`').collect();
    if pieces.len().is_multiple_of(2) || text.contains("``") {
        return markdown(&text);
    }
    let mut safe = String::new();
    for (place, piece) in pieces.iter().enumerate() {
        let rendered = if place % 2 == 1 {
            format!("`{piece}`")
        } else {
            let space = |has: bool| if has { " " } else { "" };
            let after = piece.ends_with(' ') && !piece.trim().is_empty();
            format!(
                "{}{}{}",
                space(piece.starts_with(' ')),
                markdown(piece),
                space(after)
            )
        };
        // Two code spans that touch would be read as one longer delimiter.
        if safe.ends_with('`') && rendered.starts_with('`') {
            safe.push(' ');
        }
        safe.push_str(&rendered);
    }
    safe.trim().to_owned()
}

/// A fenced block that nothing inside it can close.
pub fn block(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    let lines: Vec<String> = text.lines().map(one_line).collect();
    format!("{fence}\n{}\n{fence}", lines.join("\n"))
}

/// For a `<summary>`, where there is no escaping a mention: anything but plain words is dropped.
pub fn label(text: &str) -> String {
    text.replace(
        |c: char| !c.is_alphanumeric() && !" .,;%-_×".contains(c),
        " ",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_names_and_numbers_are_left_as_they_are() {
        for text in [
            "exact_match,strict-match",
            "−5.0 (−8.0 to −2.0)",
            "+2.0%",
            "75.0%",
            "tests.a::b::c",
        ] {
            assert_eq!(markdown(text), text);
        }
    }

    #[test]
    fn markup_becomes_text() {
        assert_eq!(markdown("a|b\n<img>"), "a\\|b &lt;img&gt;");
        assert_eq!(markdown("[x](y) *z* _w_"), "\\[x\\](y) \\*z\\* \\_w\\_");
        assert_eq!(markdown("ask @team, see #12."), "ask `@team`, see `#12`.");
        assert_eq!(markdown("`@a`|:tada:"), "&grave;`@a`&grave;\\|`:tada:`");
        assert_eq!(markdown("1. first"), "1\\. first");
        assert_eq!(markdown("---"), "\\---");
    }

    #[test]
    fn prose_keeps_only_balanced_code_spans() {
        assert_eq!(prose("Set `min: <1>` for @a."), "Set `min: <1>` for `@a`.");
        assert_eq!(prose("a ` <b>"), "a &grave; &lt;b&gt;");
        assert_eq!(
            prose("```<b>```"),
            "&grave;&grave;&grave;&lt;b&gt;&grave;&grave;&grave;"
        );
    }

    #[test]
    fn a_block_cannot_be_closed_from_inside() {
        assert_eq!(block("a\n```\nb"), "````\na\n```\nb\n````");
    }
}

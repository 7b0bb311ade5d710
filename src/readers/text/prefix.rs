//! What a logger or a launcher puts before a line: a time, a level, a source and a rank.

use super::value;

const LEVELS: [&str; 6] = ["INFO", "DEBUG", "WARNING", "WARN", "SUCCESS", "ERROR"];
const CALENDAR: [&str; 22] = [
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec", "Mon",
    "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "AM", "PM", "UTC",
];
/// No one part of a prefix is longer.
const LONGEST: usize = 100;
const MOST_PARTS: usize = 16;

/// The line's own text, with its indentation, and the rank that printed it.
pub fn strip(mut line: &str) -> (&str, u16) {
    let (mut rank, mut is_logged) = (0, false);
    for _ in 0..MOST_PARTS {
        let text = line.trim_ascii_start();
        let length = match rank_at(text) {
            Some((length, own)) => {
                rank = own;
                length
            }
            None => match part(text, is_logged) {
                Some(length) => length,
                None => break,
            },
        };
        is_logged = true;
        let rest = &text[length..];
        let spaced = rest.trim_ascii_start();
        let marks = ["- ", ": ", ">> ", "| "].iter();
        // A bar that opens a table's row has a partner at its end.
        let opens_a_row = || {
            rest.trim_end().ends_with('|')
                && part(spaced.trim_start_matches(['|', ' ']), true).is_none()
        };
        let mut marks =
            marks.filter(|mark| **mark != "| " || !(spaced.starts_with('|') && opens_a_row()));
        line = match marks.find_map(|mark| spaced.strip_prefix(mark)) {
            Some(rest) => rest,
            None => rest.strip_prefix([' ', ':']).unwrap_or(rest),
        };
    }
    (line, rank)
}

fn bracketed(text: &str) -> Option<&str> {
    let close = match text.as_bytes().first()? {
        b'[' => b']',
        b'(' => b')',
        _ => return None,
    };
    let end = text.bytes().take(LONGEST).position(|it| it == close)?;
    Some(&text[1..end])
}

/// `[rank0]`, torchrun's `[default0]`, mpirun's `[1,0]<stdout>` or srun's `0: `.
fn rank_at(text: &str) -> Option<(usize, u16)> {
    let Some(inside) = bracketed(text) else {
        let text_after = |word| text.strip_prefix(word).map(str::trim_ascii_start);
        let number = text_after("rank").or(text_after("Rank")).unwrap_or(text);
        let digits = number.bytes().take_while(u8::is_ascii_digit).count();
        let rest = number[digits..].strip_prefix(": ")?;
        let rank = number[..digits].parse().ok()?;
        return value::find(rest)
            .is_none()
            .then_some((text.len() - rest.len() - 2, rank));
    };
    let length = inside.len() + 2;
    if let Some(stream) = ["<stdout>", "<stderr>"]
        .iter()
        .find(|it| text[length..].starts_with(**it))
    {
        return Some((
            length + stream.len(),
            inside.rsplit(',').next()?.parse().ok()?,
        ));
    }
    let number =
        inside.trim_start_matches(|it: char| it.is_ascii_alphabetic() || " :=_".contains(it));
    let word = inside[..inside.len() - number.len()].trim_end_matches([' ', ':', '=', '_']);
    let ranks = ["rank", "local_rank", "default", "gpu", "worker"];
    let rank = number.split('/').next()?.parse().ok()?;
    (ranks.iter().any(|it| it.eq_ignore_ascii_case(word))).then_some((length, rank))
}

/// The length of the part of a prefix that starts `text`.
fn part(text: &str, is_logged: bool) -> Option<usize> {
    if let Some(inside) = bracketed(text) {
        let is_a_source = inside.contains(".py") || inside.contains("pid=");
        let is_uptime =
            inside.contains('.') && inside.trim_matches([' ', 's']).parse::<f64>().is_ok();
        let has_level = inside
            .split([' ', '|', ':'])
            .any(|it| level(&it.to_ascii_uppercase()).is_some());
        let is_a_logger =
            is_logged && (is_a_module(inside) || text[inside.len() + 2..].starts_with('['));
        return (has_clock(inside) || is_a_source || is_uptime || has_level || is_a_logger)
            .then_some(inside.len() + 2);
    }
    let length = text
        .bytes()
        .take(LONGEST)
        .take_while(|it| !matches!(it, b' ' | b'\t'))
        .count();
    let (word, rest) = text.split_at_checked(length)?;
    let next = rest.trim_ascii_start();
    if let Some(level) = level(word) {
        // Python's default is `INFO:logger:text`.
        let after = &word[level.len()..];
        let logger = after.strip_prefix(':').and_then(|it| it.split_once(':'));
        let logger = logger.filter(|(name, _)| !name.is_empty());
        let length = level.len() + logger.map_or(0, |(name, _)| name.len() + 1);
        let is_a_pair = value::find(text[length..].trim_start_matches([':', '=', ' '])).is_some();
        return (level == "INFO" || !is_a_pair).then_some(length);
    }
    let is_numeric = |word: &str| {
        word.bytes()
            .all(|it| matches!(it, b'+'..=b':' | b'T' | b'Z'))
    };
    let first = *word.as_bytes().first()?;
    if first.is_ascii_digit() && is_numeric(word) {
        let is_a_date = word.bytes().filter(|it| matches!(it, b'-' | b'/')).count() >= 2;
        // llama.cpp's `0.02.883.925 I`.
        if word.matches('.').count() == 3
            && ["I ", "W ", "E "].iter().any(|it| next.starts_with(it))
        {
            return Some(text.len() - next.len() + 1);
        }
        let precedes = |test: fn(&str) -> bool| next.split(' ').next().is_some_and(test);
        let is_a_thread = is_logged && precedes(|it| it.ends_with(']') && it.contains(':'));
        return (is_a_date || has_clock(word) || precedes(has_clock) || is_a_thread)
            .then_some(length);
    }
    let is_glogs = word.len() == 5 && b"IWE".contains(&first) && is_numeric(&word[1..]);
    if is_glogs || (word.len() <= 3 && CALENDAR.contains(&word)) {
        return (is_logged || has_clock(rest.get(..20).unwrap_or(rest))).then_some(length);
    }
    if !is_logged && !next.starts_with("- ") {
        return None;
    }
    let precedes_a_level = level(next.trim_start_matches(['-', '|', ' '])).is_some();
    let ends_a_source =
        (word.ends_with([':', ']']) && value::find(next).is_none()) || next.starts_with("- ");
    let name = word.trim_end_matches([':', ']']);
    (precedes_a_level || (is_logged && ends_a_source && is_a_module(name))).then_some(length)
}

fn level(text: &str) -> Option<&'static str> {
    let is_whole = |rest: &str| !rest.starts_with(|it: char| it.is_alphanumeric() || it == '_');
    LEVELS
        .into_iter()
        .find(|level| text.strip_prefix(level).is_some_and(is_whole))
}

/// Whether it holds a time of day, such as `12:00:01`.
fn has_clock(text: &str) -> bool {
    text.as_bytes().windows(7).any(|it| {
        matches!(
            it,
            [
                b'0'..=b'9',
                b':',
                b'0'..=b'9',
                b'0'..=b'9',
                b':',
                b'0'..=b'9',
                b'0'..=b'9'
            ]
        )
    })
}

/// As `__main__`, `lm_eval.tasks` and `train.py:42` are.
fn is_a_module(name: &str) -> bool {
    let is_part = |it: char| it.is_ascii_alphanumeric() || "_.:/<>".contains(it);
    let mut parts = name.split(['.', ':']).skip(1);
    let is_nested = parts
        .next()
        .is_some_and(|it| !it.starts_with(|it: char| it.is_ascii_digit()))
        || name
            .rsplit_once(':')
            .is_some_and(|(_, line)| line.parse::<u32>().is_ok() && name.contains('_'));
    name.chars().all(is_part) && (name.starts_with("__") || is_nested)
}

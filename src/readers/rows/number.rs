//! Numbers as people and spreadsheets write them.

use std::cmp::Ordering;

pub const HAS_UNIT: &str = "is left out, as it holds more than a number";
pub const UNIT_FIX: &str =
    "Write the number alone, and put its unit in the name, as in `latency_ms`.";

/// What a piece of text is, as a score.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Spelt {
    Blank,
    Number(f64, Mark),
    /// A word with a value, such as `yes` or `nan`, which may also be ordinary text.
    Word(f64),
    /// A number with a unit or a margin, such as `41 ms`. Another file may use another unit.
    Measure,
    Text,
}

/// The decimal mark that a number shows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mark {
    None,
    Point,
    Comma,
    /// Like `1.234` or `1,234`, which may group thousands. The value takes it as a decimal mark.
    DoubtfulPoint,
    DoubtfulComma,
}

const BLANK: &[&str] = &["null", "none", "n/a", "na", "#n/a", "<na>", "-", "–", "—"];
/// Spreadsheets write booleans in their user's language.
const TRUE: &[&str] = &[
    "true",
    "wahr",
    "vrai",
    "verdadero",
    "verdadeiro",
    "vero",
    "waar",
];
const FALSE: &[&str] = &["false", "falsch", "faux", "falso", "onwaar"];

const UNITS: &str =
    "ns us µs ms s sec seconds min h kb mb gb kib mib gib tokens tok/s tokens/s it/s € usd";

pub fn spelt(text: &str) -> Spelt {
    if text.len() > 64 {
        return Spelt::Text;
    }
    let text = text.trim();
    if let Ok(value) = fast_float2::parse::<f64, _>(text) {
        return match text.find('.') {
            Some(point) if groups_thousands(text, point) => {
                Spelt::Number(value, Mark::DoubtfulPoint)
            }
            Some(_) => Spelt::Number(value, Mark::Point),
            None if value.is_finite() => Spelt::Number(value, Mark::None),
            None => Spelt::Word(value),
        };
    }
    let is = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is(TRUE) || is(FALSE) {
        Spelt::Number(is(TRUE).into(), Mark::None)
    } else if text.is_empty() || is(BLANK) {
        Spelt::Blank
    } else if is(&["yes", "pass", "passed"]) {
        Spelt::Word(1.0)
    } else if is(&["no", "fail", "failed"]) {
        Spelt::Word(0.0)
    } else {
        formatted(text).unwrap_or_else(|| measure_or_text(text))
    }
}

fn measure_or_text(text: &str) -> Spelt {
    let amount = text.trim_start_matches(['$', '€', '£']);
    let unit = amount.trim_start_matches(|c: char| c.is_ascii_digit() || ".,".contains(c));
    let counted = amount.starts_with(|c: char| c.is_ascii_digit());
    let unit = unit.trim_start();
    let known = || {
        let same = |known: &str| known.eq_ignore_ascii_case(unit);
        amount.len() < text.len() || unit.starts_with('±') || UNITS.split(' ').any(same)
    };
    if counted && known() {
        Spelt::Measure
    } else {
        Spelt::Text
    }
}

/// Whether the only mark in a number has the digits around it that a thousands mark would have.
fn groups_thousands(text: &str, mark: usize) -> bool {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let (before, after) = (
        text[..mark].trim_start_matches(['-', '+']),
        &text[mark + 1..],
    );
    after.len() == 3 && digits(after) && (1..=3).contains(&before.len()) && !before.starts_with('0')
}

/// A percentage, a decimal comma, grouped thousands, or a typographic minus.
fn formatted(text: &str) -> Option<Spelt> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || "+-−.,".contains(c)) {
        return None;
    }
    let percent = text.strip_suffix('%');
    let text = percent.unwrap_or(text).trim_end().replace('−', "-");
    let last = text.rfind(['.', ',']);
    let decimal = last.filter(|&last| text.find(&text[last..=last]) == Some(last));
    let (whole, fraction) = decimal.map_or((&*text, ""), |at| (&text[..at], &text[at + 1..]));
    let mut groups = whole.split(['.', ',', ' ', '\'', '’', '\u{a0}', '\u{202f}']);
    let mut plain = groups.next()?.to_owned();
    let lead = plain.trim_start_matches(['-', '+']).len();
    for group in groups {
        (group.len() == 3 && (1..=3).contains(&lead)).then(|| plain.push_str(group))?;
    }
    // Nobody means thousands by `12.345%`.
    let doubtful = percent.is_none() && decimal.is_some_and(|at| groups_thousands(&text, at));
    let mark = match last.map(|at| (text.as_bytes()[at] == b',') == decimal.is_some()) {
        None => Mark::None,
        Some(true) if doubtful => Mark::DoubtfulComma,
        Some(false) if doubtful => Mark::DoubtfulPoint,
        Some(true) => Mark::Comma,
        Some(false) => Mark::Point,
    };
    if decimal.is_some() {
        plain = format!("{plain}.{fraction}");
    }
    if percent.is_some() {
        // Dividing by 100 would round twice, and 57% would differ from 0.57.
        plain.push_str("e-2");
    }
    Some(Spelt::Number(plain.parse().ok()?, mark))
}

/// The decimal marks that a file's numbers show beyond doubt.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    pub point: bool,
    pub comma: bool,
}

impl Marks {
    pub fn with(self, other: Self) -> Self {
        Self {
            point: self.point || other.point,
            comma: self.comma || other.comma,
        }
    }

    /// The one mark in use, if that is settled.
    pub fn settled(self) -> Option<Mark> {
        match self.point.cmp(&self.comma) {
            Ordering::Greater => Some(Mark::Point),
            Ordering::Less => Some(Mark::Comma),
            Ordering::Equal => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_has_its_value_and_mark() {
        for (text, value, mark) in [
            (" 1 ", 1.0, Mark::None),
            ("TRUE", 1.0, Mark::None),
            ("57%", 0.57, Mark::None),
            ("57,5 %", 0.575, Mark::Comma),
            ("0,125", 0.125, Mark::Comma),
            ("1,5E-03", 0.0015, Mark::Comma),
            ("−0.5", -0.5, Mark::Point),
            ("1,234.5", 1234.5, Mark::Point),
            ("1.234,5", 1234.5, Mark::Comma),
            ("1\u{202f}234,567", 1234.567, Mark::Comma),
            ("1,234,567", 1_234_567.0, Mark::Point),
            ("1,234", 1.234, Mark::DoubtfulComma),
            ("-12.345", -12.345, Mark::DoubtfulPoint),
        ] {
            assert_eq!(spelt(text), Spelt::Number(value, mark), "{text}");
        }
    }

    #[test]
    fn what_only_resembles_a_number_is_text() {
        for text in [
            "1,2,3",
            "2024-01-02",
            "1.2.3",
            "12 monkeys",
            "%",
            ".",
            ",",
            "3/4",
            "1 2",
        ] {
            assert_eq!(spelt(text), Spelt::Text, "{text}");
        }
    }
}

//! Numbers as people and spreadsheets write them.

use std::cmp::Ordering;

use crate::model::{Unit, among};

/// What a piece of text is, as a score.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Spelt<'a> {
    Blank,
    Number(f64, Mark),
    /// A word with a value, such as `yes` or `nan`, which may also be ordinary text.
    Word(f64),
    /// A judge's word, such as `incorrect`. Among numbers it is text.
    Grade(f64),
    /// A number with its unit, such as `41 ms`.
    Measure(f64, Mark, &'a str),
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

const RIGHT: &[&str] = &["correct", "success"];
/// A score is the share that is right, so whatever falls short of that counts 0.
const NOT_RIGHT: &[&str] = &[
    "incorrect",
    "wrong",
    "failure",
    "partial",
    "partially correct",
    "partially_correct",
    "not attempted",
    "not_attempted",
    "error",
    "timeout",
];

/// Units that convert to no other.
const OTHER_UNITS: &str = "$ € £ usd eur w kw j kj wh kwh db hz mhz ghz pts points";

/// Whether a word says that a case went well or badly, whatever its column is called. `yes` and
/// `success` do not: they may be said of an attack.
pub fn is_a_verdict(text: &str) -> bool {
    let words = ["correct", "incorrect", "pass", "passed", "fail", "failed"];
    words
        .iter()
        .any(|word| word.eq_ignore_ascii_case(text.trim()))
}

pub fn spelt(text: &str) -> Spelt<'_> {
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
    if text.contains(|c| ('０'..='９').contains(&c)) {
        // Digits as an East Asian keyboard types them.
        let narrow = |c: char| {
            char::from_u32(u32::from(c).wrapping_sub(0xfee0))
                .filter(char::is_ascii)
                .unwrap_or(c)
        };
        return match spelt(&String::from_iter(text.chars().map(narrow))) {
            Spelt::Number(value, mark) => Spelt::Number(value, mark),
            _ => Spelt::Text,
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
    } else if is(RIGHT) || is(NOT_RIGHT) {
        Spelt::Grade(is(RIGHT).into())
    } else {
        formatted(text)
            .or_else(|| measure(text))
            .unwrap_or(Spelt::Text)
    }
}

/// The number that a cell of a tool's table holds, such as `70.5%`.
pub fn number_in(text: &str) -> Option<f64> {
    match spelt(text) {
        Spelt::Number(value, _) => Some(value),
        Spelt::Word(value) if !value.is_finite() => Some(value),
        _ => None,
    }
}

/// A number with a unit, a margin, or both.
fn measure(text: &str) -> Option<Spelt<'_>> {
    let amount = text.trim_start_matches(['$', '€', '£']);
    if !amount
        .trim_start_matches('-')
        .starts_with(|c: char| c.is_ascii_digit())
    {
        return None;
    }
    let (amount, margin) =
        (amount.split_once('±').or(amount.split_once("+/-"))).unwrap_or((amount, ""));
    let amount = amount.trim_end();
    let rest = if amount.ends_with('%') {
        ""
    } else {
        after_number(amount)
    };
    let number = &amount[..amount.len() - rest.len()];
    let currency = &text[..text.find(amount)?];
    let units = [
        currency,
        rest.trim(),
        after_number(margin.trim()).trim_matches([' ', '%']),
    ];
    let unit = units.into_iter().find(|unit| !unit.is_empty());
    let is_a_rate = |unit: &str| {
        unit.split_once('/')
            .is_some_and(|(_, per)| Unit::parse(per).is_some())
    };
    // `7B` is a model's size, and no number of bytes.
    let is_a_suffix = rest.len() == 1 && rest != "s";
    let is_known = |unit: &str| {
        Unit::parse(unit).is_some() || is_a_rate(unit) || among(OTHER_UNITS, &unit.to_lowercase())
    };
    if number == text || is_a_suffix || !(currency.is_empty() || rest.is_empty()) {
        return None;
    }
    match (spelt(number), unit) {
        (number @ Spelt::Number(..), None) => Some(number),
        (Spelt::Number(value, mark), Some(unit)) if is_known(unit) => {
            Some(Spelt::Measure(value, mark, unit))
        }
        _ => None,
    }
}

fn after_number(text: &str) -> &str {
    let digits = fast_float2::parse_partial::<f64, _>(text).map_or(0, |(_, length)| length);
    text[digits..].trim_start_matches(|c: char| c.is_ascii_digit() || ".,".contains(c))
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
fn formatted(text: &str) -> Option<Spelt<'static>> {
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
            ("０.７５", 0.75, Mark::Point),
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
    fn a_unit_is_told_from_its_number() {
        for (text, value, unit) in [
            ("41 ms", 41.0, "ms"),
            ("1,5s", 1.5, "s"),
            ("2e3 tokens/sec", 2000.0, "tokens/sec"),
            ("$0.02", 0.02, "$"),
            ("12.5 ms ± 1.2 ms", 12.5, "ms"),
            ("12.5 +/- 1 GiB", 12.5, "GiB"),
            ("3 docs/s", 3.0, "docs/s"),
        ] {
            let read = spelt(text);
            assert!(
                matches!(read, Spelt::Measure(v, _, u) if (v, u) == (value, unit)),
                "{text}: {read:?}"
            );
        }
        assert_eq!(spelt("75% ± 2%"), Spelt::Number(0.75, Mark::None));
    }

    #[test]
    fn what_only_resembles_a_number_is_text() {
        for text in [
            "1,2,3",
            "2024-01-02",
            "1.2.3",
            "12 monkeys",
            "7B",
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

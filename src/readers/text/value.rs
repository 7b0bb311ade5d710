//! A number as a program prints it.

use crate::model::Unit;
use crate::readers::rows::{Mark, Spelt, spelt};

/// How Python shows a number that is no plain `float`.
const WRAPPERS: [&str; 5] = ["tensor(", "array(", "Array(", "tf.Tensor(", "Decimal("];

#[derive(Clone, Copy)]
pub struct Value<'a> {
    /// With its `%`.
    number: &'a str,
    /// `10000` of `9850/10000`.
    pub out_of: Option<&'a str>,
    /// The word after it, which may be a unit.
    pub suffix: &'a str,
    /// No space stands before that word.
    pub is_joined: bool,
    /// What follows the number.
    pub rest: &'a str,
    /// What the number is multiplied by, and what is then added: 60 and 5 in `1min 5s`.
    scale: (f64, f64),
}

/// The text inside `tensor(` or `np.float64(`.
pub fn unwrapped(text: &str) -> &str {
    let text = text.trim_ascii_start();
    if !text.starts_with(['t', 'a', 'A', 'D', 'n']) {
        return text;
    }
    let of_numpy = || {
        let kind = text.strip_prefix("np.")?;
        kind.trim_start_matches(|it: char| it.is_ascii_alphanumeric())
            .strip_prefix('(')
    };
    let inner = WRAPPERS.iter().find_map(|it| text.strip_prefix(it));
    inner.or_else(of_numpy).unwrap_or(text)
}

/// The number that starts `text`. A time of day, a date or a version is none.
pub fn find(text: &str) -> Option<Value<'_>> {
    let text = unwrapped(text.trim_start_matches('*')).trim_start_matches(['\'', '"', '*']);
    let mut length = number_length(text)?;
    let mut out_of = None;
    let mut rest = &text[length..];
    let spaced = rest.strip_prefix(' ').unwrap_or(rest);
    if let Some(after) = spaced.strip_prefix('%') {
        (length, rest) = (text.len() - after.len(), after);
    } else if let Some(whole) = spaced.strip_prefix('/').map(str::trim_ascii_start)
        && let digits @ 1.. = whole.bytes().take_while(u8::is_ascii_digit).count()
        && !whole[digits..].starts_with(['.', '/'])
    {
        (out_of, rest) = (Some(&whole[..digits]), &whole[digits..]);
    }
    if matches!(
        rest.as_bytes(),
        [b':' | b'_', ..] | [b'-' | b'.', b'0'..=b'9', ..]
    ) {
        return None;
    }
    // `0.91 -> 0.5` ends with the result.
    let after_an_arrow = ["->", "→"]
        .iter()
        .find_map(|it| rest.trim_ascii_start().strip_prefix(it));
    if let Some(result) = after_an_arrow.filter(|it| it.len() < 200).and_then(find) {
        return Some(result);
    }
    let word = rest.strip_prefix(' ').unwrap_or(rest);
    let end = word
        .find(|it: char| !it.is_alphabetic() && it != '/')
        .unwrap_or(word.len());
    let is_joined = word.len() == rest.len();
    let is_the_next_name = !is_joined
        && (word[end..].starts_with(|it: char| it.is_alphanumeric() || it == '_')
            || word[end..].trim_ascii_start().starts_with([':', '=']));
    // In `0.3/0.9` the slash only parts two values.
    let is_a_slash = &word[..end] == "/" && text[..length].contains('.');
    let value = Value {
        number: &text[..length],
        out_of,
        suffix: if is_the_next_name || is_a_slash {
            ""
        } else {
            &word[..end]
        },
        is_joined,
        rest,
        scale: (1.0, 0.0),
    };
    Some(match value.suffix {
        "k" | "K" | "M" | "G" if is_joined => value.as_a_rate().unwrap_or(value),
        "h" | "hr" | "m" | "min" => value.with_next_part().with_next_part(),
        _ => value,
    })
}

/// The unit that starts `text`, after any space.
fn unit_at(text: &str) -> &str {
    let mut words = (text.trim_ascii_start()).split(|it: char| !it.is_alphabetic() && it != '/');
    words.next().unwrap_or_default()
}

fn number_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let start = usize::from(matches!(bytes.first()?, b'-' | b'+'));
    if !(is_digit(start) || (bytes.get(start) == Some(&b'.') && is_digit(start + 1))) {
        let length = bytes[start..]
            .iter()
            .take(9)
            .take_while(|it| it.is_ascii_alphanumeric())
            .count();
        let word = &text[start..start + length];
        let is_one = ["nan", "inf", "infinity"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(word));
        return is_one.then_some(start + length);
    }
    let (mut end, mut has_point) = (start, false);
    loop {
        match bytes.get(end) {
            Some(b'0'..=b'9') => {}
            // torch prints `1.` for 1.0.
            Some(b'.')
                if !has_point && (is_digit(end + 1) || bytes.get(end + 1) == Some(&b')')) =>
            {
                has_point = true
            }
            Some(b',') if !has_point && is_digit(end + 1) => {}
            _ => break,
        }
        end += 1;
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let digits = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'-' | b'+')));
        if is_digit(digits) {
            end = (digits..).find(|at| !is_digit(*at))?;
        }
    }
    Some(end)
}

/// The number that a table's cell or a pattern's group holds. A spread may follow it.
pub fn whole(text: &str) -> Option<Value<'_>> {
    let value = find(text)?;
    let rest = value.rest.trim_ascii_start();
    let rest = rest.strip_prefix(value.suffix).unwrap_or(rest);
    let rest = rest.trim_start_matches([' ', '*', '\'', '"', ')', ',', ';', '.']);
    (rest.is_empty() || rest.starts_with(['±', '(']) || rest.starts_with("+/-")).then_some(value)
}

/// The number that is all of `text`, and its unit: `41 ms`, or `tensor(0.9, device='cuda:0')`.
pub fn number(text: &str) -> Option<(f64, Option<String>)> {
    let is_wrapped = unwrapped(text).len() < text.trim_start().len();
    let value = if is_wrapped { find(text) } else { whole(text) }?;
    let unit = match (value.suffix, spelt(&format!("1 {}", value.suffix))) {
        ("", _) => None,
        (unit, Spelt::Measure(..)) => Some(unit.to_owned()),
        _ => return None,
    };
    Some((value.amount()?.0, unit))
}

impl Value<'_> {
    /// `9.5k tok/s`.
    fn as_a_rate(self) -> Option<Self> {
        let rest = self.rest.strip_prefix(self.suffix)?;
        let factor = match self.suffix {
            "k" | "K" => 1e3,
            "M" => 1e6,
            "G" => 1e9,
            _ => return None,
        };
        let suffix = Some(unit_at(rest)).filter(|it| it.contains("/s"))?;
        Some(Self {
            suffix,
            rest,
            is_joined: false,
            scale: (factor, 0.0),
            ..self
        })
    }

    /// `9.5k`, which elsewhere may be a label.
    pub fn in_thousands(self) -> Self {
        match self.suffix {
            "k" | "K" if self.is_joined => Self {
                suffix: "",
                scale: (1e3, 0.0),
                ..self
            },
            _ => self,
        }
    }

    /// Takes in the `5s` of `1min 5s`.
    fn with_next_part(self) -> Self {
        let spelt_out = |unit| if unit == "m" { "min" } else { unit };
        let longer = || {
            let text = self.rest.trim_ascii_start().strip_prefix(self.suffix)?;
            let text = text.trim_ascii_start();
            let (number, rest) = text.split_at(number_length(text)?);
            let suffix = unit_at(rest);
            let factor = Unit::factor(spelt_out(self.suffix), spelt_out(suffix));
            let factor = factor.filter(|it| *it > 1.0)?;
            let part: f64 = number.parse().ok()?;
            let scale = (self.scale.0 * factor, self.scale.1 * factor + part);
            Some(Self {
                suffix,
                rest,
                scale,
                ..self
            })
        };
        longer().unwrap_or(self)
    }

    pub fn is_a_decimal(&self) -> bool {
        self.number.contains(['.', '%'])
    }

    /// `min` is left out, since it may name the next number.
    pub fn is_a_time(&self) -> bool {
        matches!(
            self.suffix,
            "ms" | "s" | "sec" | "secs" | "seconds" | "minutes"
        )
    }

    /// Whether both are written as fractions, or both as percentages, in one unit.
    pub fn is_like(&self, other: &Self) -> bool {
        let form = |it: &Self| (it.is_a_decimal(), it.number.ends_with('%'));
        form(self).0 && form(self) == form(other) && self.suffix == other.suffix
    }

    /// `5,102` is taken as thousands, and its mark says that it may not be.
    pub fn amount(&self) -> Option<(f64, Mark)> {
        let (amount, mark) = match spelt(self.number) {
            Spelt::Number(amount, mark @ Mark::DoubtfulComma) => ((amount * 1e3).round(), mark),
            Spelt::Number(amount, mark) => (amount, mark),
            Spelt::Word(amount) => (amount, Mark::None),
            _ => (
                self.number.strip_suffix('%')?.trim().parse().ok()?,
                Mark::None,
            ),
        };
        let whole = self.out_of.map_or(Some(1.0), |it| it.parse().ok())?;
        Some((amount / whole * self.scale.0 + self.scale.1, mark))
    }
}

//! One value of a row, in any format.

use std::borrow::Cow;

#[derive(Debug, Clone, Copy)]
pub enum Cell<'a> {
    Null,
    Bool(bool),
    /// With its spelling where it has one, since a long id does not fit an `f64`.
    Number(f64, &'a str),
    Text(&'a str),
    /// A list, or anything else that is neither a score nor a name.
    Other,
}

impl<'a> Cell<'a> {
    /// The value as an id or label, the same in every format: `7`, `7.0` and `" 7"` give `7`.
    #[inline(always)]
    pub fn name(self) -> Option<Cow<'a, str>> {
        match self {
            Self::Text(text) => Some(plain(trimmed(text))).filter(|name| !name.is_empty()),
            Self::Number(value, _) if value.is_nan() => None,
            Self::Number(value, text)
                if text.is_empty() || plain(text).contains(['.', 'e', 'E']) =>
            {
                return Some(value.to_string().into());
            }
            Self::Number(_, text) => Some(plain(text)),
            Self::Bool(value) => Some(if value { "true" } else { "false" }),
            Self::Null | Self::Other => None,
        }
        .map(Cow::Borrowed)
    }

    /// The value as a prediction or reference.
    pub fn text(self) -> Option<Cow<'a, str>> {
        match self {
            Self::Text(text) => Some(text.into()),
            _ => self.name(),
        }
    }
}

#[inline]
fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim(),
    }
}

#[inline]
fn plain(name: &str) -> &str {
    match name.as_bytes() {
        b"True" | b"TRUE" => "true",
        b"False" | b"FALSE" => "false",
        [b'0'..=b'9' | b'-', .., b'0'] => (name.trim_end_matches('0').strip_suffix('.'))
            .filter(|whole| whole.bytes().skip(1).all(|byte| byte.is_ascii_digit()))
            .unwrap_or(name),
        _ => name,
    }
}

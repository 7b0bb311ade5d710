//! A JSON tokenizer that allocates nothing and skips long strings at the speed of `memchr`. Unlike
//! serde_json it takes Python's bare `NaN` and `Infinity`, and keeps a number's spelling.

use anyhow::Result;

use super::strings::{Raw, string_end};
use crate::io::{limits, source};
use crate::readers::rows::cell::Cell;
use crate::readers::rows::file::File;

#[derive(Clone)]
pub struct Scanner<'a> {
    file: &'a File<'a>,
    text: &'a str,
    at: usize,
    pub line: usize,
    /// A row of JSON Lines is being read, and may not run on into the next line.
    pub one_line: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(file: &'a File, text: &'a str, line: usize) -> Self {
        Self {
            file,
            text,
            at: 0,
            line,
            one_line: false,
        }
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// How many bytes have been read.
    pub fn position(&self) -> usize {
        self.at
    }

    /// The text of the value that is next, which is passed over.
    pub fn raw(&mut self, depth: usize) -> Result<&'a str> {
        let start = self.at;
        self.skip(depth)?;
        Ok(&self.text[start..self.at])
    }

    /// The next byte that is not white space, which is left to be read.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            let byte = *self.text.as_bytes().get(self.at)?;
            match byte {
                b'!'.. => return Some(byte),
                b' ' | b'\t' | b'\r' => {}
                b'\n' if !self.one_line => self.line += 1,
                _ => return Some(byte),
            }
            self.at += 1;
        }
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Passes over `text`, which holds no line break, if exactly that comes next.
    #[inline(always)]
    pub fn eat_text(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text.as_bytes());
        if found {
            self.at += text.len();
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8, expected: &str) -> Result<()> {
        if self.eat(byte) {
            return Ok(());
        }
        Err(self.unexpected(expected))
    }

    /// After an item: whether another follows before `close`.
    #[inline(always)]
    pub fn more(&mut self, close: u8) -> Result<bool> {
        if self.eat(b',') {
            return Ok(true);
        }
        self.expect(close, "a comma or a closing bracket")?;
        Ok(false)
    }

    pub fn key(&mut self) -> Result<Raw<'a>> {
        if self.peek() != Some(b'"') {
            return Err(self.unexpected("a key in double quotes"));
        }
        let key = self.string()?;
        self.expect(b':', "a colon")?;
        Ok(key)
    }

    /// The string whose opening quote is next.
    #[inline(always)]
    pub fn string(&mut self) -> Result<Raw<'a>> {
        let start = self.at + 1;
        let (end, escaped) = string_end(self.text.as_bytes(), start);
        self.at = end;
        if self.text.as_bytes().get(end) != Some(&b'"') {
            return Err(self.unexpected("the end of a string"));
        }
        self.at += 1;
        let text = &self.text[start..end];
        Ok(Raw { text, escaped })
    }

    /// The number, boolean or null that is next.
    #[inline(always)]
    pub fn literal(&mut self) -> Result<Cell<'a>> {
        let (cell, length) = match self.rest() {
            [b't', b'r', b'u', b'e', ..] => (Cell::Bool(true), 4),
            [b'f', b'a', b'l', b's', b'e', ..] => (Cell::Bool(false), 5),
            [b'n', b'u', b'l', b'l', ..] => (Cell::Null, 4),
            rest => match fast_float2::parse_partial(rest) {
                Ok((value, length)) => {
                    let spelling = &self.text[self.at..self.at + length];
                    (Cell::Number(value, spelling), length)
                }
                Err(_) => return Err(self.unexpected("a value")),
            },
        };
        self.at += length;
        Ok(cell)
    }

    /// Passes over one value, which lies inside `depth` objects and lists.
    pub fn skip(&mut self, depth: usize) -> Result<()> {
        let close = match self.peek() {
            Some(b'"') => return self.string().map(drop),
            Some(b'{') => b'}',
            Some(b'[') => b']',
            _ => return self.literal().map(drop),
        };
        let mut more = self.enter(close, depth)?;
        while more {
            if close == b'}' {
                self.key()?;
            }
            self.skip(depth + 1)?;
            more = self.more(close)?;
        }
        Ok(())
    }

    /// Gives the next value to `take`. A list or an object is passed over.
    pub fn cell<T>(
        &mut self,
        depth: usize,
        take: impl FnOnce(&Self, Cell) -> Result<T>,
    ) -> Result<T> {
        let decoded;
        let cell = match self.peek() {
            Some(b'"') => {
                decoded = self.string()?.decoded();
                Cell::Text(&decoded)
            }
            Some(b'[' | b'{') => self.skip(depth).map(|()| Cell::Other)?,
            _ => self.literal()?,
        };
        take(self, cell)
    }

    /// Calls `each` with every key of the object that is next. It must read that key's value.
    pub fn members(
        &mut self,
        depth: usize,
        mut each: impl FnMut(&mut Self, &str) -> Result<()>,
    ) -> Result<()> {
        let mut more = self.enter(b'}', depth)?;
        while more {
            let key = self.key()?.decoded();
            each(self, &key)?;
            more = self.more(b'}')?;
        }
        Ok(())
    }

    /// Calls `each` at every item of the list that is next. It must read that item.
    pub fn items(
        &mut self,
        depth: usize,
        mut each: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut more = self.enter(b']', depth)?;
        while more {
            each(self)?;
            more = self.more(b']')?;
        }
        Ok(())
    }

    /// Whether the list that is next starts with a number, at any depth of lists.
    pub fn opens_numbers(&self) -> bool {
        let first = self
            .rest()
            .iter()
            .find(|byte| !byte.is_ascii_whitespace() && **byte != b'[');
        matches!(first, Some(b'-' | b'0'..=b'9' | b't' | b'f'))
    }

    /// Whether the list that is next starts with an object.
    pub fn opens_rows(&self) -> bool {
        self.rest()
            .get(1..)
            .is_some_and(|rest| rest.trim_ascii_start().starts_with(b"{"))
    }

    /// Opens the object or list that is next, and says whether it holds anything.
    #[inline(always)]
    pub fn enter(&mut self, close: u8, depth: usize) -> Result<bool> {
        if depth >= limits::NESTING {
            let what = format!("nested deeper than the limit of {}", limits::NESTING);
            return Err(self.error(&what, "Write flat rows of an id and its scores."));
        }
        self.at += 1;
        Ok(!self.eat(close))
    }

    #[cold]
    pub fn error(&self, what: &str, fix: &str) -> anyhow::Error {
        self.file.at(self.line, what).fix(fix).into()
    }

    /// Never quotes the file, whose text may be a prompt.
    #[cold]
    pub fn unexpected(&self, expected: &str) -> anyhow::Error {
        let rest = self.rest().trim_ascii_end();
        let unfinished_word = rest.len() < 9
            && (rest.iter()).all(|byte| byte.is_ascii_alphabetic() || b"+-".contains(byte));
        if unfinished_word || rest.iter().all(|&byte| byte == 0) {
            let passed = &self.text[..self.at];
            let blank_lines = passed[passed.trim_end().len()..].matches('\n').count();
            return source::truncated(self.file.path, self.line - blank_lines).into();
        }
        let fix = match rest {
            [b'\n', ..] if self.one_line => {
                let fix = "Its writer stopped, or two wrote at once. Run the eval again.";
                return self.error("the row is truncated: its line ends too soon", fix);
            }
            [b'\'', ..] | [b'T', b'r', ..] | [b'F', b'a', ..] | [b'N', b'o', ..] => {
                "This looks like Python's own notation: write it with json.dumps, not str or print."
            }
            [b'/' | b'#', ..] => "Remove the comment: JSON has none.",
            [b'}' | b']', ..] => {
                "Remove any comma before the bracket, and check that brackets pair."
            }
            [b'<', b'<', ..] => "Resolve the merge conflict.",
            _ => "Mend that line, and keep the eval's log out of its results file.",
        };
        self.error(&format!("not valid JSON: expected {expected}"), fix)
    }
}

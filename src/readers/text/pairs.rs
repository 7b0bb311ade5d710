//! `name: value` and `name = value`, several to a line, as in a printed dict.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::mentions::Mentions;
use super::names::{self, Name, Names};
use super::value::{self, Value};
use super::{label, several, sweep};
use crate::metric::columns::{
    is_a_label_key, is_free_text, may_name_the_metric, names_the_metric, names_the_value,
};
use crate::metric::is_a_score;
use crate::metric::printed_words::{is_a_split, lists_settings, may_be_a_limit, opens_a_passage};
use crate::model::folded_name;
use crate::pattern::pattern;

/// The most that a name's brackets or quotes hold.
const LONGEST_PART: usize = 80;
const DEEPEST: usize = 8;

#[derive(Default)]
pub struct Pairs {
    /// The keys of the dicts that are open, which may span lines.
    outer: Vec<String>,
    /// How many more are open than those.
    deeper: usize,
    /// What the line has said so far of whose numbers these are.
    pub label: String,
    /// It said so with a pair, such as `split: dev`.
    pub has_a_key: bool,
    /// What a bare `score` may be of: the last heading, or the `wer` of `metric: wer`.
    pub subject: String,
}

/// What a line held.
#[derive(Default)]
pub struct Found {
    pub metrics: bool,
    pub numbers: bool,
}

struct Scan<'s, 'a> {
    pairs: &'s mut Pairs,
    names: &'s mut Names<'a>,
    mentions: &'s mut Mentions,
    found: Found,
    line: &'s str,
    /// The line gave the subject, and a value on it took the subject's name.
    names_the_subject: bool,
    uses_the_subject: bool,
    opens_with_settings: OnceCell<bool>,
}

/// Before Python 3.12, an `OrderedDict` is printed as a list of tuples.
pub fn with_plain_dicts(line: &str) -> Cow<'_, str> {
    if !line.contains("OrderedDict([") {
        return line.into();
    }
    let line = pattern!(r"\(('[^']*'), ").replace_all(line, "$1: ");
    (line.replace("OrderedDict([", "{").replace(")])", "}")).into()
}

impl Pairs {
    pub fn read(&mut self, line: &str, names: &mut Names, mentions: &mut Mentions) -> Found {
        self.label.clear();
        self.has_a_key = false;
        // The lines of a dict that spans several are indented.
        if !line.starts_with([' ', '\t', '}']) {
            self.outer.clear();
            self.deeper = 0;
        }
        let bytes = line.as_bytes();
        // Printed arguments hold thresholds such as `iou=0.7`, which would pass for scores.
        if memchr::memchr3(b':', b'=', b'}', bytes).is_none() || line.contains("Namespace(") {
            return Found::default();
        }
        let mut scan = Scan {
            pairs: self,
            names,
            mentions,
            found: Found::default(),
            line,
            names_the_subject: false,
            uses_the_subject: false,
            opens_with_settings: OnceCell::new(),
        };
        // Where the last pair ended, and where the phrase starts.
        let (mut lead, mut start, mut at) = (0, 0, 0);
        while let Some(&byte) = bytes.get(at) {
            let mut next = at + 1;
            let ends_a_phrase = match byte {
                b':' if is_in_a_range(line, at) => false,
                b':' | b'=' | b'|' if byte != b'|' || signature(&line[at..]).is_some() => {
                    let text = signature(&line[at..]).unwrap_or(&line[next..]);
                    at = line.len() - scan.pair(&line[lead..at], &line[start..at], text).len();
                    (lead, start) = (at, at);
                    continue;
                }
                b'(' | b'[' | b'\'' | b'"' => match part_of_a_name(&line[at..]) {
                    Some(length) => {
                        next = at + length;
                        false
                    }
                    None => matches!(byte, b'(' | b'['),
                },
                b' ' | b'\t' => {
                    let rest = line[at..].trim_ascii_start();
                    next = line.len() - rest.len();
                    let is_wide = next > at + 1 || byte == b'\t';
                    rest.starts_with("- ") || (is_wide && !rest.starts_with([':', '=', '(', '@']))
                }
                b',' | b';' | b'|' | b')' | b']' | b'{' | b'}' => true,
                _ => false,
            };
            if ends_a_phrase {
                scan.note(&line[start..at]);
                start = next;
            }
            match byte {
                b'{' => scan.pairs.open(""),
                b'}' if scan.pairs.deeper > 0 => scan.pairs.deeper -= 1,
                b'}' => {
                    scan.pairs.outer.pop();
                    scan.pairs.subject.clear();
                    scan.names_the_subject = false;
                }
                _ => {}
            }
            at = next;
        }
        if scan.found.metrics && !scan.uses_the_subject && !scan.names_the_subject {
            scan.pairs.subject.clear();
        }
        scan.found
    }

    fn open(&mut self, key: &str) {
        match self.outer.len() {
            DEEPEST => self.deeper += 1,
            _ => self
                .outer
                .push(label::words(key).unwrap_or_default().to_owned()),
        }
    }
}

/// What follows sacreBLEU's signature, as in `BLEU|nrefs:1|version:2.0.0 = 28.4`.
fn signature(text: &str) -> Option<&str> {
    let text = text.strip_prefix('|')?;
    let (signature, rest) = text.split_at(text.bytes().take(160).position(|it| it == b' ')?);
    rest.strip_prefix(" =")
        .filter(|_| signature.contains("version:"))
}

/// The name that a key such as `metric` gives, and what follows it.
fn named_metric<'t>(key: &str, text: &'t str) -> Option<(&'t str, &'t str)> {
    let mut buffer = [0; 16];
    let lower = buffer.get_mut(..key.len()).filter(|it| it.len() > 2)?;
    lower.copy_from_slice(key.as_bytes());
    lower.make_ascii_lowercase();
    let key = str::from_utf8(lower).ok()?;
    if !names_the_metric(key) && !may_name_the_metric(key) {
        return None;
    }
    let text = text.trim_start_matches([' ', '\'', '"']);
    let end = text
        .find([',', ';', '|', '\t', '\'', '"', '}', ':', '='])
        .unwrap_or(text.len());
    // In `metric=wer value=0.1`, the last word is the next key.
    let end = if text[end..].starts_with([':', '=']) {
        text[..end].trim_end().rfind(' ')?
    } else {
        end
    };
    Some((
        text[..end].trim(),
        text[end..].trim_start_matches(['\'', '"']),
    ))
}

/// Whether a colon is a part of a name, as the first in `mAP@0.5:0.95: 0.41` is.
fn is_in_a_range(line: &str, at: usize) -> bool {
    let rest = line[at + 1..].trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
    line[..at].ends_with(|it: char| it.is_ascii_digit())
        && rest.len() < line.len() - at - 1
        && rest.trim_ascii_start().starts_with([':', '='])
}

/// The length of the brackets or quotes that open `text`, if they belong to the name of a pair, as
/// in `AP @[IoU=0.5] = 0.4`.
fn part_of_a_name(text: &str) -> Option<usize> {
    let close = match text.as_bytes()[0] {
        b'(' => b')',
        b'[' => b']',
        quote => quote,
    };
    let end = text
        .bytes()
        .skip(1)
        .take(LONGEST_PART)
        .position(|it| it == close)?
        + 2;
    let (inside, rest) = (&text[1..end - 1], text[end..].trim_ascii_start());
    let is_a_name = match rest.strip_prefix([':', '=']) {
        Some(after) => !b")]".contains(&close) || value::find(after).is_some(),
        // `(AP) @[…]`, or `(ms) mean`.
        None => {
            close == b')'
                && rest.starts_with(|it: char| it == '@' || it.is_alphabetic())
                && inside.chars().all(char::is_alphabetic)
        }
    };
    is_a_name.then_some(end)
}

/// As much as holds a key, so that a long line is not searched again for each of its values.
fn start_of(text: &str) -> &str {
    let end = (0..=text.len().min(64)).rfind(|at| text.is_char_boundary(*at));
    &text[..end.unwrap_or(0)]
}

fn is_a_bare_value(key: &str) -> bool {
    ["score", "value", "result"]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(key))
}

impl Scan<'_, '_> {
    /// Text that is no pair may say whose the line's numbers are.
    fn note(&mut self, phrase: &str) {
        if !self.found.numbers
            && let Some(words) = label::heading(phrase)
        {
            label::push(&mut self.pairs.label, words);
        }
    }

    /// Reads what follows a name and its mark, and gives the rest of the line. `lead` is all that
    /// stands between the last pair and the mark.
    fn pair<'t>(&mut self, lead: &str, phrase: &str, text: &'t str) -> &'t str {
        let (own_label, name) = names::split(phrase);
        let text = text.trim_ascii_start();
        if is_a_label_key(name) && !text.starts_with(['{', '[']) {
            return self.labelled(name, text);
        }
        let value = value::find(text);
        if let Some((values, rest)) =
            value.map_or_else(|| several::listed(text), several::following)
        {
            self.numbers(lead, [own_label, name], &values);
            return rest;
        }
        if let Some(value) = value {
            self.number(own_label, name, value);
            let rest = value.rest.trim_ascii_start().strip_prefix(value.suffix);
            return rest
                .filter(|_| self.names.is_a_unit(value.suffix))
                .unwrap_or(value.rest);
        }
        if let Some(inside) = text.strip_prefix('{') {
            self.pairs.open(name);
            return inside;
        }
        if let Some((subject, rest)) = named_metric(name, text) {
            self.pairs.subject.clear();
            // In `metrics: val loss: 0.3`, the words are a pair's own.
            let next_key = rest.split([':', '=']).next().unwrap_or_default().trim();
            let is_whole = !next_key.starts_with(char::is_alphabetic) || is_a_bare_value(next_key);
            if is_whole && self.names.metric(subject).is_some() {
                self.pairs.subject.push_str(subject);
                self.names_the_subject = true;
                return rest;
            }
        }
        // What is quoted, asked or answered is a case's own text.
        let end = match text.bytes().next() {
            Some(quote @ (b'\'' | b'"')) => {
                let closes = |&at: &usize| at > 0 && text.as_bytes()[at - 1] != b'\\';
                let end = memchr::memchr_iter(quote, text.as_bytes()).find(closes);
                end.map_or(text.len(), |at| at + 1)
            }
            _ if opens_a_passage(name) || (name.len() < 24 && is_free_text(&folded_name(name))) => {
                let word = text.split(' ').next().unwrap_or_default();
                match word.split_once([':', '=']) {
                    // `Answer: EM=0.5`, and `label: cat, f1: 0.5`.
                    Some((first, _)) if self.names.metric(first).is_some() => 0,
                    _ if word.ends_with([',', ';']) => word.len(),
                    _ => text.find(['|', '\t']).unwrap_or(text.len()),
                }
            }
            _ => 0,
        };
        if end == 0 {
            self.note(phrase);
        }
        &text[end..]
    }

    /// `split: dev`, or `seed=1`.
    fn labelled<'t>(&mut self, key: &str, text: &'t str) -> &'t str {
        let end = text.find([' ', ',', ';', '|', '\t', '}', ')', ']', ':']);
        let (word, rest) = text.split_at(end.unwrap_or(text.len()));
        // In `train set: loss=0.3`, the key is the label.
        if word.contains('=') || (rest.starts_with(':') && value::find(&rest[1..]).is_some()) {
            self.note(key);
            return text;
        }
        self.pairs.has_a_key = true;
        match label::words(word) {
            Some(word) if word.starts_with(char::is_alphabetic) => {
                label::push(&mut self.pairs.label, word)
            }
            Some(word) => label::push(&mut self.pairs.label, &format!("{key}={word}")),
            None => {}
        }
        rest
    }

    /// Each value is of its own name, as in `loss, acc: [0.3, 0.9]`, or all are of the one.
    fn numbers(&mut self, lead: &str, [own_label, name]: [&str; 2], values: &[(Value, &str)]) {
        let parts = lead.rsplit(if lead.contains(',') { ',' } else { '/' });
        let parts = parts.map(|it| names::split(it.rsplit(['|', ';']).next().unwrap_or(it)).1);
        let mut own = Vec::from_iter(parts.take_while(|it| self.names.metric(it).is_some()));
        // A slash may also be a part of one name.
        if own.len() < 2 || (own.len() != values.len() && !lead.contains(',')) {
            own.clear();
        }
        own.truncate(values.len());
        // Values beyond the names are of none of them.
        let count = if own.is_empty() {
            values.len()
        } else {
            own.len()
        };
        for &(value, label) in &values[..count] {
            let label = if label.is_empty() { own_label } else { label };
            self.number(label, own.pop().unwrap_or(name), value);
        }
    }

    /// The metric that a bare `score` is of.
    fn of_the_subject(&mut self, phrase: &str, rest: &str) -> Option<Name> {
        let (split, last) = phrase.rsplit_once([' ', '_']).unwrap_or(("", phrase));
        if !is_a_bare_value(last) || !label::is_usual(split) {
            return None;
        }
        // `{'score': 0.1, 'metric': 'wer'}`.
        let later = start_of(rest)
            .split([',', '}'])
            .nth(1)
            .and_then(|it| it.split_once([':', '=']));
        let later = later.and_then(|(key, text)| named_metric(names::split(key).1, text));
        let later = later.filter(|_| !self.names_the_subject);
        let subject = later.map_or(self.pairs.subject.as_str(), |it| it.0);
        self.names.metric(subject)?;
        self.uses_the_subject = true;
        self.names.metric(format!("{split} {subject}").trim_start())
    }

    /// As `max_error` is in `config: {"max_error": 3}`, and `iou` in `args: conf=0.25, iou=0.7`.
    fn is_a_setting(&self, name: &Name) -> bool {
        let opens_with_settings = || {
            let (key, rest) = start_of(self.line)
                .split_once([':', '('])
                .unwrap_or_default();
            let first = rest.split_whitespace().next().unwrap_or_default();
            first.contains('=') && lists_settings(key)
        };
        (self.pairs.outer.iter().any(|it| lists_settings(it))
            || *self.opens_with_settings.get_or_init(opens_with_settings))
            && may_be_a_limit(&name.text)
            && !self.names.is_configured(name)
    }

    fn number(&mut self, own_label: &str, phrase: &str, value: Value) {
        self.found.numbers = true;
        let of_the_subject = self.of_the_subject(phrase, value.rest);
        let mut outer = &self.pairs.outer[..];
        // `'f1': {'mean': 0.9}`, or `'rouge1': {'fmeasure': 0.4}`.
        let of_its_dict = match outer {
            [around @ .., key] if !key.is_empty() && names_the_value(phrase) => {
                (self.names.metric(key)).inspect(|_| outer = around)
            }
            _ => None,
        };
        let name = (of_its_dict
            .or(of_the_subject)
            .or_else(|| self.names.metric(phrase)))
        .or_else(|| self.names.timing(phrase, value.suffix))
        // `Val: 0.78, Test: 0.81` are scores of some kind, so a large move is no clean pass.
        .or_else(|| {
            (value.is_a_decimal() && is_a_split(phrase)).then(|| Name::plain(phrase, false))
        });
        // `Precision/Recall: 90/80` is no fraction.
        let names_two = || phrase.split_once('/').is_some_and(|it| is_a_score(it.0));
        let name = name.filter(|it| !self.is_a_setting(it));
        let Some(name) = name.filter(|_| value.out_of.is_none() || !names_two()) else {
            self.mentions.others += 1;
            return;
        };
        let length = self.pairs.label.len();
        let own_label = label::words(own_label);
        for part in outer.iter().map(String::as_str).chain(own_label) {
            label::push(&mut self.pairs.label, part);
        }
        if name.is_of_the_machine {
            sweep::push_settings(self.line, &mut self.pairs.label);
        }
        self.found.metrics |= (self.mentions).add(&name, &self.pairs.label, value, self.names);
        self.pairs.label.truncate(length);
    }
}

//! Scores with no colon or equals sign, such as `Acc@1 76.1`. Such words may also be a version or
//! a limit, so they never earn a pass. But they are judged, since they must not fall unseen.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::label;
use super::mentions::Mentions;
use super::names::{Name, Names};
use super::value::{self, Value};
use crate::metric::{Kind, is_a_score, of_name};
use crate::model::{Unit, among};
use crate::notice::Notice;

const LONGEST_LINE: usize = 200;
/// More would not be one line to paste.
const MOST_PATTERNS: usize = 12;
const DECIMAL: &str = r"(-?[\d,]*\d\.\d+(?:e-?\d+)?|\d+ ?%)";
const SPREAD: &str = r"%? *(?:±|\+/-) *\S+";
/// After one of these, a number is a result though its name comes later.
const RESULT_VERBS: &str =
    "achieved achieves reached reaches got gets scored scores obtained obtains";

#[derive(Default)]
pub struct Unmarked {
    /// A pattern for each such score, by its name.
    patterns: IndexMap<String, String, RandomState>,
    /// A score's name and its pattern, from a line in which no number stands next to the name.
    stray: Option<(String, String)>,
}

/// A loss says less of a model than any other score, and a timing says nothing.
pub fn weight(name: &str) -> u8 {
    match is_a_score(name) {
        true => 2 - u8::from(of_name(name, None).kind == Kind::Loss),
        false => 0,
    }
}

fn plain(word: &str) -> &str {
    word.trim_matches(|it: char| !it.is_alphanumeric())
}

impl Unmarked {
    /// In a prompt or an answer, only a line that is nothing but scores counts.
    pub fn read(
        &mut self,
        line: &str,
        is_in_a_passage: bool,
        names: &mut Names,
        mentions: &mut Mentions,
    ) -> bool {
        let ends_in_a_digit = line
            .trim_ascii_end()
            .ends_with(|it: char| it.is_ascii_digit());
        let may_have_one =
            ends_in_a_digit || memchr::memchr2(b'.', b'%', line.as_bytes()).is_some();
        if line.len() > LONGEST_LINE || !may_have_one {
            return false;
        }
        let (mut found, mut has_a_stray) = (false, false);
        for number in numbers(line) {
            let words = number.phrase.split_whitespace().map(plain);
            let words = Vec::from_iter(words.filter(|it| !it.is_empty()));
            let is_usual = |it: &&str| label::is_usual(it) || is_a_score(it);
            let is_a_decimal = number.value.is_a_decimal();
            let is_prose = || !(found || (number.opens_the_line && words.iter().all(is_usual)));
            let (name, pattern) = match name_of(&words, names) {
                _ if is_in_a_passage && (is_prose() || !is_a_decimal) => (None, None),
                Some(name) => (
                    Some(name).filter(|_| is_a_decimal || may_be_whole(&words)),
                    None,
                ),
                None if is_in_a_passage || !is_a_decimal => (None, None),
                None => name_after(&number, &words, found, names).unzip(),
            };
            let Some(name) = name.filter(|it| mentions.add(it, "", number.value, names)) else {
                has_a_stray |= is_a_decimal;
                continue;
            };
            found = true;
            if self.patterns.len() < MOST_PATTERNS && !self.patterns.contains_key(&*name.text) {
                let pattern = pattern.unwrap_or_else(|| pattern_of(&number, &name.text));
                self.patterns.insert(name.text.to_string(), pattern);
            }
        }
        if has_a_stray && !found {
            self.pass_over(line, "", names);
        }
        found
    }

    /// Notes a score's name on a line whose numbers are not read, as in `Got 8 / 10 correct (0.8)`.
    /// `lead` is a pattern for what stands just before the value.
    pub fn pass_over(&mut self, line: &str, lead: &str, names: &mut Names) {
        if self.stray.is_some() || line.contains("Warning") {
            return;
        }
        let is_a_name = |word: &&str| {
            word.chars()
                .all(|it| it.is_ascii_alphanumeric() || "_-@".contains(it))
                && !word.eq_ignore_ascii_case("error")
                && names.unmarked(word).is_some_and(|it| it.kind != Kind::Loss)
        };
        let Some(name) = line.split([' ', '\t', '/']).map(plain).find(is_a_name) else {
            return;
        };
        let after = line.split_once(name).map_or("", |it| it.1);
        let mut words = after.split([' ', '\t']);
        let pattern = match words.any(|it| value::find(it).is_some_and(|it| it.is_a_decimal())) {
            true => format!("{name}.*?{lead}{DECIMAL}"),
            false if line.contains('±') || line.contains("+/-") => {
                format!(r"{DECIMAL}{SPREAD}\D*{name}")
            }
            false => format!(r"{DECIMAL}\D*{name}"),
        };
        self.stray = Some((name.to_owned(), pattern));
    }

    /// The weightiest of the scores that nothing marks.
    pub fn weightiest(&self) -> Option<&str> {
        let stray = self.stray.iter().map(|(name, _)| name);
        let names = self.patterns.keys().chain(stray).rev();
        names.map(String::as_str).max_by_key(|it| weight(it))
    }

    /// A warning of a score that is not judged under any name.
    pub fn warning(&self, origin: &str, mentions: &Mentions) -> Option<Notice> {
        let (name, _) = self.stray.as_ref()?;
        let has_it = |own: &str| own.to_lowercase().contains(&name.to_lowercase());
        (!mentions.metrics.keys().any(|it| has_it(it))).then(|| self.not_read(origin, name))
    }

    pub fn not_read(&self, origin: &str, name: &str) -> Notice {
        Notice::new(format!("{origin}: {name} is printed, and is not read"))
            .fix("Print it as `name: value`, or give the suite a pattern for each metric to gate:")
            .snippet(self.snippet())
    }

    pub fn no_score(&self, origin: &str) -> Notice {
        Notice::new(format!("{origin}: no score is printed in it"))
            .cause("Pairs such as `accuracy: 0.9` and tables are read, where the name is a known metric's or is under `metrics`.")
            .fix("For any other form, adapt this line for the suite. The group holds the value:")
            .snippet(self.snippet())
    }

    fn snippet(&self) -> String {
        let all = self.stray.iter().cloned().chain(self.patterns.clone());
        let mut all = IndexMap::<_, _>::from_iter(all.map(|(name, it)| (name.to_lowercase(), it)));
        if all.is_empty() {
            all.insert("accuracy".to_owned(), r"accuracy +(\S+)".to_owned());
        }
        let entry = |(name, pattern): (String, String)| format!("{name}: '{pattern}'");
        format!(
            "patterns: {{{}}}",
            Vec::from_iter(all.into_iter().map(entry)).join(", ")
        )
    }
}

/// A decimal that follows no mark, or a whole number that ends its line.
struct Number<'t> {
    phrase: &'t str,
    opens_the_line: bool,
    is_in_brackets: bool,
    value: Value<'t>,
}

/// Those outside quotes.
fn numbers(line: &str) -> impl Iterator<Item = Number<'_>> {
    let (mut start, mut end, mut is_quoted) = (0, 0, false);
    line.split([' ', '\t']).filter_map(move |word| {
        let (first, at) = (start, end);
        end = line.len().min(at + word.len() + 1);
        let bare = word.trim_start_matches('(');
        let opened = bare
            .trim_start_matches(['{', '['])
            .strip_prefix(['\'', '"']);
        if is_quoted || opened.is_some() {
            let text = opened
                .unwrap_or(word)
                .trim_end_matches([',', ':', '.', ')', ']', '}']);
            (is_quoted, start) = (!text.ends_with(['\'', '"']), end);
            return None;
        }
        let is_a_number =
            (bare.trim_start_matches('-')).starts_with(|it: char| it.is_ascii_digit());
        if is_a_number || word.ends_with([',', ';', '|', '.']) {
            start = end;
        } else if word.starts_with('(') && word != "(%)" {
            start = at;
        }
        let phrase = line[first..at].trim_end();
        let is_a_key = first == at && line[..at].trim_end().ends_with(':');
        if !is_a_number || is_a_key || phrase.trim_end_matches('*').ends_with([':', '=']) {
            return None;
        }
        let value = value::find(&line[at + word.len() - bare.len()..])?;
        // `Downloading bleu (5.9 MB)`.
        let is_a_cost = Unit::parse(value.suffix).and_then(Unit::better).is_some();
        // pytest ends a line with its progress: `PASSED [ 50%]`.
        let may_be_a_score =
            (value.is_a_decimal() && !phrase.ends_with('[')) || value.rest.trim_ascii().is_empty();
        (may_be_a_score && !is_a_cost && !value.is_a_time()).then_some(Number {
            phrase,
            opens_the_line: first == 0,
            is_in_brackets: bare != word,
            value,
        })
    })
}

/// A new best is printed in some runs more often.
fn is_news(words: &[&str]) -> bool {
    words.iter().any(|it| it.eq_ignore_ascii_case("new"))
}

/// Most whole numbers count something, as in `Error 404`, `Pass 2` and `Saved the best at 500`.
fn may_be_whole(words: &[&str]) -> bool {
    let is_plain = |word: &&str| {
        let lower = word.to_ascii_lowercase();
        let says_which = among("mean avg total", &lower) || label::is_usual(word);
        (says_which || is_a_verb(word) || is_a_score(word)) && !among("error errors pass", &lower)
    };
    words.iter().all(is_plain)
}

/// The score that follows its number, as in `Achieved 81.2% top-1 accuracy`, and a pattern for it.
/// `follows_one` says that the line has given a score already.
fn name_after(
    number: &Number,
    before: &[&str],
    follows_one: bool,
    names: &mut Names,
) -> Option<(Name, String)> {
    let verb = before.last().filter(|it| {
        (it.len() <= 8 && among(RESULT_VERBS, &it.to_ascii_lowercase()))
            || (follows_one && **it == "and")
    })?;
    let rest = number.value.rest.strip_prefix(' ')?;
    let clause = rest.split([',', ';', '|', '(']).next()?;
    let words = Vec::from_iter(clause.split_whitespace().take(5).map(plain));
    let is_of_a_name = |it: &&&str| label::is_usual(it) || is_a_score(it) || **it == "top";
    let length = words.iter().take_while(is_of_a_name).count();
    let (name, after) = words.split_at(words[..length].iter().rposition(|it| is_a_score(it))? + 1);
    // `accuracy drop` is another thing, and in `acc 0.9` the name is the next number's.
    let ends_there = |next: &&str| among("on over in at after with for and score", next);
    if is_news(before) || !after.first().is_none_or(ends_there) {
        return None;
    }
    let spelt = Vec::from_iter(name.iter().map(|it| regex_lite::escape(it))).join(r"\s+");
    let pattern = format!(r"{verb}\s+(\S+)[ %]+{spelt}");
    Some((names.unmarked(&name.join(" "))?, pattern))
}

/// `accuracy improved from 0.7` names none.
fn name_of(words: &[&str], names: &mut Names) -> Option<Name> {
    match words.split_last()? {
        _ if is_news(words) => None,
        (last, name) if is_a_verb(last) => names.unmarked(&name.join(" ")),
        (last, _) => {
            let name = names.unmarked(&words.join(" "))?;
            (name.text.ends_with(last) || among("set data split images", last)).then_some(name)
        }
    }
}

fn is_a_verb(word: &str) -> bool {
    among("is was of", word)
}

/// Of the words before the number, only those of its name reach the report.
fn pattern_of(number: &Number, name: &str) -> String {
    let is_of_the_name = |word: &str| name.contains(plain(word)) && !plain(word).is_empty();
    let words = number.phrase.split_whitespace();
    let shown = |word: &str| match plain(word) {
        own if is_of_the_name(word) || is_a_verb(word) => {
            let mark = if word.ends_with(own) { "" } else { r"\S*" };
            format!(r"{}{mark}\s+", regex_lite::escape(own))
        }
        _ => r"\S+\s+".to_owned(),
    };
    let lead = String::from_iter(words.skip_while(|it| !is_of_the_name(it)).map(shown));
    lead + if number.is_in_brackets {
        r"\((\S+)"
    } else {
        r"(\S+)"
    }
}

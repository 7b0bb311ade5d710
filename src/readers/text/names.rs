//! Which printed names are kept. No other text of a pair or a table reaches a report.

use std::rc::Rc;

use foldhash::HashMap;

use super::label;
use crate::config::Reading;
use crate::metric::columns::is_a_label_key;
use crate::metric::{self, Kind, Printed};
use crate::model::{Unit, among};
use crate::readers::rows::{Spelt, spelt};

const LONGEST: usize = 100;
/// Of a longer phrase, only the words that say what is measured are kept.
const MOST_WORDS: usize = 4;
/// Output can hold any number of names, so what is remembered of them starts again at this many.
const REMEMBERED: usize = 20_000;
const SOURCE_FILES: &str = "py pyx c cc cpp cu h rs go js sh";

#[derive(Clone)]
pub struct Name {
    pub text: Rc<str>,
    pub is_of_the_machine: bool,
    pub kind: Kind,
    /// A colon, a table or a pattern ties it to its value.
    pub is_marked: bool,
    /// How much of the text names a table's row.
    pub row_length: usize,
}

impl Name {
    /// One that is kept for another reason than its words.
    pub fn plain(text: &str, is_of_the_machine: bool) -> Self {
        Self {
            text: text.into(),
            is_of_the_machine,
            kind: Kind::Unknown,
            is_marked: true,
            row_length: 0,
        }
    }

    pub fn of_row(&self, row: &str) -> Self {
        let text = match row {
            "" => self.text.clone(),
            _ => format!("{row}/{}", self.text).into(),
        };
        let row_length = text.len() - self.text.len();
        Self {
            text,
            row_length,
            ..*self
        }
    }
}

pub struct Names<'a> {
    reading: &'a Reading,
    known: HashMap<String, Option<Name>>,
    unmarked: HashMap<String, Option<Name>>,
    units: HashMap<String, bool>,
}

/// A name without what is printed around it, and the label that may open it, as `fold 1` does.
pub fn split(phrase: &str) -> (&str, &str) {
    let phrase = phrase.trim_start_matches(|it: char| !it.is_alphanumeric());
    let phrase = phrase.trim_end_matches(|it: char| !it.is_alphanumeric() && !")]".contains(it));
    let unopened = phrase.strip_suffix(')').filter(|it| !it.contains('('));
    let phrase = unopened.unwrap_or(phrase);
    let mut words = phrase.splitn(3, ' ');
    match (words.next(), words.next(), words.next()) {
        (Some(key), Some(count), Some(name))
            if count
                .trim_start_matches('#')
                .starts_with(|it: char| it.is_ascii_digit())
                && is_a_label_key(key) =>
        {
            (&phrase[..key.len() + 1 + count.len()], name.trim_start())
        }
        _ => ("", phrase),
    }
}

impl<'a> Names<'a> {
    pub fn new(reading: &'a Reading) -> Self {
        Self {
            reading,
            known: HashMap::default(),
            unmarked: HashMap::default(),
            units: HashMap::default(),
        }
    }

    /// The metric that a phrase names, if it does.
    pub fn metric(&mut self, phrase: &str) -> Option<Name> {
        if phrase.is_empty() || phrase.len() > LONGEST {
            return None;
        } else if let Some(known) = self.known.get(phrase) {
            return known.clone();
        } else if self.reading.metrics.is_empty() && !metric::has_a_known_word(phrase) {
            return None;
        }
        if self.known.len() == REMEMBERED {
            self.known.clear();
        }
        let name = self.read(phrase);
        self.known.insert(phrase.to_owned(), name.clone());
        name
    }

    fn read(&self, phrase: &str) -> Option<Name> {
        let whole = joined(phrase);
        let is_configured = self.reading.names_metric(&whole);
        let is_a_place = (phrase.rsplit_once('.')).is_some_and(|(_, end)| among(SOURCE_FILES, end));
        if !is_configured && (is_a_place || !metric::has_a_known_word(phrase)) {
            return None;
        }
        let outside = phrase.split(['(', '[']).next()?;
        let text = match outside.split_whitespace().count() > MOST_WORDS && !is_configured {
            true => metric::shortened(phrase)?,
            false => whole,
        };
        let printed = metric::printed(&text);
        (is_configured || printed != Printed::Other).then(|| Name {
            is_of_the_machine: printed == Printed::Metric(Kind::Machine),
            kind: metric::of_name(&text, None).kind,
            is_marked: true,
            text: text.into(),
            row_length: 0,
        })
    }

    pub fn is_configured(&self, name: &Name) -> bool {
        self.reading.names_metric(&name.text)
    }

    /// A short name that only its unit shows to be a timing, as in `prefill: 41 ms`.
    pub fn timing(&mut self, phrase: &str, unit: &str) -> Option<Name> {
        let is_short = (2..=32).contains(&phrase.len()) && !phrase.contains(' ');
        let is_a_timing = is_short && self.is_a_unit(unit) && {
            let per = unit.rsplit('/').next().unwrap_or(unit);
            Unit::factor(per, "s")
                .or(Unit::factor(unit, "flops"))
                .is_some()
        };
        (is_a_timing && label::words(phrase) == Some(phrase)).then(|| Name::plain(phrase, true))
    }

    /// The score that the words before a number name. They may be prose, so only those that say
    /// what is measured are kept.
    pub fn unmarked(&mut self, phrase: &str) -> Option<Name> {
        let whole = self.metric(phrase)?;
        if let Some(known) = self.unmarked.get(phrase) {
            return known.clone();
        } else if self.unmarked.len() == REMEMBERED {
            self.unmarked.clear();
        }
        let text = match self.is_configured(&whole) {
            true => Some(whole.text.clone()),
            false if metric::is_a_score(&whole.text) => metric::shortened(phrase).map(Rc::from),
            false => None,
        };
        let name = text.map(|text| Name {
            text,
            is_marked: false,
            ..whole
        });
        self.unmarked.insert(phrase.to_owned(), name.clone());
        name
    }

    pub fn is_a_unit(&mut self, word: &str) -> bool {
        if word.is_empty() || word.len() > 24 {
            return false;
        } else if let Some(known) = self.units.get(word) {
            return *known;
        }
        if self.units.len() == REMEMBERED {
            self.units.clear();
        }
        // A count's unit is any word that happens to follow it.
        let is_a_count = Unit::parse(word).is_some_and(|unit| unit.better().is_none());
        let is_one = !is_a_count && matches!(spelt(&format!("1 {word}")), Spelt::Measure(..));
        self.units.insert(word.to_owned(), is_one);
        is_one
    }
}

/// With `_` between its words, and no padding in or around its brackets.
fn joined(phrase: &str) -> String {
    let mut name = String::new();
    let is_of_a_word = |it: char| it.is_alphanumeric() || "%#".contains(it);
    for word in phrase.split_whitespace() {
        if name.ends_with(is_of_a_word) && word.starts_with(is_of_a_word) {
            name.push('_');
        }
        name.push_str(word);
    }
    name
}

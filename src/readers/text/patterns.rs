//! The config's `patterns`: a regular expression for each metric.

use anyhow::{Result, bail};
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::mentions::Mentions;
use super::names::{Name, Names};
use super::step::Step;
use super::{sweep, value};
use crate::config::{Pattern, Reading};
use crate::io::limits;
use crate::metric::printed_words::is_a_counter;
use crate::metric::{is_a_numeric_error, scoped_name};
use crate::model::{ABSENT, CasesBuilder, Results, SweepRow, is_absent};
use crate::notice::Notice;
use crate::readers::digest::{digest, is_a_digest};

/// An id that is longer and has spaces is a passage, kept as its digest.
const LONGEST_PHRASE: usize = 60;
/// Among a sweep's settings, it stands for the group `id`.
const ID: &str = "/id";

pub struct Matcher<'a> {
    patterns: &'a IndexMap<String, Pattern>,
    origin: &'a str,
    /// Each case's value for each pattern.
    cases: IndexMap<String, Vec<f64>, RandomState>,
    matched: Vec<bool>,
}

impl<'a> Matcher<'a> {
    pub fn new(patterns: &'a IndexMap<String, Pattern>, origin: &'a str) -> Self {
        Self {
            patterns,
            origin,
            cases: IndexMap::default(),
            matched: vec![false; patterns.len()],
        }
    }

    /// Whether any pattern could match the line.
    pub fn may_match(&self, line: &str) -> bool {
        self.patterns.values().any(|it| it.may_match(line))
    }

    /// A pattern is tried on the line's own text, and then on the whole line.
    pub fn read(
        &mut self,
        number: usize,
        texts: [&str; 2],
        names: &mut Names,
        mentions: &mut Mentions,
    ) -> Result<()> {
        let origin = self.origin;
        for (place, (metric, pattern)) in self.patterns.iter().enumerate() {
            let fits = |text: &&str| pattern.may_match(text) && pattern.regex.is_match(text);
            let Some(text) = texts.into_iter().find(fits) else {
                continue;
            };
            let fault = |what: &str| {
                Notice::new(format!(
                    "{origin}:{number}: the pattern for {metric} {what}"
                ))
            };
            let no_number = |group| {
                fault(&format!("matches, and {group} is not a number"))
                    .fix("Make the pattern stricter, so that the group holds the number alone.")
            };
            for found in pattern.regex.captures_iter(text) {
                let mut values = pattern.value_groups().filter_map(|it| found.get(it));
                let value = values.next().and_then(|it| value::whole(it.as_str()));
                let value = value.ok_or_else(|| no_number("its value"))?;
                self.matched[place] = true;
                if let Some(id) = found.name("id") {
                    let (amount, _) = value.amount().ok_or_else(|| no_number("its value"))?;
                    if !self.add_case(id.as_str().trim(), place, amount)? {
                        bail!(
                            fault("gives a case a second, different value")
                                .fix("Make the group `id` hold what names one case.")
                        );
                    }
                    continue;
                }
                mentions.step = match found.name("step") {
                    Some(step) => Some(
                        Step::named("step", step.as_str()).ok_or_else(|| no_number("its step"))?,
                    ),
                    None => None,
                };
                let name = Name::plain(metric, true);
                if !mentions.add(&name, "", value, names) {
                    bail!(no_number("its value"));
                }
            }
        }
        Ok(())
    }

    /// False if the case has another value already.
    fn add_case(&mut self, id: &str, pattern: usize, value: f64) -> Result<bool> {
        let is_a_passage =
            id.len() > limits::LABEL_BYTES || (id.len() > LONGEST_PHRASE && id.contains(' '));
        let id = if is_a_passage {
            digest(id)
        } else {
            id.to_owned()
        };
        let values = (self.cases.entry(id)).or_insert_with(|| vec![ABSENT; self.patterns.len()]);
        let earlier = std::mem::replace(&mut values[pattern], value);
        if self.cases.len() > limits::PRINTED_VALUES {
            let what = format!(
                "{}: more than the limit of {} printed cases",
                self.origin,
                limits::PRINTED_VALUES
            );
            bail!(Notice::new(what).fix("Have the eval write them to a file, as JSON Lines."));
        }
        Ok(is_absent(earlier) || earlier.to_bits() == value.to_bits())
    }

    /// Whether the ids name timings, and do more than count them.
    fn is_a_sweep(&self, reading: &Reading) -> bool {
        let has_ids = |place: usize| self.cases.values().any(|it| !is_absent(it[place]));
        let names = self.patterns.keys().enumerate().filter(|it| has_ids(it.0));
        let names = Vec::from_iter(names.map(|it| it.1).filter(|it| !is_a_numeric_error(it)));
        let ids = || self.cases.keys();
        let numbers = Option::<Vec<usize>>::from_iter(ids().map(|it| it.parse().ok()));
        let span = numbers.and_then(|all| Some(all.iter().max()? - all.iter().min()?));
        let is_random = |id: &str| {
            is_a_digest(id)
                || (id.len() >= 32 && id.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-'))
        };
        let are_counted = span.is_some_and(|it| it < 2 * ids().len())
            || ids().all(|it| is_a_counter(it) || is_random(it));
        !names.is_empty()
            && names.iter().all(|it| sweep::direction(it, None).is_some())
            && !reading.needs_cases
            && ids().len() * self.patterns.len() <= limits::SCORES
            && (!are_counted || reading.swept.contains(ID))
    }

    fn add_rows(&self, results: &mut Results) -> Result<()> {
        results.swept.insert(ID.to_owned());
        for (id, values) in &self.cases {
            for (column, value) in self
                .patterns
                .keys()
                .zip(values)
                .filter(|it| !is_absent(*it.1))
            {
                let name = scoped_name(id, column);
                let row = SweepRow {
                    id: id.clone(),
                    column: column.clone(),
                };
                sweep::declare(results, &name, row, sweep::direction(column, None));
                if results.scores.insert(name.clone(), *value).is_some() {
                    let what = format!("{}: two ids both give {name}", self.origin);
                    bail!(Notice::new(what).fix("Make the group `id` hold what names one row."));
                }
            }
        }
        Ok(())
    }

    pub fn finish(self, reading: &Reading, results: &mut Results) -> Result<()> {
        if let Some(place) = self.matched.iter().position(|it| !it) {
            let metric = &self.patterns.keys()[place];
            let what = format!("{}: the pattern for {metric} matches nothing", self.origin);
            bail!(Notice::new(what).fix(
                "Check that the eval prints it. A pattern is matched against one line at a time."
            ));
        }
        if self.is_a_sweep(reading) {
            return self.add_rows(results);
        }
        let mut cases = CasesBuilder::default();
        for (id, values) in &self.cases {
            cases.case(id);
            let values = self.patterns.keys().zip(values);
            (values.filter(|it| !is_absent(*it.1)))
                .for_each(|(name, value)| cases.metric(name, *value));
        }
        if !self.cases.is_empty() {
            results.cases = Some(cases.finish(self.origin)?);
        }
        Ok(())
    }
}

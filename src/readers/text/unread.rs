//! Scores in a form that is not read, such as `Acc@1 76.1`, and the pattern that would read them.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::mentions::{Mentions, Metric};
use super::names::Names;
use super::value;
use crate::metric::printed_words::may_be_a_limit;
use crate::metric::{Kind, is_a_score, of_name};
use crate::model::among;
use crate::notice::Notice;

const LONGEST_LINE: usize = 200;
const MOST_NAMES: usize = 100;
/// More values than this after the same words are running values, or those of cases.
const MOST_VALUES: usize = 20;

/// By the words from the name up to the number.
#[derive(Default)]
pub struct Unread(IndexMap<String, Score, RandomState>);

#[derive(Default)]
struct Score {
    name: String,
    /// Those that may be results, each with the size of its last digit.
    values: Vec<(f64, f64)>,
}

impl Unread {
    /// A number that `is_a_result` stands beside no step, and in no prompt or answer.
    pub fn note(&mut self, line: &str, is_a_result: bool, names: &mut Names) {
        if line.len() > LONGEST_LINE {
            return;
        }
        let (mut second_last, mut last) = ("", "");
        for word in line.split_ascii_whitespace() {
            let lead = (second_last, last);
            (second_last, last) = (last, word);
            if word.starts_with(char::is_alphabetic) || !word.contains(['.', '%']) {
                continue;
            }
            let (name, verb) = match lead {
                (name, verb) if among("is was of", verb) => (name, verb),
                (_, name) => (name, ""),
            };
            // A pair's value is read, or else passed over for a reason.
            if name.ends_with([':', '=', ',', '.']) {
                continue;
            }
            let name = name.trim_matches(|it: char| !it.is_alphanumeric());
            let is_plain = |it: char| it.is_ascii_alphanumeric() || "_-@/".contains(it);
            if name.len() <= 24
                && self.0.len() < MOST_NAMES
                && names.metric(name).is_some_and(|it| it.is_a_score)
                && name.chars().all(is_plain)
                && let Some((amount, _)) = value::find(word).and_then(|it| it.amount())
            {
                let lead = format!("{name} {verb}").trim_end().to_owned();
                let score = self.0.entry(lead).or_default();
                name.clone_into(&mut score.name);
                if is_a_result && score.values.len() <= MOST_VALUES {
                    let decimals = word.split('.').nth(1).unwrap_or_default();
                    let decimals = decimals.bytes().take_while(u8::is_ascii_digit).count();
                    score.values.push((amount, 0.1_f64.powi(decimals as i32)));
                }
            }
        }
    }

    /// A result that was not read under any name. It could fall while all the others pass.
    pub fn result(&self, origin: &str, mentions: &Mentions) -> Option<Notice> {
        let scores = mentions.metrics.iter().filter(|it| is_a_main_score(it.0));
        let read = Vec::from_iter(scores.flat_map(|(_, metric)| results_of(metric)));
        let is_read = |&(value, digit): &(f64, f64)| {
            let is_close = |it: f64| (it - value).abs() <= digit / 1.99;
            (read.iter()).any(|it| is_close(*it) || is_close(it * 100.0) || is_close(it / 100.0))
        };
        self.last(origin, |score| {
            is_a_main_score(&score.name)
                && !may_be_a_limit(&score.name)
                && score.values.len() <= MOST_VALUES
                && !score.values.iter().all(is_read)
        })
    }

    /// A score whose name no metric has.
    pub fn name(&self, origin: &str, mentions: &Mentions) -> Option<Notice> {
        self.last(origin, |score| {
            let name = score.name.to_lowercase();
            !(mentions.metrics.keys()).any(|own| own.to_lowercase().contains(&name))
        })
    }

    fn last(&self, origin: &str, is_unread: impl Fn(&Score) -> bool) -> Option<Notice> {
        let (lead, Score { name, .. }) = self.0.iter().rfind(|(_, it)| is_unread(it))?;
        let notice = Notice::new(format!("{origin}: {name} is printed, and is not read"))
            .fix("Print it as `name: value`, or name the scores that matter under `metrics`, or give the suite a pattern for each:");
        Some(notice.snippet(pattern(name, lead)))
    }

    pub fn no_score(&self, origin: &str) -> Notice {
        let last = self.0.last().map(|(lead, it)| (&*it.name, &**lead));
        let (name, lead) = last.unwrap_or(("accuracy", "accuracy"));
        Notice::new(format!("{origin}: no score is printed in it"))
            .cause("Pairs such as `accuracy: 0.9` and tables are read, where the name is a known metric's or is under `metrics`.")
            .fix("For any other form, adapt this line for the suite. The group holds the value:")
            .snippet(pattern(name, lead))
    }
}

/// A loss says too little of a model to stand in for one of these.
pub fn is_a_main_score(name: &str) -> bool {
    is_a_score(name) && of_name(name, None).kind != Kind::Loss
}

/// What a closing sentence may say again. Some point of a curve matches nearly any number.
fn results_of(metric: &Metric) -> impl Iterator<Item = f64> {
    let values = metric.mentions.iter().map(|it| it.value);
    let ends = [values.clone().next_back(), values.reduce(f64::max)];
    let scores = metric.mentions.iter().filter(|it| it.step.is_nan());
    (scores.map(|it| it.value).take(MOST_VALUES)).chain(ends.into_iter().flatten())
}

fn pattern(name: &str, lead: &str) -> String {
    let metric = name.to_lowercase();
    format!(r"patterns: {{{metric}: '{lead} +(\S+)'}}")
}

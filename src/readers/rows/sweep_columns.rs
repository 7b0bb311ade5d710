//! Which columns of a sweep name its rows. It goes by their names where it can, so that neither a
//! new value nor a run of only some rows renames any.

use foldhash::{HashMap, HashSet};

use super::field::Field;
use super::number::{Spelt, spelt};
use super::role::Content;
use super::units;
use super::wording::Wording;
use crate::config::Reading;
use crate::metric::columns::{
    STEPS, id_rank, is_a_prompt, is_an_index, is_free_text, last_key, names_cases, names_the_metric,
};
use crate::metric::sweep_words::{
    COUNTED, DOUBTFUL, NO_RESULT, OF_AN_EVAL, PASSING, PROVIDERS, QUANTILES, REPEATS, SETTINGS,
    SPARE_ROOM, SPREADS, direction_of_a_check,
};
use crate::metric::{
    direction_of_a_measure, is_a_numeric_error, is_a_score_among_settings, is_a_summary,
};
use crate::model::{ABSENT, Labels, among, folded_name, has_word};
use crate::readers::digest::{digest, is_a_digest, is_prose};
use crate::secrets::masked;

/// A longer setting with spaces in it is a passage.
const LONGEST_PHRASE: usize = 60;

pub struct Column {
    pub name: String,
    pub texts: Labels,
    is_numeric: bool,
    has_fractions: bool,
    /// Its name shows that its text is no prompt.
    is_public: bool,
    position: usize,
    pub part: Part,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// The row's own name.
    Name,
    Setting,
    /// A setting, if the others leave rows alike.
    Spare,
    Repeat,
    /// It numbers rows that their settings name.
    Counter,
    /// Whether the row's output was right, or how nearly.
    Check,
    /// In a long table, what the row's value is of.
    MetricName,
    /// A number of the row's, or the unit of one.
    Value,
    Ignored,
}

impl Column {
    /// None for a score, which no sweep has.
    pub fn of(field: &mut Field, reading: &Reading) -> Option<Self> {
        let texts = std::mem::take(&mut field.labels).finish();
        field.labels = texts.clone().into();
        if direction_of_a_measure(&field.role.name).is_some() {
            read_failures_as_nan(field, &texts);
        }
        let (name, seen) = (field.role.name.as_str(), &field.seen);
        let is_a_metric = field.role.content == Content::Metric;
        let is_numeric = is_a_metric && seen.typed + seen.spelt + seen.measures > seen.texts;
        let is_chosen = |id: &Vec<String>| id.iter().any(|it| folded_name(it) == name);
        let is_a_setting = has_word(SETTINGS, name) || (name.len() <= 2 && name != "id");
        let is_measured = is_numeric
            && (seen.measures > 0 || direction_of_a_measure(name).is_some())
            && !(field.position == 0 && has_word("size", name));
        let is_a_score = is_a_metric
            && !field.values.is_empty()
            && is_a_score_among_settings(name, field.values[0])
            && !is_a_numeric_error(name);
        let has_fractions =
            seen.fractions && !texts.names.iter().all(|it| whole_number(it).is_some());
        let counted = name.trim_end_matches("_id").trim_end_matches("_idx");
        let part = match () {
            () if reading.id.as_ref().is_some_and(is_chosen) && !names_the_metric(name) => {
                Part::Setting
            }
            () if texts.names.is_empty() && direction_of_a_measure(name).is_some() => Part::Value,
            () if texts.names.is_empty() || is_an_index(name) || among(STEPS, name) => {
                Part::Ignored
            }
            () if !is_numeric && names_the_metric(name) => Part::MetricName,
            () if is_measured || units::is_a_unit_key(name) || name == "y_value_50" => Part::Value,
            () if is_numeric && is_a_numeric_error(name) => Part::Value,
            () if is_numeric && has_word(SPARE_ROOM, name) => Part::Value,
            () if direction_of_a_check(name).is_some() && field.values.is_empty() => Part::Ignored,
            () if direction_of_a_check(name).is_some() => Part::Check,
            () if is_a_score && !among("score", name) => return None,
            () if id_rank(name).is_some() && reading.id.is_none() => Part::Name,
            () if among(REPEATS, counted) => Part::Repeat,
            () if has_word(PASSING, name) || has_word(SPREADS, name) || among(QUANTILES, name) => {
                Part::Ignored
            }
            () if is_a_prompt(name) && !is_numeric && reading.id.is_none() => Part::Name,
            () if is_numeric && (is_a_summary(name) || names_a_provider(name)) => Part::Value,
            () if is_a_setting && !has_word(DOUBTFUL, name) && !has_fractions => Part::Setting,
            () if is_free_text(name) => Part::Ignored,
            () => Part::Spare,
        };
        Some(Self {
            name: name.to_owned(),
            texts,
            is_numeric,
            has_fractions,
            is_public: match Wording::of(name) {
                Wording::Name | Wording::Group => true,
                Wording::Prompt => is_numeric,
                Wording::Unknown => is_a_setting || (part == Part::Setting && !is_a_prompt(name)),
            },
            position: field.position,
            part,
        })
    }

    pub fn text(&self, row: usize) -> Option<&str> {
        units::of_row(&self.texts, row)
    }

    /// A word stands for itself, and a number needs its column.
    pub fn label(&self, row: usize) -> Option<String> {
        let text = self.text(row)?;
        if let Some(number) = whole_number(text) {
            return Some(format!("{}={number}", self.name));
        }
        Some(match () {
            () if text.parse::<f64>().is_ok() || among("true false", text) => {
                format!("{}={text}", self.name)
            }
            () if (!self.is_public
                && ((is_prose(text) && !lists_settings(text))
                    || Wording::of(&self.name) == Wording::Prompt
                    || is_a_prompt(&self.name)))
                || (self.part != Part::Name
                    && text.len() > LONGEST_PHRASE
                    && text.contains(' ')) =>
            {
                digest(text)
            }
            // Before its spaces go, which show where a token ends.
            () => masked(text).into_owned(),
        })
    }

    /// Whether it only counts the rows, or stands for their inputs.
    fn names_mere_cases(&self, rows: usize) -> bool {
        let names = || self.texts.names.iter();
        let is_random = |id: &String| {
            let is_a_token =
                |word: &str| word.len() >= 12 && word.bytes().all(|it| it.is_ascii_hexdigit());
            id.split(['-', '_']).any(is_a_token)
        };
        let is_an_id = self.part == Part::Name
            || names_cases(&self.name)
            || among(COUNTED, last_key(&self.name));
        // Under `name`, 64, 128 and 192 are sizes.
        let numbers = || names().filter_map(|it| it.parse::<u64>().ok());
        let span = numbers()
            .max()
            .zip(numbers().min())
            .map_or(0, |(most, least)| most - least);
        let is_dense = span <= names().len() as u64 * 5 / 4;
        let is_of_cases = self.name.ends_with("_id")
            && (id_rank(&self.name).is_some() || !has_word(SETTINGS, &self.name));
        let counts = |id: &String| {
            let stem = id.trim_end_matches(|it: char| it.is_ascii_digit());
            let word = stem
                .trim_end_matches(['-', '_', ' ', '#', '/'])
                .to_lowercase();
            let is_counted = match word.is_empty() {
                true => self.name != "name" || is_dense,
                false => among(COUNTED, &word) || is_of_cases,
            };
            stem.len() < id.len() && is_counted
        };
        let is_digested = |row| self.label(row).is_some_and(|it| is_a_digest(&it));
        (is_an_id && names().all(counts))
            || (!self.is_numeric && names().all(is_random))
            || ((is_an_id || names().len() == rows) && (0..rows).all(is_digested))
    }
}

/// As `M=64 N=64` does.
fn lists_settings(text: &str) -> bool {
    text.split(' ')
        .all(|it| it.contains('=') && it.len() <= 32 && !is_prose(it))
}

/// A shape that could not run has `OOM` or `inf` for its time.
fn read_failures_as_nan(field: &mut Field, texts: &Labels) {
    let has_failed = |text: &str| among(NO_RESULT, &text.to_lowercase());
    let is_a_word = |text: &&String| matches!(spelt(text), Spelt::Text | Spelt::Grade(_));
    if !texts.names.iter().any(|it| has_failed(it))
        || !texts
            .names
            .iter()
            .filter(is_a_word)
            .all(|it| has_failed(it))
    {
        return;
    }
    let rows = texts.codes.len().max(field.values.len());
    field.values.resize(rows, ABSENT);
    for row in (0..rows).filter(|row| units::of_row(texts, *row).is_some_and(has_failed)) {
        field.values[row] = f64::NAN;
    }
    let seen = &mut field.seen;
    (
        seen.texts,
        seen.text,
        seen.grades,
        seen.grade,
        seen.verdicts,
    ) = (0, None, 0, None, false);
}

/// Its digits, without the marks between thousands.
fn whole_number(text: &str) -> Option<String> {
    let groups = Vec::from_iter(text.split([',', ' ', '\u{a0}', '\u{202f}']));
    let are_digits = |it: &&str| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_digit());
    let leads = groups.len() == 1 || (groups[0].len() <= 3 && !groups[0].starts_with('0'));
    let is_whole =
        leads && groups.iter().all(are_digits) && groups[1..].iter().all(|it| it.len() == 3);
    is_whole.then(|| groups.concat())
}

pub fn names_a_provider(column: &str) -> bool {
    has_word(PROVIDERS, column)
}

pub enum Rows {
    Named,
    /// All would be well, but that this row has the settings of an earlier one.
    Repeated(usize),
    NoSweep,
}

/// Settles which columns name the rows.
pub fn choose_settings(columns: &mut [Column], rows: usize, reading: &Reading) -> Rows {
    // By name, so that the order of a row's keys never changes its id.
    columns.sort_by(|a, b| a.name.cmp(&b.name));
    let names = columns.iter().filter(|it| it.part == Part::Name);
    let own = names.min_by_key(|it| id_rank(&it.name).unwrap_or(usize::MAX));
    let own = own.map(|it| it.name.clone());
    for column in columns.iter_mut() {
        let is_chosen = |id: &Vec<String>| id.iter().any(|it| folded_name(it) == column.name);
        column.part = match column.part {
            Part::Name if Some(&column.name) != own.as_ref() => Part::Ignored,
            Part::Setting if !reading.id.as_ref().is_none_or(is_chosen) => Part::Ignored,
            Part::Spare if reading.swept.contains(&column.name) => Part::Setting,
            part => part,
        };
    }
    let count = |groups: &[usize]| HashSet::from_iter(groups).len();
    let grouped_by = |columns: &[Column], parts: &[Part]| {
        let naming = columns.iter().filter(|it| parts.contains(&it.part));
        naming.fold(vec![0; rows], |groups, column| refined(&groups, column))
    };
    let has_settings = columns.iter().any(|it| it.part == Part::Setting);
    if has_settings && count(&grouped_by(columns, &[Part::Setting, Part::MetricName])) == rows {
        let may_count = |it: &Column| {
            it.part == Part::Name
                && among("id idx index", &it.name)
                && !reading.swept.contains(&it.name)
        };
        for column in columns
            .iter_mut()
            .filter(|it| may_count(it) && it.names_mere_cases(rows))
        {
            column.part = Part::Counter;
        }
    }
    let mut groups = grouped_by(
        columns,
        &[Part::Name, Part::Setting, Part::MetricName, Part::Repeat],
    );
    let values = columns
        .iter()
        .filter(|it| it.part == Part::Value && it.is_numeric);
    let first_value = values.map(|it| it.position).min().unwrap_or(0);
    let may_be_set =
        |it: &Column| it.part == Part::Spare && (!it.has_fractions || it.position < first_value);
    let mut spare = Vec::from_iter(columns.iter_mut().filter(|it| may_be_set(it)));
    // A measured number has a value for each row, so it comes last.
    spare.sort_by_key(|it| (it.is_numeric, it.texts.names.len()));
    for column in spare.into_iter().filter(|_| reading.id.is_none()) {
        // Rows with one name and nothing else in common are more likely a file that was appended to.
        let may_name = own.is_none() || column.texts.names.len() < rows;
        let finer = refined(&groups, column);
        if may_name && count(&finer) > count(&groups) {
            (groups, column.part) = (finer, Part::Setting);
        }
    }
    let mut naming = columns
        .iter()
        .filter(|it| matches!(it.part, Part::Name | Part::Setting));
    let is_whole =
        |it: &Column| it.part != Part::Name || (0..rows).all(|row| it.text(row).is_some());
    let is_known = |it: &Column| reading.swept.contains(&it.name);
    let mut chosen = reading.id.iter().flatten();
    let is_of_an_eval = |it: &Column| {
        let is_an_id = it.part == Part::Name && names_cases(&it.name);
        is_an_id || among(OF_AN_EVAL, &it.name) || is_free_text(&it.name)
    };
    let is_scored = columns
        .iter()
        .any(|it| it.part == Part::Check && it.name != "status")
        && columns.iter().any(is_of_an_eval);
    let is_a_sweep = !is_scored
        && chosen.all(|name| columns.iter().any(|it| it.name == folded_name(name)))
        && naming
            .clone()
            .any(|it| is_known(it) || it.part == Part::Name || it.texts.names.len() > 1)
        && naming.all(|it| is_whole(it) && (is_known(it) || !it.names_mere_cases(rows)));
    let mut seen = HashSet::default();
    match groups.iter().position(|group| !seen.insert(group)) {
        None if is_a_sweep => Rows::Named,
        Some(row) if is_a_sweep && own.is_none() && 3 * count(&groups) > 2 * rows => {
            Rows::Repeated(row)
        }
        _ => Rows::NoSweep,
    }
}

/// Each row's group, once the groups are split by this column too.
fn refined(groups: &[usize], column: &Column) -> Vec<usize> {
    let mut known = HashMap::default();
    let group = |(row, group)| {
        let next = known.len();
        *known.entry((group, column.text(row))).or_insert(next)
    };
    groups.iter().enumerate().map(group).collect()
}

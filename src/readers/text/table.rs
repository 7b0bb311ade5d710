//! Tables, ruled with bars or aligned with spaces. Each number is a score of its row.

use std::ops::Range;

use super::mentions::Mentions;
use super::names::{self, Name, Names};
use super::step::Step;
use super::{label, sweep, value};
use crate::metric::columns::{
    is_a_label_key, is_a_prompt, is_free_text, names_the_metric, names_the_value,
};
use crate::metric::printed_words::{is_swept, may_vary};
use crate::metric::{counts_shots, is_a_spread};
use crate::model::{among, folded_name, has_word};

/// A longer line is no row.
const WIDEST: usize = 2_000;
const NO_VALUE: &str = "- n/a none failed oom timeout";

struct Cell<'t> {
    text: &'t str,
    /// In characters, by which aligned columns are matched.
    span: Range<usize>,
}

#[derive(PartialEq)]
enum Holds {
    Metric,
    /// The numbers of the metric that the row names.
    Values,
    /// The name of each row's metric.
    Names,
    /// Labels, or the numbers of a model or a data set.
    Other,
    /// Spreads, prompts and the like.
    Nothing,
}

struct Column {
    title: String,
    span: Range<usize>,
    holds: Holds,
    metric: Option<Name>,
    /// Its label in the last row that had one.
    above: String,
}

#[derive(Default)]
pub struct Table {
    columns: Vec<Column>,
    /// The header cut at every space, for columns that are only one space apart.
    narrow: Vec<Column>,
    is_ruled: bool,
    /// The last line that was read was no header.
    pub has_rows: bool,
}

/// Whether a line is blank, or only rules a table or underlines a heading.
pub fn is_a_rule(line: &str) -> bool {
    (line.chars()).all(|it| " \t-=+|:_*~#".contains(it) || ('─'..='╿').contains(&it))
}

fn is_ruled(line: &str) -> bool {
    line.contains('|')
}

/// The cells between bars, or between runs of at least `gap` spaces.
fn cells(line: &str, gap: usize) -> Vec<Cell<'_>> {
    if is_ruled(line) {
        let line = line.trim();
        let inner = line
            .strip_prefix('|')
            .map_or(line, |it| it.strip_suffix('|').unwrap_or(it));
        return Vec::from_iter(inner.split('|').map(|text| Cell {
            text: text.trim(),
            span: 0..0,
        }));
    }
    let mut cells = Vec::<Cell>::new();
    let (mut spaces, mut start) = (gap, 0);
    for (place, (at, letter)) in line.char_indices().enumerate() {
        let end = at + letter.len_utf8();
        match (letter, cells.last_mut()) {
            (' ', _) => spaces += 1,
            ('\t', _) => spaces += gap,
            (_, Some(cell)) if spaces < gap => {
                (cell.text, cell.span.end, spaces) = (&line[start..end], place + 1, 0);
            }
            _ => {
                (start, spaces) = (at, 0);
                cells.push(Cell {
                    text: &line[at..end],
                    span: place..place + 1,
                });
            }
        }
    }
    cells
}

fn is_a_number(cell: &Cell) -> bool {
    value::whole(cell.text).is_some()
}

impl Column {
    fn new(cell: &Cell, header: &str, names: &mut Names) -> Self {
        let title = match names::split(cell.text).1 {
            // As Ultralytics shortens them.
            "R" if header.contains("mAP") => "recall",
            "P" | "Box(P" | "Mask(P" | "Pose(P" if header.contains("mAP") => "precision",
            title => title,
        };
        let folded = folded_name(title);
        let metric = names.metric(title);
        let holds = match &metric {
            _ if names_the_value(&folded) && folded != "0" => Holds::Values,
            _ if names_the_metric(&folded) => Holds::Names,
            Some(_) => Holds::Metric,
            None if is_a_spread(&folded) || has_word("version", &folded) => Holds::Nothing,
            None if folded == "label" => Holds::Other,
            None if is_free_text(&folded) || is_a_prompt(&folded) => Holds::Nothing,
            None => Holds::Other,
        };
        Self {
            title: title.to_owned(),
            span: cell.span.clone(),
            holds,
            metric,
            above: String::new(),
        }
    }
}

impl Table {
    /// Whether the line is a row of the ruled table above it.
    pub fn continues(&self, line: &str) -> bool {
        self.is_ruled
            && line.trim_start().starts_with('|')
            && cells(line, 2).len() == self.columns.len()
    }

    pub fn end(&mut self) {
        self.columns.clear();
        self.is_ruled = false;
    }

    /// Says whether the line was a header or a row.
    pub fn read(&mut self, line: &str, names: &mut Names, mentions: &mut Mentions) -> bool {
        let has_gaps = line.contains("  ") || line.contains(['\t', '|']);
        if line.len() > WIDEST || (!has_gaps && self.columns.is_empty()) {
            self.end();
            return false;
        }
        let wide = cells(line, 2);
        self.has_rows = true;
        if !self.columns.is_empty() && self.is_ruled == is_ruled(line) {
            if self.row(line, &wide, names, mentions) {
                return true;
            }
            // A row whose numbers are all missing.
            let is_blank =
                |cell: &Cell| cell.text.is_empty() || among(NO_VALUE, &cell.text.to_lowercase());
            if wide.len() == self.columns.len() && wide.last().is_some_and(is_blank) {
                return true;
            }
        }
        self.end();
        match &wide[..] {
            [] => false,
            // Titles that are one space apart, above an index that has none.
            [only] if only.span.start > 1 && !only.text.contains([',', ':']) => {
                let words = cells(line, 1);
                let metrics = words.iter().filter(|it| names.metric(it.text).is_some());
                metrics.count() > 1
                    && !words.iter().any(is_a_number)
                    && self.header(line, &words, names)
            }
            [_] => false,
            cells if cells.iter().any(is_a_number) => without_header(cells, names, mentions),
            [.., last] if last.text.eq_ignore_ascii_case("n/a") => false,
            _ => self.header(line, &wide, names),
        }
    }

    fn header(&mut self, line: &str, wide: &[Cell], names: &mut Names) -> bool {
        let mut is_telling = |cell: &Cell| {
            names.metric(names::split(cell.text).1).is_some()
                || (cell.text.len() < 24 && has_word("metric metrics value", cell.text))
        };
        if !wide.iter().any(&mut is_telling) {
            return false;
        }
        (self.is_ruled, self.has_rows) = (is_ruled(line), false);
        self.columns = wide
            .iter()
            .map(|cell| Column::new(cell, line, names))
            .collect();
        self.narrow = cells(line, 1)
            .iter()
            .map(|cell| Column::new(cell, line, names))
            .collect();
        true
    }

    fn row(
        &mut self,
        line: &str,
        wide: &[Cell],
        names: &mut Names,
        mentions: &mut Mentions,
    ) -> bool {
        let fits = |columns: &[Column], cells: &[Cell]| {
            let mut both = columns.iter().rev().zip(cells.iter().rev());
            (columns.len()..=columns.len() + 1).contains(&cells.len())
                && cells.iter().any(is_a_number)
                && (self.is_ruled
                    || both.all(|(column, cell)| {
                        column.holds != Holds::Metric
                            || !cell.text.starts_with(char::is_alphabetic)
                            || is_a_number(cell)
                            || cell.text.len() <= 4
                    }))
        };
        if fits(&self.columns, wide) {
            let index = &wide[..wide.len() - self.columns.len()];
            let texts = Vec::from_iter(wide[index.len()..].iter().map(|it| it.text));
            let index = index.first().map_or("", |it| it.text);
            return read_row(&mut self.columns, index, &texts, names, mentions);
        } else if self.is_ruled {
            return false;
        }
        let words = cells(line, 1);
        let numbers = words.iter().rev().take_while(|it| is_a_number(it)).count();
        let has_a_label = self.narrow[0].holds != Holds::Metric;
        let columns = match numbers {
            1.. if has_a_label && words.len() == self.narrow.len() => &mut self.narrow,
            _ if has_a_label && numbers + 1 == self.narrow.len() && words.len() > numbers => {
                &mut self.narrow
            }
            _ if numbers >= self.narrow.len() => &mut self.narrow,
            _ if numbers >= self.columns.len() => &mut self.columns,
            _ => return self.row_with_gaps(wide, names, mentions),
        };
        let mut texts = Vec::from_iter(words.iter().map(|it| it.text));
        // The words that are left over belong to the row's label, in its first column or before it.
        let is_a_cell = numbers < columns.len();
        let spare = words.len() - columns.len();
        let label = Vec::from_iter(texts.drain(..spare + usize::from(is_a_cell))).join(" ");
        if is_a_cell {
            texts.insert(0, &label);
        }
        let index = if is_a_cell { "" } else { &label };
        read_row(columns, index, &texts, names, mentions)
    }

    /// Each number must stand under one column.
    fn row_with_gaps(
        &mut self,
        cells: &[Cell],
        names: &mut Names,
        mentions: &mut Mentions,
    ) -> bool {
        let (mut index, mut texts) = ("", vec![""; self.columns.len()]);
        for (place, cell) in cells.iter().enumerate() {
            let is_above =
                |it: &Column| it.span.start < cell.span.end && cell.span.start < it.span.end;
            match self.columns.iter().position(is_above) {
                Some(column)
                    if texts[column].is_empty()
                        && (place > 0
                            || is_a_number(cell)
                            || self.columns[column].holds != Holds::Metric) =>
                {
                    texts[column] = cell.text
                }
                _ if place == 0 => index = cell.text,
                _ => return false,
            }
        }
        cells.len() > 1
            && cells.iter().any(is_a_number)
            && read_row(&mut self.columns, index, &texts, names, mentions)
    }
}

/// `index` is the label before the first column, if the row has one.
fn read_row(
    columns: &mut [Column],
    index: &str,
    cells: &[&str],
    names: &mut Names,
    mentions: &mut Mentions,
) -> bool {
    let has = |holds| columns.iter().any(|it| it.holds == holds);
    let is_a_count = |it: &Column| it.metric.as_ref().is_none_or(|it| counts_shots(&it.text));
    let (has_values, has_names) = (has(Holds::Values), has(Holds::Names));
    let is_long = has_values || columns.iter().all(is_a_count);
    let step = (columns.iter().zip(cells)).find_map(|(it, cell)| Step::named(&it.title, cell));
    let earlier_step = mentions.step;
    mentions.step = step.or(earlier_step);

    let (mut labels, mut own_metric) = (Vec::<String>::new(), None::<(usize, Name)>);
    let mut label = |text: &str, may_name_it: bool, labels: &mut Vec<String>| {
        match (names.metric(names::split(text).1)).filter(|_| is_long && may_name_it) {
            Some(name) => own_metric = Some((labels.len(), name)),
            None if label::words(text).is_none() => return,
            None => {}
        }
        labels.push(label::words(text).unwrap_or_default().to_owned());
    };
    label(index, !has_names, &mut labels);
    let is_timed = |it: &Column| it.metric.as_ref().is_some_and(|it| it.is_of_the_machine);
    let (is_timed, mut has_settings) = (columns.iter().any(is_timed), false);
    let mut is_left = true;
    for (place, (column, &cell)) in columns.iter_mut().zip(cells).enumerate() {
        is_left &= column.holds != Holds::Values && (column.holds != Holds::Metric || is_long);
        let is_a_number = value::whole(cell).is_some_and(|it| it.suffix.is_empty() || !is_left);
        let title = column.title.as_str();
        let is_set = is_timed && is_left && step.is_none() && column.metric.is_none();
        if is_set
            && (is_swept(title) || (place == 0 && !title.is_empty() && !may_vary(title)))
            && let Some(setting) = sweep::setting(title, cell)
        {
            has_settings = true;
            label(&setting, false, &mut labels);
            continue;
        }
        match column.holds {
            Holds::Other if Step::named(&column.title, cell).is_some() => {}
            Holds::Other if is_a_number && is_a_label_key(&folded_name(&column.title)) => {
                label(&format!("{}={cell}", column.title), false, &mut labels)
            }
            Holds::Other | Holds::Names if is_left && !is_a_number => {
                if !cell.is_empty() {
                    cell.clone_into(&mut column.above);
                }
                let may_name_it = !has_names || column.holds == Holds::Names;
                label(&column.above, may_name_it, &mut labels);
            }
            _ => {}
        }
    }
    if let Some((place, _)) = own_metric {
        labels.remove(place);
    }
    // pandas numbers the rows.
    if labels.len() > 1 && index.parse::<u32>().is_ok() {
        labels.remove(0);
    }
    // The first label names the row, or all do in a sweep. The others are used where that is not enough.
    let (mut row, mut more) = (String::new(), String::new());
    for (place, part) in labels.iter().enumerate() {
        label::push(
            if place == 0 || has_settings {
                &mut row
            } else {
                &mut more
            },
            part,
        );
    }
    // A classification report prints its accuracy under `f1-score`.
    let is_the_accuracy = row == "accuracy" && columns.iter().any(|it| it.title == "support");
    for (column, cell) in columns.iter().zip(cells) {
        let Some(value) = value::whole(cell) else {
            continue;
        };
        let mut label = more.clone();
        let name = match (&column.holds, &own_metric) {
            (Holds::Metric, _) if is_the_accuracy && column.title == "f1-score" => {
                let name = names.metric(&row);
                name.map(|name| mentions.add(&name, "", value, names));
                continue;
            }
            _ if is_the_accuracy => continue,
            (Holds::Values, Some((_, name))) => Some(name),
            (Holds::Metric | Holds::Values, _) => column.metric.as_ref(),
            (Holds::Other, Some((_, name)))
                if !has_values && !is_a_label_key(&folded_name(&column.title)) =>
            {
                label::push(&mut label, label::words(&column.title).unwrap_or_default());
                Some(name)
            }
            _ => None,
        };
        match name {
            Some(name) => _ = mentions.add(&name.of_row(&row), &label, value, names),
            None => mentions.others += 1,
        }
    }
    mentions.step = earlier_step;
    true
}

/// A metric's name and its numbers, as trec_eval prints them: `map  all  0.3`.
fn without_header(cells: &[Cell], names: &mut Names, mentions: &mut Mentions) -> bool {
    let Some(name) = names.metric(names::split(cells[0].text).1) else {
        return false;
    };
    let (labels, numbers) = match &cells[1..] {
        // A query's id is a number too.
        [label, value]
            if !is_a_number(label)
                || label.text.parse::<u64>().is_ok() && value.text.contains('.') =>
        {
            (label::words(label.text), std::slice::from_ref(value))
        }
        numbers => (None, numbers),
    };
    let mut label = String::new();
    label::push(&mut label, labels.unwrap_or_default());
    let are_numbers = numbers.iter().all(is_a_number);
    for value in numbers
        .iter()
        .filter(|_| are_numbers)
        .filter_map(|it| value::whole(it.text))
    {
        mentions.add(&name, &label, value, names);
    }
    are_numbers
}

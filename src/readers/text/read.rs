//! From a file, or a part of the eval's log, to results.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::lines::{self, Lines, is_a_meter, without_bar};
use super::mentions::Mentions;
use super::names::Names;
use super::pairs::{Pairs, with_plain_dicts};
use super::patterns::Matcher;
use super::table::{Table, is_a_rule};
use super::unmarked::{Unmarked, weight};
use super::{label, prefix, repeats, step};
use crate::cancel;
use crate::config::{Reading, STDOUT};
use crate::io::{limits, source};
use crate::metric::{PRINTED, of_name};
use crate::model::{LeftOut, Results};
use crate::notice::{Notice, counted};

pub fn read_file(path: &Path, head: &str, reading: &Reading) -> Result<Results> {
    let is_never_redrawn = head.contains('\r') && !head.contains('\n');
    let lines = Lines::new(source::open_text(path)?, is_never_redrawn);
    read(lines, path, &path.display().to_string(), reading)
}

/// What one run of the eval printed, as a part of its log.
pub struct Output {
    pub log: PathBuf,
    pub bytes: Range<u64>,
}

impl Output {
    pub(in crate::readers) fn read(&self, reading: &Reading) -> Result<Results> {
        let Self { log, bytes } = self;
        let unreadable = |error| source::unreadable(log, &error);
        let mut file = File::open(log).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() < bytes.end {
            let what = format!(
                "{}: the log lacks a part of what the eval printed",
                log.display()
            );
            bail!(
                Notice::new(what).fix(
                    "Give --out a folder that the eval leaves alone, on a disk that has room."
                )
            );
        }
        file.seek(SeekFrom::Start(bytes.start))
            .map_err(unreadable)?;
        let text = BufReader::with_capacity(1 << 18, file.take(bytes.end - bytes.start));
        read(Lines::new(text, false), log, STDOUT, reading)
    }
}

struct Reader<'a> {
    names: Names<'a>,
    mentions: Mentions,
    pairs: Pairs,
    table: Table,
    unmarked: Unmarked,
    /// The line without its step.
    stepless: String,
    /// A prompt or an answer was printed, and no score since.
    is_in_a_passage: bool,
}

fn read(
    mut lines: Lines<impl BufRead>,
    path: &Path,
    origin: &str,
    reading: &Reading,
) -> Result<Results> {
    let mut reader = Reader {
        names: Names::new(reading),
        mentions: Mentions::default(),
        pairs: Pairs::default(),
        table: Table::default(),
        unmarked: Unmarked::default(),
        stepless: String::new(),
        is_in_a_passage: false,
    };
    let mut matcher = Matcher::new(&reading.patterns, origin);
    for number in 1.. {
        let Some(line) = lines
            .next()
            .map_err(|error| source::unreadable(path, &error))?
        else {
            break;
        };
        if reading.patterns.is_empty() || matcher.may_match(line) {
            let (text, rank) = prefix::strip(without_bar(line));
            reader.mentions.rank = rank;
            if reading.patterns.is_empty() {
                reader.line(&with_plain_dicts(text));
            } else {
                matcher.read(
                    number,
                    [text, line],
                    &mut reader.names,
                    &mut reader.mentions,
                )?;
            }
        }
        if reader.mentions.metrics.len() > limits::PRINTED_METRICS {
            bail!(repeats::too_many(origin));
        } else if cancel::requested() {
            bail!(Notice::new("the job was cancelled during the read"));
        }
    }
    let mut results = reader.finish(origin, reading)?;
    matcher.finish(reading, &mut results)?;
    if lines.skipped > 0 {
        let (count, size) = (counted(lines.skipped, "line"), lines::LONGEST >> 20);
        results.left_out.push(LeftOut {
            name: count,
            reason: format!("longer than {size} MiB"),
        });
    }
    Ok(results)
}

impl Reader<'_> {
    fn line(&mut self, line: &str) {
        let Self {
            names,
            mentions,
            table,
            ..
        } = self;
        if is_a_rule(line) || (table.continues(line) && table.read(line, names, mentions)) {
            return;
        } else if is_a_meter(line) {
            return self.unmarked.pass_over(line, r"\( *", names);
        }
        let step = step::take(line, &mut self.stepless);
        mentions.step = step.or(mentions.step);
        let text = if step.is_some() { &self.stepless } else { line };
        let found = self.pairs.read(text, names, mentions);
        if found.metrics {
            table.end();
        }
        let is_of_a_table = !found.metrics && table.read(line, names, mentions);
        if is_of_a_table && table.has_rows {
            return;
        }
        // `Test:  Acc@1 76.1` looks like a header too.
        let is_a_passage = self.is_in_a_passage || label::starts_a_passage(line);
        let is_unmarked = self.unmarked.read(text, is_a_passage, names, mentions);
        if is_of_a_table {
            return;
        }
        self.is_in_a_passage = is_a_passage && !found.metrics && !is_unmarked;
        if found.numbers || step.is_some() || is_unmarked {
            return;
        }
        let own = label::heading(line).filter(|it| !self.is_in_a_passage || label::is_usual(it));
        let heading = own.or(Some(self.pairs.label.as_str()).filter(|_| self.pairs.has_a_key));
        if let Some(heading) = heading {
            mentions.heading.clear();
            label::push(&mut mentions.heading, heading);
        }
        if let Some(heading) = own {
            self.pairs.subject.clear();
            self.pairs.subject.push_str(heading);
        }
    }

    fn finish(self, origin: &str, reading: &Reading) -> Result<Results> {
        let mentions = self.mentions;
        if let Some(name) = mentions.ambiguous() {
            let what =
                format!("{origin}: {name} is ambiguous: its mark may be of decimals or thousands");
            bail!(
                Notice::new(what).fix("Print numbers with a decimal point and no thousands mark.")
            );
        }
        let marked = mentions.metrics.iter().filter(|(_, it)| it.is_marked);
        let judged =
            marked.filter(|(name, it)| it.unit.is_some() || of_name(name, None).better.is_some());
        let weightiest = judged.map(|(name, _)| weight(name)).max();
        let is_configured = !reading.patterns.is_empty()
            || mentions.metrics.keys().any(|it| reading.names_metric(it));
        match (weightiest, self.unmarked.weightiest()) {
            _ if is_configured => {}
            (None, _) | (Some(0), Some(_)) => bail!(self.unmarked.no_score(origin)),
            // A loss must not stand in for a score.
            (Some(own), Some(other)) if own < weight(other) => {
                bail!(self.unmarked.not_read(origin, other))
            }
            _ => {}
        }
        let mut results = Results {
            origin: origin.to_owned(),
            format: PRINTED,
            warnings: Vec::from_iter(self.unmarked.warning(origin, &mentions)),
            ..Results::default()
        };
        repeats::add(&mentions, origin, &mut results)?;
        results
            .left_out
            .extend((mentions.others > 0).then(|| LeftOut {
                name: counted(mentions.others, "other number"),
                reason: "no known metric's name; to read one, name it under `metrics`".to_owned(),
            }));
        Ok(results)
    }
}

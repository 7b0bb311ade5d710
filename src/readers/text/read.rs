//! From a file, or a part of the eval's log, to results.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::lines::{self, Lines, without_bar};
use super::mentions::Mentions;
use super::names::Names;
use super::pairs::{Pairs, with_plain_dicts};
use super::patterns::Matcher;
use super::table::{Table, is_a_rule};
use super::unread::{Unread, is_a_main_score};
use super::{label, prefix, repeats, step};
use crate::cancel;
use crate::config::{Reading, STDOUT};
use crate::io::{limits, source};
use crate::metric::{PRINTED, is_a_score, of_name};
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
    unread: Unread,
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
        unread: Unread::default(),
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
        }
        let step = step::take(line, &mut self.stepless);
        mentions.step = step.or(mentions.step);
        let text = if step.is_some() { &self.stepless } else { line };
        let found = self.pairs.read(text, names, mentions);
        if found.metrics {
            self.is_in_a_passage = false;
            table.end();
        } else if table.read(line, names, mentions) {
            return;
        }
        let is_a_passage = self.is_in_a_passage || label::starts_a_passage(line);
        self.is_in_a_passage = is_a_passage && !found.metrics;
        (self.unread).note(line, step.is_none() && !is_a_passage, names);
        if found.numbers || step.is_some() {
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
        let is_judged = |name: &str| of_name(name, None).better.is_some();
        let names = || mentions.metrics.keys();
        let is_configured = names().any(|it| reading.names_metric(it));
        let unread_result = self.unread.result(origin, &mentions);
        let unread = (unread_result.clone()).or_else(|| self.unread.name(origin, &mentions));
        // A loss or a timing must not stand in for a score that could not be read.
        let has_a_score = match unread {
            Some(_) => unread_result.is_none() && names().any(|it| is_a_main_score(it)),
            None => (mentions.metrics.iter())
                .any(|(name, it)| is_a_score(name) || it.unit.is_some() || is_judged(name)),
        };
        if !has_a_score && !is_configured && reading.patterns.is_empty() {
            let beside_others = unread.filter(|_| names().any(|it| is_a_score(it)));
            bail!(beside_others.unwrap_or_else(|| self.unread.no_score(origin)));
        }
        let mut results = Results {
            origin: origin.to_owned(),
            format: PRINTED,
            warnings: unread.into_iter().collect(),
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

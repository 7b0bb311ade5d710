//! JUnit XML, as pytest, nextest, GoogleTest, CTest and their like write it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail};
use indexmap::IndexMap;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::value::some_of;
use super::{Harness, Input, Role};
use crate::io::{limits, source};
use crate::metric::columns::is_bookkeeping;
use crate::metric::{is_a_score_among_settings, repeat_name, scoped_name};
use crate::model::{
    ABSENT, Better, CasesBuilder, Declared, Format, Quote, Results, excerpt, plain_name,
};
use crate::notice::Notice;
use crate::readers::text;

pub const HARNESS: Harness = Harness {
    name: "JUnit",
    recognises: |opening| matches!(opening.root.as_deref(), Some("testsuites" | "testsuite")),
    role: |_| Role::Unrelated,
    read,
};

const METRIC: &str = "passed";

/// CTest fails these tests, but writes them as skipped.
const COULD_NOT_RUN: [&str; 3] = [
    "Unable to find executable",
    "Required Files Missing",
    "Fixture dependency failed",
];

/// A test that is entered twice, as pytest does for a failed teardown, takes the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TestOutcome {
    Skipped,
    Passed,
    Failed,
}

#[derive(Default)]
struct Tests {
    outcomes: BTreeMap<String, TestOutcome>,
    /// Passed, but only when run again.
    flaky: BTreeSet<String>,
    /// The tests whose failure is to be quoted.
    quotes: BTreeMap<String, Quote>,
    /// The numbers that tests recorded, and their units, by test and name.
    properties: IndexMap<String, Vec<(f64, Option<String>)>>,
}

impl Tests {
    /// A suite's own properties are mostly its environment, so of those only scores are kept.
    fn record(&mut self, test: Option<&str>, name: &str, text: &str) {
        // A dict of numbers, as Python prints it, is YAML.
        if text.starts_with('{') {
            let dict = serde_yaml::from_str::<IndexMap<String, serde_yaml::Value>>(text);
            // A longer key may be a case's text.
            let is_kept = |key: &str, value: &serde_yaml::Value| {
                let value = value.as_f64().unwrap_or_default();
                key.len() <= 32 && !key.contains(' ') && is_a_score_among_settings(key, value)
            };
            let entries = dict.into_iter().flatten();
            for (key, value) in entries.filter(|(key, value)| is_kept(key, value)) {
                let text = value.as_f64().map(|it| it.to_string());
                let text = text.as_deref().or(value.as_str()).unwrap_or_default();
                self.record(test, &format!("{name}.{key}"), text);
            }
        }
        let (name, Some((value, unit))) = (plain_name(name), text::number(text)) else {
            return;
        };
        let is_a_score = is_a_score_among_settings(&name, value) && name != METRIC;
        let name = match test {
            Some(test) if is_a_score || !is_bookkeeping(&name.to_lowercase()) => {
                scoped_name(test, &name)
            }
            None if is_a_score => name,
            _ => return,
        };
        self.properties.entry(name).or_default().push((value, unit));
    }
}

fn read(input: &Input) -> Result<Results> {
    let sought = input
        .reading
        .sought
        .iter()
        .map(|id| (id.clone(), Quote::default()));
    let mut tests = Tests {
        quotes: sought.collect(),
        ..Tests::default()
    };
    for path in &input.files {
        read_file(path, &mut tests)?;
    }
    if tests.outcomes.is_empty() {
        bail!(
            Notice::new(format!("{}: no test was run", input.name))
                .fix("Check the paths and filters that select the tests.")
        );
    }
    let mut cases = CasesBuilder::default();
    for (id, outcome) in &tests.outcomes {
        cases.case(id);
        let passed = match outcome {
            TestOutcome::Skipped => ABSENT,
            TestOutcome::Passed => 1.0,
            TestOutcome::Failed => 0.0,
        };
        cases.metric(METRIC, passed);
    }
    let flaky = (!tests.flaky.is_empty()).then(|| {
        let flaky = some_of(&tests.flaky);
        Notice::new(format!("{}: {flaky} passed only on a retry", input.name))
    });
    let mut results = Results {
        cases: Some(cases.finish(input.name)?),
        format: Format::Tests,
        declared: [(
            "passed".to_owned(),
            Declared {
                better: Some(Better::Higher),
                ..Declared::default()
            },
        )]
        .into(),
        warnings: flaky.into_iter().collect(),
        quotes: tests.quotes,
        ..Results::default()
    };
    for (name, values) in tests.properties {
        for (place, (value, unit)) in values.into_iter().enumerate() {
            let name = repeat_name(place + 1, &name);
            if unit.is_some() {
                results.declare(&name).unit = unit;
            }
            results.scores.insert(name, value);
        }
    }
    if results.scores.len() > limits::SCORES {
        let what = format!(
            "{}: more than the limit of {} properties",
            input.name,
            limits::SCORES
        );
        bail!(Notice::new(what).fix("Split the suite."));
    }
    Ok(results)
}

fn read_file(path: &Path, tests: &mut Tests) -> Result<()> {
    let mut reader = quick_xml::Reader::from_reader(source::open_text(path)?);
    reader.config_mut().expand_empty_elements = true;
    // Some runners copy a test's output into the file without escaping it.
    reader.config_mut().allow_dangling_amp = true;
    let mut document = Document::default();
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        let step = match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(tag)) => document.open(&tag, tests),
            Ok(Event::End(tag)) => document.close(tag.local_name().into_inner(), tests),
            Ok(Event::Eof) if document.has_root && document.depth == 0 => break,
            Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) => {
                Err("the file ends before the report does")
            }
            Ok(_) => Ok(()),
            Err(quick_xml::Error::Io(error)) => bail!(source::unreadable(path, &error)),
            Err(quick_xml::Error::Encoding(_)) => bail!(source::not_utf8(path.display())),
            Err(_) => Err(MALFORMED),
        };
        if let Err(what) = step {
            let line = line_at(path, reader.buffer_position())?;
            bail!(
                Notice::new(format!("{}:{line}: {what}", path.display()))
                    .fix("The test runner probably stopped early. See its log, and run it again.")
            );
        }
    }
    if document.claims_failure && !document.shows_failure {
        bail!(
            Notice::new(format!(
                "{}: the report records a failure that belongs to no test",
                path.display()
            ))
            .fix("A suite probably failed to load or to set up. See the test runner's log.")
        );
    }
    Ok(())
}

const MALFORMED: &str = "the XML is malformed";

/// The state of one file's reading.
#[derive(Default)]
struct Document {
    has_root: bool,
    depth: usize,
    suite: String,
    test: Option<(String, TestOutcome)>,
    claims_failure: bool,
    shows_failure: bool,
}

impl Document {
    fn open(&mut self, tag: &BytesStart, tests: &mut Tests) -> Result<(), &'static str> {
        self.has_root = true;
        self.depth += 1;
        match (tag.local_name().into_inner(), &mut self.test) {
            ("testsuites" | "testsuite", None) => {
                self.suite = attribute(tag, "name")?.unwrap_or_default();
                for count in ["failures", "errors"] {
                    let count = attribute(tag, count)?.and_then(|text| text.parse::<u64>().ok());
                    self.claims_failure |= count > Some(0);
                }
            }
            ("testcase", None) => self.test = Some((self.id(tag)?, declared_outcome(tag)?)),
            ("testcase", Some(_)) => return Err("a test is inside another"),
            ("failure" | "error", None) => self.claims_failure = true,
            ("failure" | "error", Some((id, outcome))) => {
                *outcome = TestOutcome::Failed;
                if let Some(quote) = tests.quotes.get_mut(id).filter(|it| it.message.is_none()) {
                    quote.message = attribute(tag, "message")?.as_deref().map(excerpt);
                }
            }
            ("skipped", Some((_, outcome))) if *outcome != TestOutcome::Failed => {
                let reason = attribute(tag, "message")?.unwrap_or_default();
                *outcome = match COULD_NOT_RUN.contains(&reason.as_str()) {
                    true => TestOutcome::Failed,
                    false => TestOutcome::Skipped,
                };
            }
            ("property", test) => {
                let test = test.as_ref().map(|(id, _)| id.as_str());
                if let Some((name, value)) = attribute(tag, "name")?.zip(attribute(tag, "value")?) {
                    tests.record(test, &name, &value);
                }
            }
            ("flakyFailure" | "flakyError", Some((id, _))) => {
                self.shows_failure = true;
                tests.flaky.insert(id.clone());
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, element: &str, tests: &mut Tests) -> Result<(), &'static str> {
        self.depth = self.depth.checked_sub(1).ok_or(MALFORMED)?;
        if let Some((id, outcome)) = self.test.take_if(|_| element == "testcase") {
            self.shows_failure |= outcome == TestOutcome::Failed;
            let known = tests.outcomes.entry(id).or_insert(outcome);
            *known = outcome.max(*known);
        }
        Ok(())
    }

    fn id(&self, tag: &BytesStart) -> Result<String, &'static str> {
        // pytest leaves an entry with no name for the test during which it was interrupted.
        let name = attribute(tag, "name")?.ok_or("the run was interrupted during a test")?;
        let class = attribute(tag, "classname")?.unwrap_or_else(|| self.suite.clone());
        Ok(match (class.as_str(), name.as_str()) {
            // GoogleTest enters a failed set-up with both empty.
            ("", "") => self.suite.clone(),
            _ if class.is_empty() || class == name => name,
            _ => format!("{class}::{name}"),
        })
    }
}

fn declared_outcome(tag: &BytesStart) -> Result<TestOutcome, &'static str> {
    Ok(match attribute(tag, "status")?.as_deref() {
        Some("fail" | "failed") => TestOutcome::Failed,
        Some("notrun" | "disabled" | "skipped") => TestOutcome::Skipped,
        _ => TestOutcome::Passed,
    })
}

fn attribute(tag: &BytesStart, name: &str) -> Result<Option<String>, &'static str> {
    let Some(found) = tag.try_get_attribute(name).map_err(|_| MALFORMED)? else {
        return Ok(None);
    };
    let value = found.normalized_value(XmlVersion::Implicit1_0);
    Ok(Some(value.unwrap_or(found.value).into_owned()))
}

fn line_at(path: &Path, offset: u64) -> Result<usize> {
    let mut line = 1;
    for byte in source::open_text(path)?.take(offset).bytes() {
        line += usize::from(byte? == b'\n');
    }
    Ok(line)
}

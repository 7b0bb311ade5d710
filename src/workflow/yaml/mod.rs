//! YAML as a tree of text that remembers its lines.

mod node;

use std::io::Read;
use std::path::Path;
use std::thread;

use anyhow::{Result, bail};
use saphyr::{LoadableYamlNode, MarkedYaml, ScanError, YamlData};

pub use node::{Node, Value};

use crate::io::source::{open_text, unreadable};
use crate::notice::Notice;
use crate::pattern::pattern;

const MAX_BYTES: u64 = 1 << 20;
const MAX_INDENT: usize = 256;
const MAX_DEPTH: usize = 64;
const STACK_BYTES: usize = 128 << 20;

/// A file's text, whatever its encoding, with `\n` ending every line.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = open_text(path).and_then(|text| {
        let read = text.take(MAX_BYTES + 1).read_to_end(&mut bytes);
        Ok(read.map_err(|error| unreadable(path, &error))?)
    });
    // The opener's own advice is about an eval's results.
    let advice = "Name a workflow file that can be read.";
    if read.map_err(|error| Notice::from(error).fix(advice))? as u64 > MAX_BYTES {
        bail!(
            Notice::new(format!(
                "{}: over 1 MiB, too large for a workflow",
                path.display()
            ))
            .fix(advice)
        );
    }
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    Ok(text.trim_start_matches('\u{feff}').replace('\r', "\n"))
}

/// The one document in `text`. `name` is its file, for errors.
pub fn parse(name: &str, text: &str) -> Result<Node> {
    // The parser copies an alias recursively, before its depth can be refused.
    let roomy = thread::Builder::new().stack_size(STACK_BYTES);
    thread::scope(|scope| {
        let parsed = roomy.spawn_scoped(scope, || parse_here(name, text))?.join();
        parsed.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn parse_here(name: &str, text: &str) -> Result<Node> {
    let invalid = |line: usize, what: &str| {
        let fix = match what.contains("unknown anchor") {
            true => "Put back the `&name` that this `*name` refers to, or write the value here.",
            false => "Check the indentation, quotes and keys on that line and the one before it.",
        };
        Notice::new(format!("{name}:{line}: not valid YAML: {what}")).fix(fix)
    };
    // The parser would take this character for the end of the file.
    if let Some(index) = text.lines().position(|line| line.contains('\0')) {
        bail!(invalid(index + 1, "a NUL character"));
    }
    // It recurses for each level, and limits only those in brackets.
    let too_deep = |line: &str| {
        let nesting = pattern!(r"^(?: |[-?:]\s)*").find(line.trim_end());
        nesting.is_some_and(|nesting| nesting.len() > MAX_INDENT)
    };
    if let Some(index) = text.lines().position(too_deep) {
        bail!(invalid(index + 1, "nested too deeply"));
    }
    let documents = load(text).map_err(|error| invalid(error.marker().line(), error.info()))?;
    if let Some(line) = line_nested_too_deeply(&documents) {
        bail!(invalid(line, "nested too deeply"));
    }
    let mut documents = (documents.iter())
        .map(|document| Node::convert(document, document.span.start.line()))
        .filter(|document| !document.is_blank());
    let first = documents.next().unwrap_or_default();
    if let Some(second) = documents.next() {
        bail!(
            Notice::new(format!("{name}:{}: a second YAML document", second.line))
                .fix("GitHub reads one workflow from a file; move this one to its own.")
        );
    }
    Ok(first)
}

/// Aliases can nest a value far deeper than any line shows.
fn line_nested_too_deeply(documents: &[MarkedYaml<'_>]) -> Option<usize> {
    let mut level: Vec<_> = documents.iter().collect();
    for _ in 0..MAX_DEPTH {
        let children = level.iter().flat_map(|node| match &node.data {
            YamlData::Sequence(items) => items.iter().collect(),
            YamlData::Mapping(entries) => entries
                .iter()
                .flat_map(|(key, value)| [key, value])
                .collect(),
            YamlData::Tagged(_, inner) => vec![&**inner],
            _ => Vec::new(),
        });
        level = children.collect();
    }
    level.first().map(|node| node.span.start.line())
}

/// GitHub, unlike the YAML standard, lets a quoted string or a `[list]` go on at any indentation.
/// Such a line is indented and the text read again, which changes no value and no line number.
fn load(text: &str) -> Result<Vec<MarkedYaml<'static>>, ScanError> {
    const MAX_REPAIRS: usize = 100;
    let first = MarkedYaml::load_from_str(text);
    let mut latest = first.clone();
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    let margin = " ".repeat(32);
    for _ in 0..MAX_REPAIRS {
        let shallow = latest.as_ref().err();
        let Some(error) = shallow.filter(|error| error.info().starts_with("invalid indentation"))
        else {
            break;
        };
        // For a quoted string, the error is at the line on which it opens.
        let before = error
            .marker()
            .line()
            .saturating_sub(usize::from(!error.info().contains("quoted")));
        let Some(line) = lines
            .iter_mut()
            .skip(before)
            .find(|line| !line.starts_with(&margin))
        else {
            break;
        };
        line.insert_str(0, &margin);
        latest = MarkedYaml::load_from_str(&lines.join("\n"));
    }
    // An unclosed quote is best reported where it was first noticed.
    latest.or(first)
}

//! Which tool wrote a file.

use std::path::Path;

use super::description::{Mark, Tool, any_matches};
use super::{evals, speed};
use crate::readers::harness::{Opening, file_name};
use crate::readers::rows;

/// A file with one of these keys speaks to gpu-ci, whatever else it holds.
const OUR_KEYS: [&str; 5] = ["cases", "tolerance", "n", "suite", "kind"];

pub fn is_json(head: &str) -> bool {
    head.trim_start().starts_with(['{', '['])
}

pub fn recognise(path: &Path, head: &str) -> Option<&'static Tool> {
    let opening = match is_json(head) {
        true => Opening::parse(head),
        false => Opening::of_header(&rows::records(head)?.0),
    };
    if OUR_KEYS.iter().any(|key| opening.has(&[key])) {
        return None;
    }
    // A list may hold several of a tool's documents, unless its items are cases with an id.
    let are_runs = !opening.has(&["[]", "id"]);
    let has = |mark: &Mark| match mark {
        Mark::Key(path) => {
            let in_a_list = Vec::from_iter(["[]"].into_iter().chain(path.split('.')));
            opening.has(&in_a_list[1..]) || (are_runs && opening.has(&in_a_list))
        }
        Mark::Text(text) => head.to_lowercase().contains(text),
        Mark::FileName(pattern) => any_matches(pattern, &file_name(path).to_lowercase()),
    };
    let mut tools = speed::TOOLS.iter().chain(&evals::TOOLS);
    tools.find(|tool| tool.marks.iter().any(|marks| marks.iter().all(has)))
}

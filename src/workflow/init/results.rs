//! Where a command leaves its results.

use std::path::Path;

use super::repository::{is_tracked, text_of};
use super::script;
use crate::pattern::pattern;

/// The path that the command is told to write to.
pub fn option_value(run: &str) -> Option<String> {
    let folder = pattern!(r#"\s--(?:log-dir|output_path)[= ]["']?([\w.][\w./-]*)["']?(?:\s|$)"#);
    let file = pattern!(
        r#"\s(?:--(?:results|out|benchmark-json)[\w-]*[= ]|-o |> ?)["']?([\w.][\w./-]*\.(?:jsonl?|csv|parquet|xml))\b"#
    );
    let printed = pattern!(r#"\s(?:> ?|tee )["']?([\w.][\w./-]*\.(?:txt|log))\b"#);
    let found = [file, folder, printed]
        .into_iter()
        .find_map(|it| it.captures(run))?;
    Some(found[1].to_owned())
}

/// From the source of the command's script: the file that it writes, or `stdout` if it only prints.
pub fn guess(run: &str) -> Option<String> {
    let script = script_of(run)?;
    let code = script::statements(&text_of(&script));
    let resolved = script::with_paths(&script, &code);
    let uses = Vec::from_iter(resolved.iter().flat_map(|it| files_in(it)));
    let mut files = Vec::from_iter(uses.iter().map(|(path, _)| path));
    files.sort_by_cached_key(|path| rank(path));
    // Each may cost a call of git.
    let written = files
        .into_iter()
        .take(100)
        .find(|path| is_written(path, &uses));

    let prints = pattern!(r"\b(p?print\(|echo |printf |stdout\b)");
    let saves =
        pattern!(r#"\bdump\(|\.to_(csv|json|parquet)\(|\.write_\w+\(|open\(.*"[wa]"|> *"?\$"#);
    let only_prints = code.iter().any(|it| prints.is_match(it))
        && !(code.iter()).any(|it| saves.is_match(it) && !it.contains("stdout"));
    written
        .cloned()
        .or(only_prints.then(|| "stdout".to_owned()))
}

fn script_of(run: &str) -> Option<String> {
    let module = pattern!(r"\s-m\s+([\w.]+)").captures(run);
    let module = module.map(|found| found[1].replace('.', "/") + ".py");
    let is_script =
        |word: &String| pattern!(r"\.(py|sh)$").is_match(word) && Path::new(word).is_file();
    shlex::split(run)?.into_iter().chain(module).find(is_script)
}

fn is_named_as_results(path: &str) -> bool {
    pattern!(r"(result|scores|metrics|summary)[^/]*$").is_match(path)
}

/// A file of cases comes before a summary, since only cases tell a drop from noise.
fn rank(path: &str) -> (bool, bool, bool) {
    let is_json = path.ends_with(".json");
    let of_cases = pattern!(r"(case|sample|example|rows)[^/]*$").is_match(path)
        || !is_json && !pattern!(r"(metric|summar|stats|report|log)[^/]*$").is_match(path);
    (!of_cases, is_json, !is_named_as_results(path))
}

/// What a statement does with a file.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Writes,
    Reads,
    /// Gives it to something with a name such as `save` or `--output`.
    SeemsToWrite,
    Names,
}

fn is_written(path: &str, uses: &[(String, Use)]) -> bool {
    let has = |wanted| uses.iter().any(|it| it.0 == path && it.1 == wanted);
    let signs = [has(Use::SeemsToWrite), is_named_as_results(path)];
    // What is committed may be the eval's data, so it takes more to believe it.
    match (has(Use::Writes), has(Use::Reads)) {
        _ if pattern!(r"baseline|config|^\*+\.").is_match(path) => false,
        (true, reads) => !reads || is_named_as_results(path) || !is_tracked(path),
        (false, true) => false,
        (false, false) => signs == [true; 2] || signs.contains(&true) && !is_tracked(path),
    }
}

/// The data files in a statement, each judged by the call that it is given to.
fn files_in(statement: &str) -> Vec<(String, Use)> {
    // A folder that cannot be known is most often the repository's root.
    let file = pattern!(r#"^"(?:[.*]/+)*([\w*./-]+\.(?:jsonl?|csv|parquet))"$"#);
    let (mut files, mut calls, mut last_file) = (Vec::new(), Vec::new(), 0);
    for token in pattern!(r#""[^"]*"|\w*\(|\)"#).find_iter(statement) {
        if token.as_str().ends_with('(') {
            calls.push(token);
        } else if token.as_str() == ")" {
            calls.pop();
        } else if let Some(path) = file.captures(token.as_str()) {
            let (call, start) = calls.last().map_or(("", 0), |it| (it.as_str(), it.start()));
            let (before, after) = statement.split_at(token.end());
            let found = use_of(call, &before[start.max(last_file)..], after);
            files.push((path[1].replace("//", "/"), found));
            last_file = token.end();
        }
    }
    files
}

/// `before` is the text that leads up to a file, and ends with it.
fn use_of(call: &str, before: &str, after: &str) -> Use {
    let has_mode = pattern!(r#"^(,|\.open\()([^()]*mode=)?"[wax][bt+]?""#).is_match(after);
    if has_mode
        || after.starts_with(".write_")
        || pattern!(r"^(to|write)_(csv|json|ndjson|parquet)\(").is_match(call)
        || pattern!(r#"(>|\btee (-a )?)"[^"]*"$"#).is_match(before)
    {
        Use::Writes
    } else if pattern!(r"^open|read|load|glob|^from_").is_match(call)
        || pattern!(r"^\.(open|read)").is_match(after)
        || pattern!(r#"<"[^"]*"$"#).is_match(before)
    {
        Use::Reads
    } else if pattern!(r"(?i)write|dump|save|(\b|_)out(put)?s?(file|\b|_)").is_match(before) {
        Use::SeemsToWrite
    } else {
        Use::Names
    }
}

//! From the user's paths to the reader of each file.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail};

use super::conceal::conceal;
use super::curves::{Tracked, megatron, trainer};
use super::folder::Kind;
use super::left_out::Omissions;
use super::text::Output;
use super::{
    Age, Located, class_slices, failed_judges, folder, harness, merge, rows, slices, stated,
    stored, sweep_files, tensors, text, tools,
};
use crate::config::Reading;
use crate::io::source;
use crate::metric::is_a_score_among_settings;
use crate::model::{self, Format, Results};
use crate::notice::Notice;

/// Reads the parts of one run.
pub fn read(parts: &[Located], reading: &Reading) -> Result<Results> {
    read_with_output(parts, None, reading)
}

/// Reads the parts of one run, of which one may be what its eval printed.
pub fn read_with_output(
    parts: &[Located],
    output: Option<&Output>,
    reading: &Reading,
) -> Result<Results> {
    check_files(parts)?;
    let mut read = Vec::from_iter(output.map(|it| it.read(reading)).transpose()?);
    read.iter_mut().try_for_each(conceal)?;
    for part in parts {
        let mut results = read_part(part, reading)?;
        results.origin.clone_from(&part.name);
        conceal(&mut results)?;
        if part.age == Age::New {
            super::curve_log::refuse_several_runs(&results)?;
        }
        read.push(results);
    }
    sweep_files::tell_apart(&mut read, reading);
    let mut results = merge(read)?;
    if matches!(results.format, Format::Plain(_)) {
        stated::reconcile(&mut results);
    }
    failed_judges::remove_scores(&mut results, reading);
    class_slices::arrange(&mut results, reading);
    let alike = slices::spelt_alike(&results);
    results.warnings.extend(alike);
    Ok(results)
}

fn check_files(parts: &[Located]) -> Result<()> {
    let mut seen = HashSet::new();
    for Located { name, files, .. } in parts {
        if files.is_empty() {
            bail!(nothing_at(name));
        }
        for path in files {
            let refusal = |what| Notice::new(format!("{}: {what}", path.display()));
            if path.exists() && !path.is_file() && !source::is_a_pipe(path) {
                bail!(
                    refusal("a device, not a file")
                        .fix("Name a file, a pipe, or - for standard input.")
                );
            }
            if !seen.insert(path) {
                bail!(refusal("the file is repeated").fix("Name each part of the run once."));
            }
        }
    }
    Ok(())
}

fn nothing_at(name: &str) -> Notice {
    let what = if Path::new(name).is_dir() {
        "the folder holds no results"
    } else if name.contains(['*', '?', '[']) {
        "no file matches"
    } else {
        "no such file or folder"
    };
    Notice::new(format!("{name}: {what}"))
        .fix("Check the path, which is relative to the working directory.")
}

fn read_part(part: &Located, reading: &Reading) -> Result<Results> {
    if let Some(results) = harness::read(part, reading)? {
        return Ok(results);
    }
    let narrowed = trainer::narrowed(part)?;
    let tracked = Tracked::among(narrowed.as_ref().unwrap_or(&part.files));
    let (mut found, others) = tools::read(&tracked.others, reading)?;
    let (mut skipped, mut stored) = (Vec::new(), None);
    let (mut settings, mut left_out) = (Vec::new(), Omissions::default());
    for path in others {
        // A glob that matches one log means that log.
        let is_the_log = part.files.len() == 1
            && folder::is_named_like_text(path)
            && !Path::new(&part.name).is_dir();
        let named = path == Path::new(&part.name) || is_the_log;
        match if named {
            Kind::Results
        } else {
            folder::kind(path)?
        } {
            Kind::Results => {}
            Kind::Settings => {
                settings.push(path);
                continue;
            }
            Kind::Other => {
                left_out.add(&path.display().to_string(), "not a file of results");
                continue;
            }
        }
        let head = source::head(path)?;
        let mut results = read_file(path, &head, reading)?;
        if stored::is_stored(&head) {
            stored = Some(path);
        }
        results.origin = path.display().to_string();
        if has_scores(&results) {
            found.push(results);
        } else if named {
            bail!(no_scores(results, reading));
        } else {
            skipped.push(results);
        }
    }
    for path in settings {
        let origin = path.display().to_string();
        let read = source::head(path).and_then(|head| read_file(path, &head, reading));
        match read.ok().filter(|results| adds_a_score(results, &found)) {
            Some(results) => found.push(Results { origin, ..results }),
            None => left_out.add(
                &origin,
                "named like settings, and holds no score of its own",
            ),
        }
    }
    if found.is_empty()
        && let Some(results) = tracked.read(&part.name, part.age.since())?
    {
        return Ok(results);
    }
    if found.is_empty() {
        bail!(skipped.pop().map_or_else(
            || {
                Notice::new(format!("{}: none of its files holds results", part.name)).fix(
                    "Name the results file itself: JSON, JSON Lines, CSV or a harness's output.",
                )
            },
            |results| no_scores(results, reading)
        ));
    }
    if found.len() > 1
        && let Some(path) = stored
    {
        // Taken for a shard, it would be averaged in and hide a part of any drop.
        let (name, path) = (&part.name, path.display());
        bail!(
            Notice::new(format!(
                "{name}: the stored baseline {path} lies among other results"
            ))
            .fix("Keep it in another folder, or use a narrower path or glob.")
        );
    }
    sweep_files::tell_apart(&mut found, reading);
    let mut results = merge(found)?;
    results.left_out.extend(tracked.left_out());
    skipped
        .iter()
        .for_each(|file| left_out.add(&file.origin, "it holds no scores"));
    results.left_out.extend(left_out.finish());
    results.warnings.extend(skipped.iter().map(|file| {
        Notice::new(format!("{}: left out, as it holds no scores", file.origin))
            .fix("Name the results with a narrower path or glob.")
    }));
    Ok(results)
}

fn read_file(path: &Path, head: &str, reading: &Reading) -> Result<Results> {
    if let Some(mut results) = tensors::read(path)? {
        results.format = Format::Plain("arrays");
        return Ok(results);
    }
    if let Some(results) = stored::read(path, head, reading)? {
        return Ok(results);
    }
    if let Some(results) = megatron::read(path, head)? {
        return Ok(results);
    }
    if let Some(results) = trainer::read(path, head, reading)? {
        return Ok(results);
    }
    if text::is_printed(path, head, reading) {
        return text::read_file(path, head, reading);
    }
    rows::read(path, head, reading)
}

/// Whether a file that is named like settings is a part of the run, as `environment.json` may be.
/// One that only repeats the other files' scores is not.
fn adds_a_score(results: &Results, others: &[Results]) -> bool {
    let is_new = |name: &String, value| {
        results.n.is_some()
            || others
                .iter()
                .all(|other| other.scores.get(name) != Some(value))
    };
    let means = model::means(results);
    means.iter().any(|(name, value)| {
        value.is_finite() && is_a_score_among_settings(name, *value) && is_new(name, value)
    })
}

fn has_scores(results: &Results) -> bool {
    let scored_cases = (results.cases.as_ref()).is_some_and(|cases| !cases.metrics.is_empty());
    scored_cases
        || !results.curves.is_empty()
        || !results.logprobs.is_empty()
        || !results.scores.is_empty()
        || !results.tensors.is_empty()
}

fn no_scores(results: Results, reading: &Reading) -> Notice {
    let has_logprobs = results
        .left_out
        .iter()
        .any(|it| it.reason == rows::UNGATED_LOGPROBS);
    let (what, fix) = match results.cases {
        Some(_) if has_logprobs => (
            "it holds log-probabilities, and nothing says how far they may drift",
            "Set `drift: {max-kl: 0.01}` for the suite in the config.",
        ),
        Some(_) if !reading.score.is_empty() => (
            "every `reference` is null, so there is nothing to score against",
            "Write the expected answer in each row.",
        ),
        Some(_) => (
            "no column holds numbers or booleans, so there is no metric to gate",
            "Write a score in each row. To compute one from `prediction` and `reference`, \
             set `score: [exact_match]` for the suite.",
        ),
        None => (
            "it holds no scores and no cases",
            "Write scores like {\"accuracy\": 0.75}, or rows like {\"id\": \"q1\", \"correct\": true}.",
        ),
    };
    let mut notice = Notice::new(format!("{}: {what}", results.origin)).fix(fix);
    match results.warnings.into_iter().next() {
        // It has the lines of config that would read the file.
        Some(warning) if warning.snippet.is_some() => return warning,
        warning => notice.cause = warning.map(|warning| warning.message),
    }
    notice
}

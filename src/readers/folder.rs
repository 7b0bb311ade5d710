//! Which files of a folder or glob to read. The name decides only that: a file that is called
//! like data is read even when its content looks wrong, so that damage is reported.

use std::path::Path;

use anyhow::Result;

use super::rows;
use crate::io::source;
use crate::metric::columns::names_settings;
use crate::model::among;

const DATA: &str = "json jsonl ndjson csv tsv parquet npy npz safetensors";
const NEVER_DATA: &str = "log out err md html yml yaml toml py ipynb sh bak tmp orig lock";

pub enum Kind {
    Results,
    /// Named like settings, and read only for a score that it may hold.
    Settings,
    Other,
}

pub fn kind(path: &Path) -> Result<Kind> {
    let (stem, extension) = split_name(path);
    let last_word = stem.rsplit(['_', '-', '.']).next().unwrap_or_default();
    // The running job's own report is there from the start, if `--out` lies below the results.
    let is_unfinished =
        |head: String| head.contains("gpu-ci-report") && head.contains("\"suites\": []");
    if among(NEVER_DATA, &extension)
        || (path.ends_with("report.json") && source::head(path).is_ok_and(is_unfinished))
        || !(is_named_like_data(path) || rows::is_evident(&source::head(path)?))
    {
        Ok(Kind::Other)
    } else if names_settings(last_word) {
        Ok(Kind::Settings)
    } else {
        Ok(Kind::Results)
    }
}

pub fn may_hold_results(path: &Path) -> bool {
    matches!(kind(path), Ok(Kind::Results))
}

pub fn is_named_like_data(path: &Path) -> bool {
    among(DATA, &split_name(path).1)
}

pub fn is_named_like_text(path: &Path) -> bool {
    among("txt log out", &split_name(path).1)
}

/// The stem and extension in lower case, without a compressor's suffix.
fn split_name(path: &Path) -> (String, String) {
    let name = path.file_name().unwrap_or_default();
    let name = name.to_string_lossy().to_lowercase();
    let compressed = [".gz", ".zst", ".zstd", ".bz2", ".xz"];
    let plain = compressed.iter().find_map(|end| name.strip_suffix(end));
    let plain = plain.unwrap_or(&name);
    let (stem, extension) = plain.rsplit_once('.').unwrap_or((plain, ""));
    (stem.to_owned(), extension.to_owned())
}

//! One HTML page from past reports. `load` finds the runs and `track` lines them up; `slide` and
//! `flips` look for what no single report shows; the rest lays out the page for the templates.

mod chart;
mod curves;
mod flips;
mod heat;
mod load;
mod numbers;
mod page;
mod ratios;
mod slide;
mod spend;
mod timeline;
mod track;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::io::files;
use crate::log;
use crate::notice::{Notice, counted};

pub fn write(folders: &[PathBuf], output: &Path) -> Result<()> {
    let is_filled = output
        .metadata()
        .is_ok_and(|old| old.is_file() && old.len() > 0);
    if is_filled && !is_our_page(&files::first_text(output)) {
        bail!(
            Notice::new(format!(
                "{}: this is not a page that gpu-ci wrote, so it was kept",
                output.display()
            ))
            .fix("Give the page a file of its own, such as `--output history.html`.")
        );
    }
    let archive = load::read(folders)?;
    let page = page::Page::of(&archive);
    files::write_atomically(output, page.render()?)?;
    for slide in page.slides() {
        log::warning(&Notice::new(slide));
    }
    let runs = counted(archive.runs.len(), "run");
    log::progress(&format!("wrote {} from {runs}", output.display()));
    Ok(())
}

fn is_our_page(head: &str) -> bool {
    head.starts_with("<!doctype html>")
        && head.contains("default-src 'none'")
        && head.contains("gpu-ci history</title>")
}

//! The baselines that an earlier run proposed in `--out`, which nobody must adopt for this one's.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::config::Plan;
use crate::io::files;
use crate::readers::{stored, tensors};
use crate::report;
use crate::sys::files::real;

const FOLDER: &str = "baselines";

#[must_use]
pub struct EarlierProposals {
    folder: PathBuf,
    files: Vec<PathBuf>,
}

impl EarlierProposals {
    /// Any other file in that folder may be the user's.
    pub fn named_by_report(out: &Path) -> Self {
        let path = out.join("report.json");
        let earlier = path.is_file().then(|| report::read(&path).ok()).flatten();
        let suites = earlier.into_iter().flat_map(|report| report.suites);
        let named = suites.filter_map(|suite| suite.proposal?.path);
        Self {
            folder: out.join(FOLDER),
            files: named
                .filter_map(|path| find(Path::new(&path), out))
                .filter(|path| is_a_proposal(path))
                .collect(),
        }
    }

    /// Keeps them where the plan reads from their folder: a proposal then serves as the baseline.
    pub fn remove(self, plan: Option<&Plan>) {
        let Ok(folder) = real(&self.folder) else {
            return;
        };
        let suites = plan.iter().flat_map(|plan| &plan.suites);
        let mut inputs = suites.flat_map(|suite| suite.baseline.iter().chain(&suite.results));
        // A name may end in a glob or in `{gpu}`.
        let is_inside = |name: &String| {
            let mut above = Path::new(name).ancestors().flat_map(real);
            above.next().is_some_and(|path| path.starts_with(&folder))
        };
        // A command line that could not be parsed has no plan, and may still name one of them.
        let is_named = plan.is_none()
            && std::env::args_os()
                .skip(1)
                .any(|word| is_inside(&word.to_string_lossy().into_owned()));
        if !inputs.any(is_inside) && !is_named {
            self.files
                .iter()
                .for_each(|file| drop(fs::remove_file(file)));
        }
        let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
        (entries.filter(|entry| entry.file_type().is_dir()))
            .for_each(|entry| files::clear_drafts(entry.path()));
    }
}

/// The user may have put a file of their own in its place.
fn is_a_proposal(path: &Path) -> bool {
    stored::is_stored(&files::first_text(path)) || matches!(tensors::read(path), Ok(Some(_)))
}

/// The earlier run may have reached the same folder by another path.
fn find(named: &Path, out: &Path) -> Option<PathBuf> {
    let parts: Vec<_> = named.components().collect();
    let ends = (0..parts.len()).map(|at| &parts[at..]);
    ends.filter(|end| end[0].as_os_str() == FOLDER)
        .filter(|end| end.iter().all(|part| matches!(part, Component::Normal(_))))
        .map(|end| out.join(PathBuf::from_iter(end)))
        .find(|path| path.is_file())
}

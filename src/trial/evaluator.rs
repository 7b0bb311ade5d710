//! A suite's eval in one tree, the user's checkout or a worktree, to be run as often as needed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::inputs::Run;
use super::isolation::{Guard, Opened, Products, python};
use super::machine::cancelled;
use super::request::{Failure, Request};
use super::stale_results::Watch;
use super::{full_disk, printed, untracked};
use crate::config::Suite;
use crate::eval::{Ending, Repeat, Session};
use crate::git::{self, ChangedFile, Worktree};
use crate::io::files;
use crate::io::scratch::Scratch;
use crate::model::{Format, Lineage};
use crate::notice::Notice;
use crate::readers::digest::is_a_digest;
use crate::sys::files::portable;
use crate::verdict::{Stop, Verdict};
use crate::{cancel, gate};

pub struct Evaluator<'a> {
    pub(super) suite: &'a Suite,
    pub(super) session: Session<'a>,
    pub(super) watch: Watch,
    pub(super) lineage: Lineage,
    pub(super) scratch: Option<Scratch>,
    /// The settings that have named a sweep's rows, and go on doing so in a run of only some.
    pub swept: BTreeSet<String>,
    /// A harness has written its results, so a digest in an id is the harness's own.
    pub(super) is_a_harness: bool,
    /// Its own copies of the changed files.
    pub(super) opened: Opened,
    /// The same, as its `setup` left it.
    pub(super) opened_by_setup: Opened,
    /// What its `setup` wrote in the checkout. Only the head has any.
    pub(super) products: Products,
    /// The `pyvenv.cfg` files of a worktree, which are watched with its copies.
    pub(super) environments: Vec<String>,
    /// It failed for want of something that only the checkout has.
    pub lacks_an_untracked_file: bool,
    /// Last, since the session's processes must end before their tree goes.
    pub(super) worktree: Option<OtherCommit>,
}

pub(super) struct OtherCommit {
    pub(super) guard: Guard,
    pub(super) changed: Vec<ChangedFile>,
    pub(super) tree: Worktree,
}

pub(super) fn of_the_eval(stop: Stop) -> Failure {
    match (cancel::requested(), stop.verdict) {
        (false, _) => Failure::EvalFailed(stop),
        // A read that the cancel cut short is no fault of the results.
        (true, Verdict::Error) => Failure::JobFailed(cancelled()),
        (true, _) => Failure::JobFailed(stop),
    }
}

impl Evaluator<'_> {
    /// For a path from the root that is being watched.
    pub(super) fn may_have_opened(&self, path: &str) -> bool {
        self.opened.has(path) != Some(false)
    }

    /// It grows whenever a run shows something new.
    pub(super) fn evidence(&self) -> usize {
        let products = self
            .worktree
            .iter()
            .map(|it| it.guard.heads_products.answers());
        self.opened.answers() + products.sum::<usize>()
    }

    /// Whether its eval started a Python of its own, and none that sees the head's packages.
    pub(super) fn has_its_own_python(&self) -> bool {
        let files = self.environments.iter();
        let used = Vec::from_iter(files.filter(|file| self.may_have_opened(file)));
        !used.is_empty() && used.iter().all(|it| python::is_separate(it.as_ref()))
    }

    /// Where its own environments keep their packages.
    pub(super) fn package_folders(&self) -> Vec<std::path::PathBuf> {
        let folders = (self.environments.iter()).filter_map(|it| std::path::Path::new(it).parent());
        folders.flat_map(python::packages_of).collect()
    }

    /// Gives none when the eval succeeded and the suite has no results.
    pub fn run(&mut self, request: &Request) -> Result<Option<Run>, Failure> {
        let mut run = self.run_once(request);
        let Some(OtherCommit { tree, changed, .. }) = &self.worktree else {
            return run.map_err(full_disk::in_the_checkout);
        };
        if let Err(Failure::EvalFailed(stop)) = &mut run
            && let Some(path) =
                untracked::lacking(&self.session.output(), tree, changed, self.suite)
        {
            self.lacks_an_untracked_file = true;
            untracked::explain(&path, &mut stop.notice);
        }
        full_disk::in_a_worktree(&tree.folder, run)
    }

    fn run_once(&mut self, request: &Request) -> Result<Option<Run>, Failure> {
        let cases = self.list(request.cases)?;
        let before_attempt = &|| self.watch.note_existing();
        let repeat = Repeat {
            seed: request.seed,
            cases: cases.as_deref(),
            pinned: request.pinned,
            before_attempt,
        };
        let mut run = || self.opened.during(|| self.session.run(&repeat));
        let ending = match &mut self.worktree {
            Some(OtherCommit { guard, .. }) => {
                let ending = guard.unless_it_reads_the_head(run);
                // The import hook can say more of what it saw.
                guard.check_imports()?;
                ending??
            }
            None => run()?,
        };
        // Two commits' services would want the same port, and the same GPU.
        if self.suite.against.is_some() || self.worktree.is_some() {
            self.session.stop_service();
        }
        let mut found = self.results_after(ending);
        if let Ok(Some(run)) = &found {
            self.swept.extend(run.results.swept.iter().cloned());
            self.is_a_harness = matches!(run.results.format, Format::Harness(_));
        }
        if let Some(OtherCommit { tree, .. }) = &self.worktree {
            let (root, commit) = (
                format!("{}/", portable(&tree.root)),
                git::short(&tree.commit),
            );
            match &mut found {
                Ok(Some(run)) => {
                    run.results.origin = format!("{} of {commit}", self.suite.results.join(", "));
                    run.results.lineage.commit = Some(tree.commit.clone());
                }
                Ok(None) => {}
                Err(stop) => stop.notice.message = stop.notice.message.replace(&root, ""),
            }
        }
        let unfinished = self.session.unfinished;
        Ok(found
            .map_err(of_the_eval)?
            .map(|run| Run { unfinished, ..run }))
    }

    /// For a suite that has results.
    pub fn results(&mut self, request: &Request) -> Result<Run, Failure> {
        self.run(request).map(Option::unwrap_or_default)
    }

    /// The file that lists the cases, a line each, where their ids allow that.
    fn list(&mut self, cases: Option<&[String]>) -> anyhow::Result<Option<PathBuf>> {
        // The eval knows no case by our digest or a masked name, and would leave it out.
        let fits = |id: &String| {
            !(id.contains(char::is_control)
                || (!self.is_a_harness && id.split('/').any(is_a_digest))
                || id.contains("***"))
        };
        let Some(ids) = cases.filter(|ids| ids.iter().all(fits)) else {
            return Ok(None);
        };
        let folder = self.scratch.insert(Scratch::new("cases")?);
        let path = folder.path().join("cases");
        files::write_atomically(&path, ids.join("\n") + "\n")?;
        Ok(Some(path))
    }

    fn results_after(&self, ending: Ending) -> Result<Option<Run>, Stop> {
        let suite = &mut self.suite.clone();
        suite.reading.swept.clone_from(&self.swept);
        suite.reading.skips_older_names = suite.baseline.is_none();
        let output = suite.prints_results().then(|| self.session.output());
        if let (Some(output), Ending::Finished) = (&output, &ending) {
            printed::remember(output)?;
        }
        let read = || {
            Run::read_with_output(
                &self.watch.written()?,
                output.as_ref(),
                suite,
                &self.lineage,
            )
        };
        let crashed = |notice: Notice| Stop::new(Verdict::Crashed, notice);
        match ending {
            Ending::Finished if suite.results.is_empty() => Ok(None),
            Ending::Finished => read().map(Some),
            Ending::Failed { notice, .. } if suite.results.is_empty() => {
                Err(Stop::new(Verdict::Regression, notice))
            }
            // Test runners exit 1 when a test fails, which is theirs to record and ours to judge.
            Ending::Failed {
                exit_code: 1,
                notice,
            } => {
                let failing = read().ok().filter(|run| gate::has_failures(&run.results));
                failing.map(Some).ok_or(crashed(notice))
            }
            Ending::Failed { notice, .. } | Ending::Crashed(notice) => Err(crashed(notice)),
        }
    }
}

//! Making a tree ready to run a suite: its checkout, its `setup`, and the watch on what it opens.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::change::Change;
use super::doubts::{self, Evidence};
use super::evaluator::{Evaluator, OtherCommit, of_the_eval};
use super::first_results::FirstResults;
use super::isolation::{self, Guard, Opened, Products, python};
use super::machine::Machine;
use super::request::Failure;
use super::stale_results::Watch;
use super::{full_disk, printed};
use crate::config::{Determinism, Eval, Suite};
use crate::eval::{Ending, Place, Repeat, Session, Setting};
use crate::git::{ChangedFile, Checkout, Mirror, Worktree};
use crate::gpu::{Activity, Sampler};
use crate::job::out;
use crate::notice::Notice;
use crate::report::SuiteReport;
use crate::report::doubts::Doubt;
use crate::sys::files::{portable, real};
use crate::verdict::{Stop, Verdict};
use crate::{cancel, log};

/// What an evaluator is made from, in any tree.
#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub suite: &'a Suite,
    pub eval: &'a Eval,
    pub stem: &'a str,
    pub machine: &'a Machine<'a>,
    /// Since the base, with `against`.
    pub change: Option<&'a Change>,
}

impl<'a> Recipe<'a> {
    /// Does `work` with the checkout's eval, while the GPU is watched. Unless its outcome `stands`,
    /// the GPU is checked again. Also gives a doubt that the GPU was used.
    pub fn watched<T>(
        self,
        report: &mut SuiteReport,
        stands: impl FnOnce(&T) -> bool,
        work: impl FnOnce(&mut Evaluator<'a>) -> Result<T, Stop>,
    ) -> Result<(T, Option<Notice>), Stop> {
        let (machine, mut head) = (self.machine, self.in_checkout()?);
        let is_watched = !machine.plan.cpu_evals;
        let sampler = is_watched.then(|| Sampler::start(&machine.claim.runner));
        let outcome = work(&mut head);
        let (usage, activity) = sampler.map(Sampler::finish).unzip();
        let (pins, attempts) = head.session.finish();
        (report.usage, report.pins, report.attempts) = (usage, Some(pins), attempts);
        if is_watched && !cancel::requested() && !outcome.as_ref().is_ok_and(stands) {
            machine.check_again()?;
        }
        let outcome = outcome.map_err(|stop| of_the_eval(stop).stop())?;
        match activity {
            Some(Activity::Untouched(notice)) if !machine.plan.gpu.optional => {
                Err(Stop::new(Verdict::Unfit, notice))
            }
            Some(Activity::Untouched(notice) | Activity::Doubtful(notice)) => {
                Ok((outcome, Some(notice)))
            }
            _ => Ok((outcome, None)),
        }
    }

    /// Runs `setup`. The user's uncommitted edits are part of this tree.
    fn in_checkout(self) -> Result<Evaluator<'a>, Stop> {
        let place = place("head")?;
        FirstResults::forget(self.machine.out, self.stem);
        let mut opened = self.change.map_or_else(Opened::default, |change| {
            let files = change.files.iter().filter(|it| !change.is_inert(&it.path));
            let paths = files.flat_map(|it| isolation::files_at(&change.root, &it.path));
            let documents = change.documents_since_the_record.iter().cloned();
            Opened::among(&change.root, paths.chain(documents))
        });
        let mut set_up = || opened.during(|| self.set_up(self.stem, &place));
        let (products, set_up) = match self.change.filter(|_| self.suite.setup.is_some()) {
            Some(change) => Products::of(&change.root, set_up),
            None => (Products::default(), set_up()),
        };
        set_up.map_err(|it| full_disk::in_the_checkout(it).stop())?;
        self.machine.check_after_setup()?;
        let mut head = self.evaluator(self.stem, place, self.suite.result_paths(), opened)?;
        head.products = products;
        Ok(head)
    }

    fn commands(self) -> Vec<&'a str> {
        let service = self.eval.service.iter().map(|service| &service.command);
        let commands = service.chain(&self.suite.setup).chain([&self.eval.command]);
        commands.map(String::as_str).collect()
    }

    /// The changed files that the two sides' runs so far have not accounted for.
    pub fn doubts(self, head: &Evaluator, base: &Evaluator) -> Vec<Doubt> {
        let Some((change, other)) = self.change.zip(base.worktree.as_ref()) else {
            return Vec::new();
        };
        doubts::doubts(&Evidence {
            change,
            files: &other.changed,
            base_root: &other.tree.root,
            head: &head.opened,
            base: &base.opened,
            setups: [&head.opened_by_setup, &base.opened_by_setup],
            shares_a_product: other.guard.heads_products.any(),
            commands: self.commands().join("\n"),
            has_setup: self.suite.setup.is_some(),
            config: self.machine.context.config.as_deref(),
            package_folders: other.guard.package_folders(),
            own_package_folders: base.package_folders(),
            has_its_own_python: base.has_its_own_python(),
        })
    }

    /// Checks the commit out, and runs `setup` there. Its logs are `STEM.LABEL.log`, and `side` is its
    /// `GPU_CI_SIDE`.
    pub fn in_worktree(
        self,
        mirror: &Mirror,
        commit: &str,
        side: &str,
        label: &str,
        head: Option<&Evaluator>,
    ) -> Result<Evaluator<'a>, Failure> {
        let tree = Worktree::empty(mirror, commit, side == "base");
        let mut tree = tree.map_err(|error| full_disk::if_it_says_so(error.into()))?;
        // The disk is looked at while the tree still takes up its room.
        let products = head.iter().flat_map(|head| head.products.paths());
        let made = self.set_up_in(mirror, &mut tree, side, label, products.collect());
        let (mut evaluator, guard, changed) = full_disk::in_a_worktree(&tree.folder, made)?;
        evaluator.worktree = Some(OtherCommit {
            guard,
            changed,
            tree,
        });
        Ok(evaluator)
    }

    fn set_up_in(
        self,
        mirror: &Mirror,
        tree: &mut Worktree,
        side: &str,
        label: &str,
        products: Vec<String>,
    ) -> Result<(Evaluator<'a>, Guard, Vec<ChangedFile>), Failure> {
        let (checkout, here) = (&mirror.checkout.root, working_directory()?);
        tree.check_out(mirror)?;
        let below = here.strip_prefix(checkout).unwrap_or(Path::new(""));
        let directory = tree.root.join(below);
        if !directory.is_dir() {
            let notice = Notice::new(format!("it has no folder {}", below.display()));
            return Err(Failure::EvalFailed(Stop::new(Verdict::Crashed, notice)));
        }
        let changed = match self.change {
            Some(change) => change.files.clone(),
            None => mirror.changed_files(&tree.commit)?,
        };
        let changed = isolation::with_submodules(&changed, &tree.root, checkout);
        let mut guard = Guard::new(tree, checkout, &self.commands(), &changed)?;
        let paths = changed.iter().map(|file| file.path.as_str());
        let paths =
            Vec::from_iter(paths.filter(|it| !self.change.is_some_and(|all| all.is_inert(it))));
        python::install_hook(tree, checkout, &paths, self.change.is_none())?;
        let accounted = paths.iter().filter(|_| self.change.is_some());
        let mut opened = Opened::among(&tree.root, accounted.map(|it| it.to_string()));
        let mut place = place(side)?;
        place
            .variables
            .extend(isolation::variables(tree, checkout, &here)?);
        place.withheld = &Worktree::FOREIGN_VARIABLES;
        let mut results = Vec::new();
        for name in &self.suite.result_paths() {
            if Path::new(name).is_relative() && guard.names(&here.join(name)) {
                let notice = Notice::new(format!(
                    "the eval writes {name} by its path in the checkout"
                ));
                return Err(notice
                    .fix("Write it by a relative path, so that each tree has its own.")
                    .into());
            }
            // Unless the command leads there too, a path into the checkout means the tree's own.
            let own = (Path::new(name)
                .strip_prefix(checkout)
                .ok()
                .and_then(Path::to_str))
            .filter(|_| !guard.names_the_checkout());
            results.push(own.map_or_else(
                || results_in(&directory, name),
                |own| results_in(&tree.root, own),
            ));
        }
        place.directory = Some(directory.clone());

        let stem = format!("{}.{label}", self.stem);
        // Each side's `setup` may use a hidden cache, such as a compiler's.
        let (hidden, products): (Vec<_>, _) =
            products.into_iter().partition(|it| it.starts_with('.'));
        let products = Products::note(checkout, products);
        guard.heads_products.watch_too(products.paths());
        let set_up =
            guard.unless_it_reads_the_head(|| opened.during(|| self.set_up(&stem, &place)));
        self.undo_what_reached_the_head(&guard, &products.rewritten())?;
        guard.heads_products.watch_too(hidden);
        set_up??;
        guard.check_names(tree)?;
        guard.forget_imports();
        let mut evaluator = self.evaluator(&stem, place, results, opened)?;
        let environments = python::environment_files(tree, &directory);
        evaluator.environments = environments
            .iter()
            .map(|it| it.display().to_string())
            .collect();
        evaluator.opened.watch_too(evaluator.environments.clone());
        evaluator.lineage.commit = Some(tree.commit.clone());
        Ok((evaluator, guard, changed))
    }

    /// The user must not be left with the work of a tree that is about to go. It is an error unless
    /// the head's `setup` then writes the very same.
    fn undo_what_reached_the_head(self, guard: &Guard, rewritten: &Products) -> Result<(), Notice> {
        let replaced = guard.replaced();
        if replaced.is_none() && rewritten.paths().next().is_none() {
            return Ok(());
        }
        let place = place("head")?;
        let unlike = rewritten.unlike_after(|| _ = self.set_up(self.stem, &place));
        replaced
            .or(unlike)
            .map_or(Ok(()), |path| Err(guard.installed(&path)))
    }

    fn session<'e>(
        self,
        eval: &'e Eval,
        stem: &str,
        place: Place,
        determinism: Determinism,
    ) -> Result<Session<'e>, Stop> {
        let Machine { out, claim, .. } = self.machine;
        out::refuse_foreign_logs(out, stem)?;
        printed::forget(&out.join(format!("{stem}.log")));
        let environment = &claim.environment;
        Ok(Session::new(
            eval,
            Setting {
                out,
                stem,
                determinism,
                environment,
                lease: claim.lease(),
                place,
            },
        )?)
    }

    fn evaluator(
        self,
        stem: &str,
        place: Place,
        results: Vec<String>,
        opened: Opened,
    ) -> Result<Evaluator<'a>, Stop> {
        Ok(Evaluator {
            suite: self.suite,
            session: self.session(self.eval, stem, place, self.machine.plan.determinism)?,
            watch: Watch::new(results),
            lineage: self.machine.lineage(),
            scratch: None,
            swept: BTreeSet::new(),
            is_a_harness: false,
            opened_by_setup: opened.clone(),
            opened,
            products: Products::default(),
            environments: Vec::new(),
            lacks_an_untracked_file: false,
            worktree: None,
        })
    }

    fn set_up(self, stem: &str, place: &Place) -> Result<(), Failure> {
        let Some(command) = self.suite.setup.clone() else {
            return Ok(());
        };
        log::progress(&format!("setting up {stem}"));
        let setup = Eval {
            command,
            service: None,
            ok_exit_codes: vec![0],
            ..self.eval.clone()
        };
        let mut session = self.session(
            &setup,
            &format!("{stem}.setup"),
            place.clone(),
            Determinism::Off,
        )?;
        let repeat = Repeat {
            seed: 0,
            cases: None,
            pinned: true,
            before_attempt: &|| (),
        };
        let mut notice = match session.run(&repeat)? {
            Ending::Finished => return Ok(()),
            Ending::Failed { notice, .. } | Ending::Crashed(notice) => notice,
        };
        notice.message = notice.message.replacen("the eval", "`setup`", 1);
        Err(of_the_eval(Stop::new(Verdict::Crashed, notice)))
    }
}

fn working_directory() -> Result<PathBuf, Notice> {
    real(".").map_err(|error| Notice::new(format!("the working directory is gone: {error}")))
}

fn place(side: &str) -> Result<Place, Notice> {
    let here = working_directory()?;
    let checkout = Checkout::root_above(&here)
        .unwrap_or(&here)
        .display()
        .to_string();
    Ok(Place {
        side: side.to_owned(),
        variables: vec![("GPU_CI_CHECKOUT".to_owned(), checkout)],
        ..Place::default()
    })
}

/// Where a worktree's eval writes `name`. A folder for it that git does not track is made.
fn results_in(directory: &Path, name: &str) -> String {
    let is_glob = name.contains(['*', '?', '[']) && !Path::new(name).exists();
    let folders = Path::new(name)
        .ancestors()
        .filter(|folder| folder.is_relative());
    if let Some(folder) = folders.into_iter().find(|folder| folder.is_dir()) {
        // If it cannot be made, the eval says so.
        let _ = std::fs::create_dir_all(directory.join(folder));
    }
    let directory = directory.display().to_string();
    let directory = if is_glob {
        glob::Pattern::escape(&directory)
    } else {
        directory
    };
    portable(Path::new(&directory).join(name))
}

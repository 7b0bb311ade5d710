//! The table that says what each changed file means for the base.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::reach::Reach;
use super::{installed, kinds};
use crate::git::ChangedFile;
use crate::github;
use crate::report::doubts::{Doubt, Why};
use crate::sys::files::portable;
use crate::trial::change::Change;
use crate::trial::isolation::Opened;
use crate::trial::isolation::python::module_paths;
use crate::trial::isolation::source::{is_compiled, is_interpreted};
use crate::workflow::surroundings::Surroundings;

/// The pipelines of other CI services, in which gpu-ci's own step cannot be told from the rest.
const OTHER_PIPELINES: [&str; 5] = [
    ".gitlab-ci.yml",
    ".buildkite/pipeline.yml",
    ".circleci/config.yml",
    "azure-pipelines.yml",
    "Jenkinsfile",
];

/// What the runs so far have shown.
pub struct Evidence<'a> {
    pub change: &'a Change,
    /// The change's files, and those in its submodules.
    pub files: &'a [ChangedFile],
    pub base_root: &'a Path,
    /// Each side's own copies.
    pub head: &'a Opened,
    pub base: &'a Opened,
    /// What each side's `setup` opened of them.
    pub setups: [&'a Opened; 2],
    /// The base opened a file that the head's `setup` wrote in the checkout. None if unwatched.
    pub shares_a_product: Option<bool>,
    /// `setup`, the service and `run`.
    pub commands: String,
    pub has_setup: bool,
    pub config: Option<&'a str>,
    /// Where the user's Pythons keep their packages.
    pub package_folders: Vec<PathBuf>,
    /// Where the base's own environments keep theirs.
    pub own_package_folders: Vec<PathBuf>,
    /// The base ran in an environment that does not see the head's packages.
    pub has_its_own_python: bool,
}

pub fn doubts(evidence: &Evidence) -> Vec<Doubt> {
    let change = evidence.change;
    let accounts = LazyCell::new(|| Accounts::of(evidence));
    let files = evidence.files.iter();
    // A script that an earlier step runs is no documentation, wherever it lies.
    let is_run = |path: &str| is_interpreted(&change.root.join(path)) && accounts.leads_to(path);
    let files = files.filter(|file| {
        !change.is_unrelated(&file.path) && (!change.is_inert(&file.path) || is_run(&file.path))
    });
    let doubt = |file: &ChangedFile| {
        let spelt = accounts.relative(&file.path);
        Some(Doubt {
            why: accounts.why(file, &spelt)?,
            path: file.path.clone(),
            spelt,
        })
    };
    files.filter_map(doubt).collect()
}

struct Accounts<'a> {
    evidence: &'a Evidence<'a>,
    /// The working directory, from the root.
    here: String,
    config: Option<String>,
    workflow: Surroundings,
    /// From the workflow's scripts alone, and with its other settings.
    called: Reach,
    named: Reach,
    other_pipelines: Reach,
    installs_packages: bool,
    has_its_own_python: bool,
    shares_a_product: bool,
    /// The change edits or deletes a workflow that ran gpu-ci at the base.
    alters_a_workflow: bool,
    /// The folders above changed modules whose project both sides use as one installed copy.
    copied_projects: BTreeSet<&'a Path>,
}

impl<'a> Accounts<'a> {
    fn of(evidence: &'a Evidence) -> Self {
        let (change, root) = (evidence.change, &evidence.change.root);
        let here = change.path_of(".").unwrap_or_default();
        let workflow = Surroundings::of(root, github::this_workflow_file());
        let folders = [&workflow.folders[..], std::slice::from_ref(&here)].concat();
        let config = evidence.config.and_then(|name| change.path_of(name));
        // Our own settings name what each side runs for itself.
        let may_lead_on = |path: &str| {
            let is_tracked = evidence.base_root.join(path).exists()
                || evidence.files.iter().any(|it| it.path == path);
            let is_ours = config.as_deref() == Some(path) || kinds::is_a_workflow(path);
            let is_a_list = kinds::lists_python_packages(path) || kinds::is_housekeeping(path);
            is_tracked && !is_ours && !is_a_list && !change.is_inert(path)
        };
        let reach = |scripts: &str, settings: &str| {
            Reach::of([scripts, settings], root, &folders, &may_lead_on)
        };
        let read = |name| std::fs::read_to_string(root.join(name));
        let pipelines = Vec::from_iter(OTHER_PIPELINES.into_iter().flat_map(read));
        let commands = reach(&evidence.commands, "").text;
        let old_workflows = Surroundings::of(evidence.base_root, None).files;
        let modules = evidence.files.iter().filter(|it| it.path.ends_with(".py"));
        let above = modules.flat_map(|it| Path::new(&it.path).ancestors().skip(1));
        let mut copied_projects = BTreeSet::from_iter(above);
        let (shared, own) = (&evidence.package_folders, &evidence.own_package_folders);
        copied_projects.retain(|it| installed::is_shared_as_a_copy(&root.join(it), shared, own));
        Self {
            evidence,
            copied_projects,
            called: reach(&workflow.scripts, ""),
            named: reach(&workflow.scripts, &workflow.settings),
            other_pipelines: reach("", &pipelines.join("\n")),
            installs_packages: kinds::installs_packages(&commands),
            has_its_own_python: evidence.has_its_own_python || kinds::builds_own_image(&commands),
            shares_a_product: (evidence.shares_a_product)
                .unwrap_or(commands.contains("GPU_CI_CHECKOUT")),
            alters_a_workflow: (evidence.files.iter()).any(|it| old_workflows.contains(&it.path)),
            config,
            workflow,
            here,
        }
    }

    fn leads_to(&self, path: &str) -> bool {
        self.named.leads_to(path) || self.other_pipelines.leads_to(path)
    }

    /// None for a file that is inert or accounted for. The first rule that fits decides.
    fn why(&self, file: &ChangedFile, spelt: &str) -> Option<Why> {
        let (evidence, path) = (self.evidence, file.path.as_str());
        let place = evidence.change.root.join(path);
        if self.config.as_deref() == Some(path) || self.workflow.files.contains(path) {
            let old = evidence.base_root.join(path);
            // A renamed workflow is new to git.
            let is_added = file.is_new && !(self.alters_a_workflow && kinds::is_a_workflow(path));
            let is_inert = is_added || kinds::differs_only_in_unrelated(&old, &place);
            return (!is_inert).then_some(Why::Settings);
        } else if kinds::is_a_workflow(path)
            || kinds::is_housekeeping(path)
            || kinds::is_a_stored_baseline(&place)
        {
            return None;
        }
        let by_head = evidence.head.has(path);
        let by_its_side = match file.is_new {
            true => by_head,
            false => evidence.base.has(path),
        };
        if self.shares_a_product && evidence.setups.iter().any(|it| it.has(path) != Some(false)) {
            return Some(Why::Product);
        } else if kinds::lists_python_packages(path) {
            return match self.has_its_own_python && by_its_side != Some(false) {
                true => self.called.names(path).then_some(Why::EarlierStep),
                false => Some(Why::SharedPython),
            };
        } else if let Some(setup) = kinds::install_command(path, spelt) {
            // A cache's key may name it too, and that installs nothing.
            return match self.installs_packages && by_its_side != Some(false) {
                true => self.called.names(path).then_some(Why::EarlierStep),
                false => Some(Why::Packages { setup }),
            };
        }
        let is_of_an_action = |folder: &String| Path::new(path).starts_with(folder);
        let is_used = self.leads_to(path) || self.named.covers(path);
        if is_used || self.workflow.actions.iter().any(is_of_an_action) {
            return Some(Why::EarlierStep);
        } else if kinds::is_a_pointer(&place) {
            return Some(Why::Pointer);
        } else if by_its_side == Some(true) {
            return None;
        }
        let is_unwatched = by_its_side.is_none();
        let is_of_the_tests = kinds::is_of_the_tests(path);
        // An earlier step may have built the tests that the suite runs.
        if is_compiled(&place) && (!is_of_the_tests || evidence.commands.contains("test")) {
            let setup = kinds::build_command(&evidence.change.root.join(&self.here));
            return (!is_unwatched).then_some(Why::Unbuilt { setup });
        } else if self.has_an_installed_copy(path) && !(is_unwatched && evidence.has_setup) {
            return Some(Why::Installed);
        }
        let must_be_opened =
            is_interpreted(&place) || is_of_the_tests || kinds::is_for_a_tool(path);
        match (must_be_opened, by_head) {
            (true, _) if is_unwatched => None,
            (false, _) if is_unwatched => Some(Why::Unwatched),
            (_, Some(true)) => Some(Why::OnlyTheHead),
            (false, _) => Some(Why::Unopened),
            (true, _) => None,
        }
    }

    fn has_an_installed_copy(&self, path: &str) -> bool {
        let Evidence {
            change,
            package_folders,
            ..
        } = self.evidence;
        let is_installed = |name: &&str| package_folders.iter().any(|it| it.join(name).is_file());
        let is_a_copied_project = |folder: &Path| self.copied_projects.contains(folder);
        module_paths(&change.root, path).iter().any(is_installed)
            || (path.ends_with(".py")
                && !kinds::is_of_the_tests(path)
                && Path::new(path).ancestors().skip(1).any(is_a_copied_project))
    }

    fn relative(&self, path: &str) -> String {
        let mut above = Path::new(&self.here).ancestors().enumerate();
        let found = above.find_map(|(up, it)| Some((up, Path::new(path).strip_prefix(it).ok()?)));
        found.map_or(path.to_owned(), |(up, rest)| {
            "../".repeat(up) + &portable(rest)
        })
    }
}

//! All that is known of the base before any eval runs: its commit, its record, and the change.

use std::path::Path;

use anyhow::Result;

use super::change::Change;
use super::evaluator::Evaluator;
use super::fetched::Fetched;
use super::full_disk;
use super::inputs::{Baseline, Run};
use super::isolation::source::is_interpreted;
use super::machine::Machine;
use super::records::{self, RecordName};
use super::runs::BaseRuns;
use super::trailers;
use crate::config::{Accepted, Suite};
use crate::git::{Base, Checkout, Mirror, Occasion, short};
use crate::model::Results;
use crate::notice::Notice;
use crate::verdict::Stop;
use crate::{baseline, gate, github, readers};

pub struct BaseCommit {
    pub revision: String,
    occasion: Occasion,
    /// Or why there is nothing to run.
    found: Result<Found, Notice>,
    /// This run's own, where the checkout is its commit and no more.
    pub own_record: Option<RecordName>,
    pub record: Option<Record>,
    pub accepted: Accepted,
    may_lack_the_suite: bool,
    edits_the_baseline: bool,
    /// For any report, and for one whose base ran.
    pub warnings: Vec<Notice>,
    pub warning_of_the_base: Option<Notice>,
}

struct Found {
    mirror: Mirror,
    commit: String,
    change: Change,
}

pub struct Record {
    pub name: RecordName,
    pub results: Results,
    /// How many commits before the base it is.
    pub age: usize,
    /// The documentation that has changed since. None if anything else that could matter has.
    documents: Option<Vec<String>>,
    /// With the trailers since its own commit.
    accepted: Accepted,
}

impl BaseCommit {
    pub fn find(
        revision: &str,
        baseline: &Baseline,
        suite: &Suite,
        machine: &Machine,
    ) -> Result<Self, Stop> {
        let mut base = Self {
            revision: revision.to_owned(),
            occasion: github::occasion(),
            found: Err(Notice::new("this is the repository's first commit")),
            own_record: None,
            record: None,
            accepted: Accepted::default(),
            may_lack_the_suite: true,
            edits_the_baseline: false,
            warnings: Vec::new(),
            warning_of_the_base: None,
        };
        match base.look(baseline, suite, machine).map_err(Notice::from) {
            Ok(()) => {}
            // A stored baseline makes it bearable.
            Err(fault) if baseline.results().is_some() => {
                base.warnings.push(fault.clone());
                base.found = Err(fault);
            }
            Err(fault) => return Err(full_disk::if_it_says_so(fault.into()).stop()),
        }
        Ok(base)
    }

    fn look(&mut self, baseline: &Baseline, suite: &Suite, machine: &Machine) -> Result<()> {
        let mut mirror = Mirror::of(Checkout::around(&std::env::current_dir()?)?)?;
        mirror.edits.clone_from(&machine.edits);
        let name_at = |commit: &str| {
            RecordName::new(
                commit,
                suite,
                machine.lineage().gpu.as_deref(),
                machine.context,
            )
        };
        if mirror.uncommitted_files()?.is_empty() {
            self.own_record = mirror.head.as_deref().map(name_at);
        }
        let Some(Base { commit, warning }) = Base::find(&mirror, &self.revision, &self.occasion)?
        else {
            return Ok(());
        };
        let mut found = Found {
            change: Change::since(&commit, &mirror, suite)?,
            mirror,
            commit,
        };
        let folder = machine.plan.records.as_deref();
        let fetched = github::runner::fetched_folder()
            .as_deref()
            .map(Fetched::read)
            .unwrap_or_default();
        (self.accepted, self.warnings) = found.trailers_since(&found.commit, &fetched);
        self.warnings.extend(fetched.warnings.iter().cloned());
        self.warning_of_the_base = warning;
        self.edits_the_baseline = baseline
            .path()
            .is_some_and(|path| found.change.touches(path).is_some());
        self.may_lack_the_suite = self.accepted.suite_change
            || found.change.edited_by_run(suite).iter().any(|it| it.is_new)
            || found.adds_the_suite(suite, machine.plan.file.as_deref());
        // A change that edits the baseline has said what its scores are meant to be.
        if let Some(folder) = folder.filter(|_| !self.edits_the_baseline) {
            match found.nearest_record(&name_at(&found.commit), folder, suite, &fetched) {
                Ok(record) => self.record = record,
                Err(notice) => self.warnings.push(notice),
            }
        }
        if let Some(record) = &mut self.record {
            record.results.tolerance = baseline.results().and_then(|stored| stored.tolerance);
            found.change.documents_since_the_record = record.documents.clone().unwrap_or_default();
        }
        self.found = Ok(found);
        Ok(())
    }

    pub fn tree(&self) -> Option<(&Mirror, &str)> {
        let found = self.found.as_ref().ok()?;
        Some((&found.mirror, &found.commit))
    }

    pub fn change(&self) -> Option<&Change> {
        self.found.as_ref().ok().map(|found| &found.change)
    }

    /// A record that cannot be set against `head` at all is left out.
    pub fn runs(&self, head: &Results, evaluator: &Evaluator, suite: &Suite) -> BaseRuns<'_> {
        let fits = |record: &&Record| gate::compare(Some(&record.results), head, suite).is_ok();
        let record = self.record.as_ref().filter(fits);
        // What the eval reads is no documentation, whatever its name.
        let is_current = (record.and_then(|record| record.documents.as_ref()))
            .is_some_and(|paths| !paths.iter().any(|it| evaluator.may_have_opened(it)));
        BaseRuns {
            record: record.map(|record| &record.results),
            record_is_current: is_current,
            accepted_since_the_record: (record.filter(|_| !is_current))
                .map_or(&self.accepted, |record| &record.accepted)
                .clone(),
            failure: self.found.as_ref().err().cloned(),
            may_lack_the_suite: self.may_lack_the_suite,
            edits_the_eval: self
                .change()
                .is_some_and(|it| !it.edited_by_run(suite).is_empty()),
            proposes_a_change: self.occasion.proposes_a_change(),
            edits_the_baseline: self.edits_the_baseline,
            accepted: self.accepted.clone(),
            ..BaseRuns::default()
        }
    }
}

impl Found {
    fn trailers_since(&self, commit: &str, fetched: &Fetched) -> (Accepted, Vec<Notice>) {
        let Some(messages) = self.mirror.messages_since(commit) else {
            let notice = Notice::new(format!(
                "this clone is too shallow to show the `{}` trailers since the base",
                trailers::KEY
            ));
            return (
                Accepted::default(),
                vec![notice.fix("Give actions/checkout `fetch-depth: 0`.")],
            );
        };
        trailers::read(messages.iter().flat_map(|(commit, message)| {
            let of_its_pull_request = fetched.trailers.get(commit).into_iter().flatten();
            of_its_pull_request
                .map(String::as_str)
                .chain(trailers::in_message(message))
        }))
    }

    /// Whether the config gains this suite, or a workflow gains a comparison.
    fn adds_the_suite(&self, suite: &Suite, config: Option<&str>) -> bool {
        let before = |path: &str| self.mirror.text_at(&self.commit, path).unwrap_or_default();
        let has_its_command = !suite.flags.iter().any(|flag| flag == "--run");
        let config = config
            .filter(|_| has_its_command)
            .and_then(|name| self.change.touches(name));
        let lacks_it = |text: String| {
            let old: serde_yaml::Value = serde_yaml::from_str(&text).unwrap_or_default();
            let mut suites = old["suites"].as_sequence().into_iter().flatten();
            !suites.any(|it| {
                it["name"]
                    .as_str()
                    .is_none_or(|name| Some(name) == suite.name.as_deref())
            })
        };
        let mut workflows =
            self.change.files.iter().filter(|it| {
                it.path.starts_with(".github/workflows/") || it.path == ".gitlab-ci.yml"
            });
        let comparisons =
            |text: &str| text.matches("against:").count() + text.matches("--against").count();
        let now =
            |path: &str| std::fs::read_to_string(self.change.root.join(path)).unwrap_or_default();
        config.is_some_and(|file| lacks_it(before(&file.path)))
            || workflows
                .any(|file| comparisons(&now(&file.path)) > comparisons(&before(&file.path)))
    }

    /// At the base, or before it.
    fn nearest_record(
        &self,
        wanted: &RecordName,
        folder: &Path,
        suite: &Suite,
        fetched: &Fetched,
    ) -> Result<Option<Record>, Notice> {
        let known = wanted.others_in(folder);
        let at = |commit: &String| wanted.choose(&known, commit);
        let commits = match at(&self.commit) {
            None if !known.is_empty() => self.mirror.ancestors(&self.commit, records::REACH),
            _ => vec![self.commit.clone()],
        };
        let Some((age, (name, path))) = commits
            .iter()
            .enumerate()
            .find_map(|(age, it)| Some((age, at(it)?)))
        else {
            return Ok(None);
        };
        let unusable = |why: Notice| {
            Notice::new(format!("the record of {} is not used", short(&name.commit)))
                .cause(why.message)
        };
        let located = readers::Located {
            name: format!("the record of {}", short(&name.commit)),
            files: vec![path.clone()],
            age: readers::Age::Unknown,
        };
        let mut results = Run::read(&[located], suite, &Default::default())
            .map_err(|stop| unusable(*stop.notice))?
            .results;
        if let Some(notice) = baseline::unusable(&results, suite) {
            return Err(unusable(notice));
        }
        results.lineage.commit = Some(name.commit.clone());
        let since = self.mirror.files_between(&name.commit, &self.commit);
        let paths = since.map(|files| Vec::from_iter(files.into_iter().map(|file| file.path)));
        let mut paths = paths.ok();
        (paths.iter_mut()).for_each(|paths| paths.retain(|it| !self.change.is_unrelated(it)));
        // An earlier step may run a script that lies among the docs.
        let is_a_document = |path: &String| {
            self.change.is_inert(path) && !is_interpreted(&self.change.root.join(path))
        };
        let accepted = self.trailers_since(&name.commit, fetched).0;
        Ok(Some(Record {
            name: name.clone(),
            results,
            age,
            documents: paths.filter(|paths| paths.iter().all(is_a_document)),
            accepted,
        }))
    }
}

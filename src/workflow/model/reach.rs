//! Who can make a job run: which events, and whether a stranger's commit gets through.

use super::condition::Fact;
use super::{Job, Scenario, Step, Workflow};
use crate::pattern::pattern;

/// What a stranger needs in order to reach a job.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// No maintainer is asked.
    Open,
    /// A label is needed, but it stays on for the commits pushed after it.
    OnceLabelled,
}

impl Workflow {
    /// Whether the workflow has a trigger, and neither the job nor one that it needs is switched off.
    pub fn can_run(&self, job: &Job) -> bool {
        let deciding = self.chain_while(job, |link| !Scenario::checks_status(link.condition()));
        !self.root.get("on").is_blank() && !deciding.iter().any(|link| link.is_off)
    }

    /// Whether the job may run on this event.
    pub fn runs_on_event(&self, job: &Job, event: &str) -> bool {
        self.trigger(event).is_some() && self.reaches(job, &Scenario::on(event))
    }

    /// The event that starts the job for each commit of a pull request, if one does.
    pub fn event_of_each_commit(&self, job: &Job) -> Option<&'static str> {
        let pull_request = ["pull_request", "pull_request_target"]
            .into_iter()
            .find(|event| {
                let pushed = Scenario::on(event).with_text("event.action", "synchronize");
                self.has_activity(event, "synchronize")
                    && self.reaches(job, &pushed.with_text("event.label.name", ""))
            });
        let any_branch = self.trigger("push").is_some_and(|push| {
            let branches = push.get("branches");
            let wide = pattern!(r"(?m)^\*+$|pull-request").is_match(&branches.all_text());
            wide || !branches.exists() && !push.get("tags").exists()
        });
        pull_request.or((any_branch && self.runs_on_event(job, "push")).then_some("push"))
    }

    /// How a fork gets the job to run through this event, if it can.
    pub fn fork_access(&self, job: &Job, event: &str) -> Option<Access> {
        let activities: &[&str] = match event {
            "issue_comment" => &["created"],
            "workflow_run" => &["completed", "requested"],
            _ => &["opened", "synchronize", "reopened"],
        };
        let reached = |activity: &&str, labelled: bool| {
            let scenario = stranger(event, activity);
            let scenario = if labelled {
                scenario
            } else {
                scenario.with_text("labels.*.name", "")
            };
            self.has_activity(event, activity) && self.reaches(job, &scenario)
        };
        let chain = self.chain(job);
        if chain
            .iter()
            .any(|link| vets_the_author(link, link.id == job.id))
        {
            return None;
        }
        let mentions = |question, words: &regex_lite::Regex| {
            let mentions = |step: &Step| words.is_match(&step.node.all_text());
            chain[1..]
                .iter()
                .any(|link| link.has_step(question, mentions))
        };
        let label_checked = mentions("checks a label", pattern!(r"pull_request\.labels"));
        let label_removed = mentions(
            "removes a label",
            pattern!(r"(?i)remove.?label|DELETE.*/labels"),
        );
        if !label_checked && activities.iter().any(|activity| reached(activity, false)) {
            Some(Access::Open)
        } else {
            let outlasts = activities.contains(&"synchronize") && reached(&"synchronize", true);
            (outlasts && !label_removed).then_some(Access::OnceLabelled)
        }
    }

    fn has_activity(&self, event: &str, activity: &str) -> bool {
        self.trigger(event).is_some_and(|settings| {
            let types = settings.get("types").items();
            types.is_empty() || types.iter().any(|listed| listed.text() == activity)
        })
    }

    /// A skipped job skips those that need it, unless their conditions look at the status.
    fn reaches(&self, job: &Job, scenario: &Scenario) -> bool {
        let follows_its_needs = |link: &Job| {
            !Scenario::checks_status(link.condition()) || link.condition().contains("needs.")
        };
        let deciding = self.chain_while(job, follows_its_needs);
        deciding
            .iter()
            .all(|link| scenario.allows(link.condition()))
    }
}

/// The first attempt of a run that someone with no rights in the repository has caused.
fn stranger(event: &str, activity: &str) -> Scenario {
    let names = [
        ".head.repo.full_name",
        ".head.repo.id",
        ".head.repo.owner.login",
        ".head_repository.full_name",
        ".head_repository.owner.login",
        ".user.login",
        ".sender.login",
        "github.actor",
        "github.triggering_actor",
        ".author_association",
    ];
    let base = Scenario::on(event)
        .with_text("event.action", activity)
        .with_text("event.label.name", "")
        .with_text("github.run_attempt", "1")
        .with_text("workflow_run.event", "pull_request")
        .with(".head.repo.fork", Fact::Flag(true))
        .with(".head_repository.fork", Fact::Flag(true));
    let base = if event == "pull_request" {
        base.with_text("github.ref", "refs/pull/1/merge")
    } else {
        base
    };
    names
        .into_iter()
        .fold(base, |scenario, name| scenario.with(name, Fact::Stranger))
}

/// Whether a job waits for an environment's reviewers, or has a step that looks at who is asking.
/// What such a step decides cannot be read from here, so it gets the benefit of the doubt; but a
/// step of the GPU job itself comes too late.
fn vets_the_author(job: &Job, is_gpu_job: bool) -> bool {
    let vetting = pattern!(concat!(
        r"(?i)head[._]repo\w*\.(fork|full_name)|author_association|collaborator|user-permission",
        r"|membership"
    ));
    let vets = |step: &Step| {
        step.action() != "actions/checkout" && vetting.is_match(&step.node.all_text())
    };
    job.has_environment || !is_gpu_job && job.has_step("vets the author", vets)
}

//! Which pull request a run is about.

use serde::Deserialize;

use super::client::{Answer, Client, encode};
use super::event::Event;
use super::failure::Failure;
use super::runner::variable;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Pull {
    pub number: u64,
    pub head: Branch,
    pub base: Branch,
    state: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Branch {
    pub sha: Option<String>,
    #[serde(rename = "ref")]
    pub name: String,
    /// Null once a fork is deleted.
    repo: Option<Repository>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Repository {
    full_name: String,
}

impl Branch {
    /// False only where both names are known, and differ.
    fn may_be_in(&self, repository: Option<&str>) -> bool {
        let both = self.repo.as_ref().zip(repository);
        both.is_none_or(|(own, other)| own.full_name.eq_ignore_ascii_case(other))
    }
}

/// How the event leads to a pull request.
pub enum Lead<'a> {
    Number(u64),
    /// A commit on a branch of this repository.
    Push {
        commit: String,
        branch: Option<String>,
    },
    /// The head of a finished run, which may be in a fork.
    Run {
        commit: &'a str,
        branch: Option<&'a str>,
        repository: Option<&'a str>,
    },
}

impl<'a> Lead<'a> {
    /// `None` for an event that cannot be about a pull request.
    pub fn of(event: &'a Event) -> Option<Self> {
        let reference = variable("GITHUB_REF").unwrap_or_default();
        match event.name.as_str() {
            "workflow_run" => Some(Self::Run {
                commit: event.text("/workflow_run/head_sha")?,
                branch: event.text("/workflow_run/head_branch"),
                repository: event.text("/workflow_run/head_repository/full_name"),
            }),
            "issue_comment" => {
                let number = event.number("/issue/number");
                number
                    .filter(|_| event.has("/issue/pull_request"))
                    .map(Self::Number)
            }
            "merge_group" => {
                // gh-readonly-queue/BASE/pr-NUMBER-SHA, where BASE may hold anything.
                let queue = event.text("/merge_group/head_ref").unwrap_or(&reference);
                let (number, _) = queue.rsplit_once("/pr-")?.1.split_once('-')?;
                number.parse().ok().map(Self::Number)
            }
            _ => {
                let in_reference = || {
                    reference
                        .strip_prefix("refs/pull/")?
                        .split('/')
                        .next()?
                        .parse()
                        .ok()
                };
                let number = event.number("/pull_request/number").or_else(in_reference);
                if number.is_some() || reference.starts_with("refs/tags/") {
                    return number.map(Self::Number);
                }
                Some(Self::Push {
                    commit: variable("GITHUB_SHA")?,
                    branch: reference.strip_prefix("refs/heads/").map(str::to_owned),
                })
            }
        }
    }

    /// The pull request as it is now, which may be newer than the event.
    pub fn follow(&self, event: &Event, client: &Client) -> Answer<Option<Pull>> {
        match self {
            Self::Number(number) => {
                let pull = match client.get(&format!("pulls/{number}")) {
                    // A token for issues alone can still comment. The event's head may be stale.
                    Err(Failure::Refused { .. }) => Pull {
                        head: Branch::default(),
                        ..event.part("pull_request").unwrap_or_default()
                    },
                    pull => pull?,
                };
                Ok(Some(Pull {
                    number: *number,
                    ..pull
                }))
            }
            Self::Push { commit, branch } => {
                // This lists merged ones too, and those that are stacked on the commit.
                let mut pulls: Vec<Pull> =
                    client.list(&format!("commits/{}/pulls", encode(commit)))?;
                let here = variable("GITHUB_REPOSITORY");
                pulls.retain(|pull| pull.state == "open" && pull.head.may_be_in(here.as_deref()));
                let on_branch = pulls
                    .iter()
                    .find(|pull| Some(&pull.head.name) == branch.as_ref());
                let at_head = pulls
                    .iter()
                    .find(|pull| pull.head.sha.as_ref() == Some(commit));
                Ok(on_branch.or(at_head).cloned())
            }
            Self::Run {
                commit,
                branch,
                repository,
            } => {
                // Anyone can push someone else's commit to their own fork, so the commit is not enough.
                let is_its_head = |pull: &Pull| {
                    pull.head.sha.as_deref() == Some(commit)
                        && pull.head.may_be_in(*repository)
                        && branch.is_none_or(|branch| branch == pull.head.name)
                };
                Ok(client.list("pulls")?.into_iter().find(is_its_head))
            }
        }
    }
}

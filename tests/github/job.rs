//! A job on the stand-in's pull request 7.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::stand_in::GitHub;
use crate::support::{Outcome, Project};

pub const HEAD: &str = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";
pub const BASE: &str = "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb";
pub const OTHER: &str = "cccccccccccccccccccccccccccccccccccccccc";

/// Scores against a baseline of 0.75, and how the comment shows them.
pub const PASS: (f64, &str) = (0.752, "75.2%");
pub const FAIL: (f64, &str) = (0.613, "61.3%");

pub struct Job {
    pub project: Project,
    environment: BTreeMap<&'static str, String>,
}

impl Job {
    pub fn new(github: &GitHub) -> Self {
        let project = Project::new().file("baseline.json", r#"{"n": 200, "exact_match": 0.75}"#);
        let (workspace, event) = (project.path(""), project.path("event.json"));
        let job = Self {
            project,
            environment: BTreeMap::new(),
        };
        job.env("GITHUB_ACTIONS", "true")
            .env("GITHUB_API_URL", &github.url)
            .env("GITHUB_SERVER_URL", &github.url)
            .env("GITHUB_REPOSITORY", "example/model")
            .env(
                "GITHUB_WORKFLOW_REF",
                "example/model/.github/workflows/eval.yml@refs/pull/7/merge",
            )
            .env("GITHUB_JOB", "eval")
            .env("GITHUB_RUN_ID", "100")
            .env("GITHUB_SHA", OTHER)
            .env("GITHUB_TOKEN", "job-token")
            .env("GITHUB_WORKSPACE", workspace.to_str().unwrap())
            .env("GITHUB_EVENT_PATH", event.to_str().unwrap())
            .at(HEAD, "example/model")
    }

    pub fn env(mut self, name: &'static str, value: &str) -> Self {
        self.environment.insert(name, value.to_owned());
        self
    }

    pub fn on(self, event: &str, payload: Value) -> Self {
        self.project.write("event.json", payload.to_string());
        self.env("GITHUB_EVENT_NAME", event)
    }

    /// A `pull_request` event for this head.
    pub fn at(self, commit: &str, repository: &str) -> Self {
        let head = json!({"sha": commit, "ref": "topic", "repo": {"full_name": repository}});
        self.on(
            "pull_request",
            json!({"pull_request": {"number": 7, "head": head}}),
        )
    }

    pub fn gpu_ci_in(&self, folder: &str, line: &str) -> Outcome {
        let mut command = self.project.command(&[]);
        command
            .args(shlex::split(line).unwrap())
            .envs(&self.environment);
        command
            .current_dir(self.project.path(folder))
            .output()
            .unwrap()
            .into()
    }

    pub fn gpu_ci(&self, line: &str) -> Outcome {
        self.gpu_ci_in("", line)
    }

    /// Leaves a report in `gpu-ci-out`.
    pub fn scores(self, (score, _): (f64, &str)) -> Self {
        let results = json!({"n": 200, "exact_match": score});
        self.project.write("results.json", results.to_string());
        self.gate().exits(i32::from(score < 0.74));
        self
    }

    pub fn gate(&self) -> Outcome {
        self.gpu_ci("gate --results results.json --baseline baseline.json --out gpu-ci-out")
    }

    /// However it goes, commenting succeeds and keeps the token to itself.
    #[track_caller]
    pub fn comment(&self, flags: &str) -> Outcome {
        self.gpu_ci(&format!("comment {flags}"))
            .exits(0)
            .never_says("-token")
    }
}

impl GitHub {
    pub fn bodies(&self) -> Vec<String> {
        let body = |comment: &Value| comment["body"].as_str().unwrap().to_owned();
        self.list("comments").iter().map(body).collect()
    }

    #[track_caller]
    pub fn only_comment(&self) -> String {
        let mut bodies = self.bodies();
        assert_eq!(bodies.len(), 1, "{bodies:#?}");
        bodies.remove(0)
    }

    /// There are as many comments as texts, and each holds its own.
    #[track_caller]
    pub fn shows(&self, texts: &[&str]) {
        let bodies = self.bodies();
        let each = bodies
            .iter()
            .zip(texts)
            .all(|(body, text)| body.contains(text));
        assert!(
            each && bodies.len() == texts.len(),
            "{texts:?} in {bodies:#?}"
        );
    }
}

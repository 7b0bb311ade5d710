//! A git repository in a temporary project.

use std::process::Command;

use serde_json::Value;

use crate::cases;
use crate::support::{Outcome, Project};

/// The suite whose eval hands in the tracked file `answers`.
pub const ANSWERS: &str =
    "--run 'echo $GPU_CI_SIDE >> $LOG; cp answers out.jsonl' --results out.jsonl";

/// The checkout is the project's folder `model`, so that other folders can lie beside it.
pub struct Repository {
    pub project: Project,
    /// Where commands run, below the project.
    pub folder: String,
}

impl Repository {
    pub fn new() -> Self {
        Self::in_project(Project::new())
    }

    pub fn in_project(project: Project) -> Self {
        let (log, temporary) = (project.path("log"), project.path("tmp"));
        let config =
            "[user]\nname = ci\nemail = ci@example.invalid\n[protocol \"file\"]\nallow = always\n";
        let config_path = project.path("gitconfig");
        let project = (project
            .file("log", "")
            .file("tmp/.keep", "")
            .file("gitconfig", config))
        .file("model/.gitignore", "out.*\ngpu-ci-out\n__pycache__\n")
        .env("LOG", log)
        .env("TMPDIR", temporary)
        .env("GIT_CONFIG_GLOBAL", config_path)
        .env("GIT_CONFIG_NOSYSTEM", "1");
        let repository = Self {
            project,
            folder: "model".to_owned(),
        };
        repository.sh("git init -q -b main");
        repository
    }

    /// One commit on `main` for each count of failing cases.
    pub fn failing(counts: &[usize]) -> Self {
        let repository = Self::new();
        for count in counts {
            repository.commit(&[("answers", &cases(*count))]);
        }
        repository
    }

    pub fn env(mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Self {
        self.project = self.project.env(name, value);
        self
    }

    /// As a step of a workflow that this event started.
    pub fn on(self, event: &str, payload: Value) -> Self {
        self.project.write("event.json", payload.to_string());
        let (path, head) = (self.project.path("event.json"), self.hash("HEAD"));
        (self
            .env("GITHUB_EVENT_NAME", event)
            .env("GITHUB_EVENT_PATH", path))
        .env("GITHUB_SHA", head)
    }

    pub fn on_pull_request(self, base: &str, head: &str) -> Self {
        let (base, head) = (self.hash(base), self.hash(head));
        let payload =
            serde_json::json!({"pull_request": {"base": {"sha": base}, "head": {"sha": head}}});
        self.on("pull_request", payload)
    }

    /// Goes on in a clone that holds one commit, as actions/checkout makes.
    pub fn shallow(mut self, branch: &str) -> Self {
        self.sh(&format!(
            "git clone -q --depth 1 --branch {branch} \"file://$PWD\" ../clone"
        ));
        self.folder = "clone".to_owned();
        self
    }

    pub fn write(&self, path: &str, content: &str) {
        self.project
            .write(&format!("{}/{path}", self.folder), content);
    }

    pub fn read(&self, path: &str) -> String {
        self.project.read(&format!("{}/{path}", self.folder))
    }

    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        files
            .iter()
            .for_each(|(path, content)| self.write(path, content));
        self.sh(
            "git add -A && git commit -q --allow-empty -m 'Change the model' && git rev-parse HEAD",
        )
    }

    pub fn hash(&self, revision: &str) -> String {
        self.sh(&format!("git rev-parse {revision}"))
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let mut command = self.project.program("bash");
        let output = command
            .args(["-ec", script])
            .current_dir(self.project.path(&self.folder))
            .output();
        Outcome::from(output.unwrap())
            .exits(0)
            .stdout
            .trim()
            .to_owned()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.project.command(&[]);
        command
            .args(shlex::split(line).unwrap())
            .arg("--no-require-gpu");
        command.current_dir(self.project.path(&self.folder));
        command
    }

    pub fn gpu_ci(&self, line: &str) -> Outcome {
        self.command(line).output().unwrap().into()
    }

    pub fn against(&self, revision: &str) -> Outcome {
        self.gpu_ci(&format!("run --against {revision} {ANSWERS}"))
    }

    /// The first suite of the last report.
    pub fn suite(&self) -> Value {
        self.report()["suites"][0].clone()
    }

    pub fn report(&self) -> Value {
        serde_json::from_str(&self.read("gpu-ci-out/report.json")).unwrap()
    }

    /// What the evals wrote to `$LOG`, on one line.
    pub fn log(&self) -> String {
        Vec::from_iter(self.project.read("log").lines()).join(" ")
    }
}

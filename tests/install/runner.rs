//! A bare runner with a copy of the action, whose release is on the stand-in for GitHub.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::json;

use crate::stand_in::GitHub;
use crate::support::{Outcome, Project, repository};

/// Released in place of the real binary, which is large. It leaves a trace of having run.
pub const PROGRAM: &str = "#!/bin/sh\necho ran >>\"$RUNNER_TEMP/trace\"\necho gpu-ci 1.2.3\n";

/// What the install may count on, besides a downloader.
const BARE: &str =
    "bash cut dirname gzip ln mkdir mktemp mv realpath rm sha256sum stat tar uname uniq wc";

pub struct Runner {
    pub project: Project,
    pub github: GitHub,
}

impl Runner {
    /// The action's source is version 1.2.3, and is not released.
    pub fn new() -> Self {
        let manifest = "[package]\nname = \"gpu-ci\"\nversion = \"1.2.3\"\nedition = \"2021\"\n";
        let lock = "version = 3\n\n[[package]]\nname = \"gpu-ci\"\nversion = \"1.2.3\"\n";
        let project = Project::new()
            .file("action/Cargo.toml", manifest)
            .file("action/Cargo.lock", lock)
            .file(
                "action/src/main.rs",
                "fn main() { println!(\"from source\") }",
            )
            .file("temp/trace", "");
        let runner = Self {
            project,
            github: GitHub::start(),
        };
        for script in ["action", "install", "lib", "pack", "publish"] {
            let text = fs::read_to_string(repository(&format!("dist/{script}.sh"))).unwrap();
            runner.script(&format!("action/dist/{script}.sh"), &text);
        }
        // Retries need not be waited for.
        runner.script("bin/sleep", "#!/bin/sh\n");
        assert!(BARE.split(' ').all(|tool| runner.provide(tool)));
        runner
    }

    /// Published by `example/gpu-ci`, on a runner that has python3.
    pub fn released() -> Self {
        let runner = Self::new();
        runner.release();
        assert!(runner.provide("python3"));
        runner
    }

    pub fn pack(&self) {
        self.project.write("program", PROGRAM);
        self.sh("action/dist/pack.sh releases/v1.2.3 $(uname -m)=program")
            .exits(0);
        self.github
            .set(json!({"releases": {"example/gpu-ci": self.project.path("releases")}}));
    }

    pub fn release(&self) {
        self.pack();
        self.sh("cp releases/v1.2.3/release.txt action/dist")
            .exits(0);
    }

    pub fn script(&self, path: &str, text: &str) {
        self.project.write(path, text);
        fs::set_permissions(self.project.path(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Puts a tool of this machine on the runner's PATH, if the machine has it.
    pub fn provide(&self, tool: &str) -> bool {
        let found = match tool {
            // A version manager's shim needs more than a bare PATH.
            "python3" => self.sh("python3 -c 'import sys; print(sys.executable)'"),
            _ => self.sh(&format!("command -v {tool}")),
        };
        found.code == Some(0)
            && symlink(
                found.stdout.trim(),
                self.project.path(&format!("bin/{tool}")),
            )
            .is_ok()
    }

    fn program(&self, program: &str) -> Command {
        let mut command = self.project.program(program);
        let files = [
            ("RUNNER_TOOL_CACHE", "cache"),
            ("RUNNER_TEMP", "temp"),
            ("GITHUB_PATH", "temp/path"),
            ("GITHUB_OUTPUT", "temp/outputs"),
            ("GITHUB_STEP_SUMMARY", "temp/summary"),
        ];
        command.envs(files.map(|(name, path)| (name, self.project.path(path))));
        command.envs(["GITHUB_SERVER_URL", "GITHUB_API_URL"].map(|name| (name, &self.github.url)));
        command.env("GITHUB_REPOSITORY", "example/gpu-ci");
        command
    }

    /// With all of this machine's tools.
    pub fn sh(&self, line: &str) -> Outcome {
        self.program("sh")
            .args(["-c", line])
            .output()
            .unwrap()
            .into()
    }

    /// A script of the action and its arguments, with the runner's tools alone.
    pub fn dist(&self, line: &str, environment: &[(&str, &str)]) -> Outcome {
        let mut bash = self.program("bash");
        bash.args(format!("action/dist/{line}").split(' '))
            .env("PATH", self.project.path("bin"));
        bash.envs(environment.iter().copied())
            .output()
            .unwrap()
            .into()
    }

    pub fn install(&self, environment: &[(&str, &str)]) -> Outcome {
        self.dist("install.sh", environment)
    }

    pub fn downloads(&self) -> usize {
        self.github.count("GET /_files/")
    }
}

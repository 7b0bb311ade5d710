//! A temporary project in which tests run the real binary.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_gpu-ci");

/// A path in this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path under `fixtures/`, as a command-line argument.
pub fn fixture(path: &str) -> String {
    repository("fixtures").join(path).display().to_string()
}

/// The folder of the stand-in driver, built once for each test binary.
static STAND_IN_DRIVER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("driver");
    let built = Command::new(fixture("driver/build")).arg(&folder).status();
    assert!(
        built.unwrap().success(),
        "the stand-in driver did not build"
    );
    folder
});

pub struct Project {
    root: TempDir,
    environment: Vec<(OsString, OsString)>,
}

impl Default for Project {
    fn default() -> Self {
        Self::new()
    }
}

impl Project {
    /// An empty project on a machine with no GPU, outside GitHub.
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let locks = root.path().join(".locks");
        let project = Self {
            root,
            environment: Vec::new(),
        };
        project.env("GPU_CI_LOCK_DIR", locks)
    }

    /// Gives the machine a stand-in GPU, such as `t4`.
    pub fn gpu(self, scenario: &str) -> Self {
        self.env("LD_LIBRARY_PATH", &*STAND_IN_DRIVER)
            .env("STAND_IN_GPU", scenario)
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.environment.push((name.into(), value.as_ref().into()));
        self
    }

    pub fn file(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    #[track_caller]
    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    /// A program in the project's folder. It inherits only `PATH` and `HOME`, so no test reaches
    /// the GitHub, proxy or GPU settings of the machine that runs it.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited = std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME");
        let mut command = Command::new(program);
        command
            .current_dir(self.root.path())
            .env_clear()
            .envs(inherited)
            .envs(self.environment.iter().cloned())
            .stdin(Stdio::null());
        command
    }

    /// Runs a step of a test's setup, which must succeed.
    #[track_caller]
    pub fn prepare(&self, script: &str) {
        let output = self.program("sh").args(["-c", script]).output().unwrap();
        Outcome::from(output).exits(0);
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs a command line, split as a shell would split it.
    pub fn gpu_ci(&self, line: &str) -> Outcome {
        let words = shlex::split(line).unwrap();
        self.run(&words.iter().map(String::as_str).collect::<Vec<_>>())
    }
}

/// What the user sees.
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Outcome {
    fn all(&self) -> String {
        format!("{}\n{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}", self.all());
        self
    }

    /// The text is on standard output or standard error.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.all().contains(text), "no {text:?} in\n{}", self.all());
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.all().contains(text), "{text:?} in\n{}", self.all());
        self
    }

    /// Standard output under `--format json`.
    #[track_caller]
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{}", self.all()))
    }

    /// A headline metric of the first suite, under `--format json`.
    #[track_caller]
    pub fn metric(&self, name: &str) -> Value {
        self.slice(name, Value::Null)
    }

    #[track_caller]
    pub fn slice(&self, name: &str, slice: impl Into<Value>) -> Value {
        let (report, slice) = (self.report(), slice.into());
        let mut metrics = report["suites"][0]["metrics"].as_array().unwrap().iter();
        let found = metrics.find(|metric| metric["name"] == name && metric["slice"] == slice);
        (found.cloned()).unwrap_or_else(|| panic!("no {name} of {slice} in\n{}", self.all()))
    }
}

#[track_caller]
pub fn assert_close(actual: &Value, expected: f64, within: f64) {
    let close = |actual: f64| (actual - expected).abs() <= within;
    assert!(
        actual.as_f64().is_some_and(close),
        "{actual} is not {expected}"
    );
}

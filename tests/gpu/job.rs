//! A gpu-ci that runs beside the test.

use std::fs::{self, File};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Outcome, Project};

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "never: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub struct Job<'a> {
    project: &'a Project,
    name: &'a str,
    process: Child,
}

impl<'a> Job<'a> {
    /// Its eval notes its GPUs, then stays until `finish` or the end of the project.
    pub fn start(project: &'a Project, name: &'a str, count: u32, mask: Option<&str>) -> Self {
        let eval = format!(
            "echo $CUDA_VISIBLE_DEVICES > {name}.gpus; \
             while [ -e {name}.gpus ] && [ ! -e {name}.done ]; do sleep 0.05; done"
        );
        let count = count.to_string();
        let mut command = project.command(&["run", "--format", "json", "--out", name]);
        let log =
            |stream| Stdio::from(File::create(project.path(&format!("{name}.{stream}"))).unwrap());
        command
            .args(["--gpu-count", &count, "--run", &eval])
            .envs(mask.map(|mask| ("CUDA_VISIBLE_DEVICES", mask)))
            .stdout(log("out"))
            .stderr(log("err"));
        let process = command.spawn().unwrap();
        Self {
            project,
            name,
            process,
        }
    }

    fn file(&self, kind: &str) -> String {
        let path = self.project.path(&format!("{}.{kind}", self.name));
        fs::read_to_string(path).unwrap_or_default()
    }

    pub fn has_started(&self) -> bool {
        self.file("gpus").ends_with('\n')
    }

    /// The eval's `CUDA_VISIBLE_DEVICES`, once it has started.
    #[track_caller]
    pub fn gpus(&self) -> String {
        eventually("the eval starts", || self.has_started());
        self.file("gpus").trim().to_owned()
    }

    #[track_caller]
    pub fn waits(self) -> Self {
        let waiting = || self.file("err").contains("waiting for");
        eventually("the job waits or starts", || {
            waiting() || self.has_started()
        });
        assert!(!self.has_started(), "{} did not wait", self.name);
        self
    }

    /// The PIDs of its children.
    pub fn children(&self) -> Vec<String> {
        let parent = format!("PPid:\t{}\n", self.process.id());
        let is_child = |pid: &String| {
            fs::read_to_string(format!("/proc/{pid}/status"))
                .is_ok_and(|text| text.contains(&parent))
        };
        let all = fs::read_dir("/proc").unwrap().flatten();
        all.filter_map(|entry| entry.file_name().into_string().ok())
            .filter(is_child)
            .collect()
    }

    pub fn libraries(&self) -> String {
        fs::read_to_string(format!("/proc/{}/maps", self.process.id())).unwrap()
    }

    pub fn signal(self, signal: Signal) -> Outcome {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
        self.outcome()
    }

    pub fn finish(self) -> Outcome {
        self.project.write(&format!("{}.done", self.name), "");
        self.outcome()
    }

    fn outcome(mut self) -> Outcome {
        eventually("the job ends", || {
            self.process.try_wait().unwrap().is_some()
        });
        Outcome {
            code: self.process.wait().unwrap().code(),
            stdout: self.file("out"),
            stderr: self.file("err"),
        }
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

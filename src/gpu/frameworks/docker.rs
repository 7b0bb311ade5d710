//! Whether docker can start a container that has the GPUs.

use std::process::Command;

use super::ask::{Ending, run};
use crate::config::Framework;
use crate::gpu::Claim;
use crate::gpu::wording::uuids;
use crate::notice::Notice;
use crate::sys::advice;

/// Any image with glibc will do: NVIDIA's container toolkit brings `nvidia-smi` with the GPU.
const IMAGE: &str = "ubuntu:24.04";

/// docker prints no JSON.
#[derive(serde::Deserialize)]
enum Never {}

pub fn check(claim: &Claim) -> Result<String, Notice> {
    // docker reads this value as CSV, so the quotes are part of it.
    let gpus = match claim.environment.is_empty() {
        true => "all".to_owned(),
        false => format!("\"device={}\"", uuids(&claim.runner.gpus).join(",")),
    };
    let mut command = Command::new("docker");
    command.args(["run", "--rm", "--gpus", &gpus, IMAGE, "nvidia-smi", "-L"]);
    let Ending::Exited { code, how, output } = run::<Never>(Framework::Docker, command, claim)?
    else {
        return Err(Notice::new("docker is not on PATH")
            .cause("It is not installed, or this job already runs in a container.")
            .fix("Install Docker and NVIDIA's container toolkit, or take docker out of `gpu.frameworks`."));
    };
    if code == Some(0) && output.iter().any(|line| line.starts_with("GPU ")) {
        return Ok(format!("a container of {IMAGE} sees the GPU"));
    }
    let reason = output
        .iter()
        .rfind(|line| !line.contains("--help"))
        .unwrap_or(&how);
    let (cause, fix) = explain(&output.join("\n").to_lowercase());
    let seen = format!("docker cannot run a container with a GPU: {reason}");
    Err(Notice::new(seen).cause(cause).fix(fix))
}

fn explain(output: &str) -> (&'static str, &'static str) {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| output.contains(phrase));
    if says(&["permission denied while trying to connect"]) {
        (
            "The runner's user may not use the Docker daemon.",
            advice::DOCKER_GROUP_FIX,
        )
    } else if says(&[
        "cannot connect to the docker daemon",
        "failed to connect to the docker",
    ]) {
        (
            "The Docker daemon is not running.",
            advice::DOCKER_START_FIX,
        )
    } else if says(&[
        "toomanyrequests",
        "pull access denied",
        "dial tcp",
        "failed to resolve",
        "registry-1",
    ]) {
        (
            "The image for the check cannot be pulled.",
            "Pull ubuntu:24.04 in an earlier step, or tag a local image that has glibc with that name.",
        )
    } else if says(&["failed to initialize nvml"]) {
        (
            "The container starts, but its cgroup denies it the GPU.",
            "Set `no-cgroups = false` in /etc/nvidia-container-runtime/config.toml, and restart Docker.",
        )
    } else {
        (
            "NVIDIA's container toolkit is missing, or Docker has not been set up for it.",
            advice::DOCKER_GPU_FIX,
        )
    }
}

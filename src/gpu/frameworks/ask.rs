//! Running a framework's check in a child process, under a deadline.

use std::io;
use std::process::Command;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use crate::config::Framework;
use crate::gpu::Claim;
use crate::gpu::child::{Child, Silence};
use crate::gpu::fault::Fault;
use crate::notice::Notice;
use crate::sys::process::end_with_parent;

/// Long enough to import TensorFlow from a cold disk, or to pull a small image.
pub const LIMIT: Duration = Duration::from_secs(180);

pub fn name(framework: Framework) -> &'static str {
    match framework {
        Framework::Torch => "torch",
        Framework::Jax => "jax",
        Framework::Tensorflow => "tensorflow",
        Framework::Docker => "docker",
    }
}

/// How a check's process ended.
pub enum Ending<T> {
    Answered(T),
    Exited {
        code: Option<i32>,
        how: String,
        output: Vec<String>,
    },
    NotInstalled,
}

pub fn run<T: DeserializeOwned>(
    framework: Framework,
    mut command: Command,
    claim: &Claim,
) -> Result<Ending<T>, Notice> {
    let program = command.get_program().display().to_string();
    command.envs(claim.environment.iter().cloned());
    // A check that hangs must not keep its GPU memory after gpu-ci is killed.
    end_with_parent(&mut command);
    let mut child = match Child::spawn(command) {
        Ok(child) => child,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Ending::NotInstalled),
        Err(error) => {
            return Err(Notice::new(format!("cannot start {program}: {error}"))
                .cause("The first one on PATH is not a program that this user can run.")
                .fix("Check PATH in this step."));
        }
    };
    child.dismiss();
    match child.next(Instant::now() + LIMIT) {
        Ok(answer) => Ok(Ending::Answered(answer)),
        Err(Silence::Ended(how)) => Ok(Ending::Exited {
            code: child.wait(Duration::ZERO).and_then(|status| status.code()),
            how,
            output: std::mem::take(&mut child.chatter),
        }),
        Err(Silence::Cancelled) => Err(Fault::Cancelled.into()),
        Err(Silence::TimedOut) => {
            let (name, seconds) = (name(framework), LIMIT.as_secs());
            Err(Notice::new(format!("{name} did not finish its check in {seconds} seconds"))
                .cause("A very slow disk or download, or kernels being compiled for a GPU that the build does not know.")
                .fix(format!("Try {name} by hand on the runner to see where it stops.")))
        }
    }
}

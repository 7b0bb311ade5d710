//! The server that an eval talks to: started, waited for, watched and always stopped.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::diagnosis::{self, AttemptOutcome, OomCounter};
use super::environment::Environment;
use super::output::Transcript;
use super::process::{Launcher, Process};
use super::ready::{Answer, Endpoint};
use super::{HEARTBEAT, Role, Setting, TICK, spoken};
use crate::config::Service;
use crate::notice::Notice;
use crate::{cancel, log};

const LINES_SHOWN: usize = 40;
/// A dying server closes its port before it exits.
const DYING: Duration = Duration::from_secs(2);
/// Time for a server to get over the last of the eval's load.
const RECOVERY: Duration = Duration::from_secs(5);

pub struct Server<'a> {
    pub launcher: Launcher<'a>,
    endpoint: Endpoint,
    timeout: Duration,
    running: Option<(Process, OomCounter)>,
}

impl<'a> Server<'a> {
    pub fn new(service: &'a Service, setting: &Setting) -> Result<Self> {
        Ok(Self {
            endpoint: Endpoint::parse(&service.ready)?,
            launcher: Launcher::new(Role::Service, &service.command, setting)?,
            timeout: service.timeout,
            running: None,
        })
    }

    /// Starts the service unless it is running. Gives the failure, if it does not come up.
    pub fn ensure_ready(&mut self, environment: &Environment) -> Result<Option<AttemptOutcome>> {
        if self.running.is_some() {
            return Ok(self.failure());
        }
        if self.endpoint.listens() {
            return Ok(Some(self.port_taken()));
        }
        log::progress(&format!(
            "starting the service, which logs to {}",
            self.launcher.log.path()
        ));
        let oom_counter = OomCounter::new();
        self.running = Some((self.launcher.start(environment)?, oom_counter));
        Ok(self.wait_until_ready())
    }

    pub fn has_exited(&mut self) -> bool {
        let running = self.running.as_mut();
        running.is_some_and(|(process, _)| process.wait(Duration::ZERO).is_some())
    }

    /// Why the service is no longer up, if it is not. It is then stopped, and a retry restarts it.
    pub fn failure(&mut self) -> Option<AttemptOutcome> {
        let is_down = |server: &mut Self| server.has_exited() || server.endpoint.refuses();
        let error = (!is_down(self)).then(|| self.lasting_error()).flatten();
        if is_down(self) {
            return Some(self.autopsy());
        }
        let message = format!("the service broke: {} answers {}", self.endpoint, error?);
        let transcript = self.stop_and_show_log();
        Some(diagnosis::explain(message, &self.launcher, &transcript))
    }

    /// A server whose engine has died may stay up, and answer everything with an error. Silence
    /// proves nothing: it may still be at work on a request that the eval gave up.
    fn lasting_error(&self) -> Option<u16> {
        let (deadline, answers) = (Instant::now() + RECOVERY, self.endpoint.poll());
        let mut errors = Vec::new();
        while Instant::now() < deadline && !cancel::requested() {
            match answers.recv_timeout(TICK) {
                Ok(Answer::Status(code @ 500..)) => errors.push(code),
                Ok(_) => return None,
                Err(_) => {}
            }
        }
        errors.pop().filter(|_| !errors.is_empty())
    }

    pub fn ask_to_stop(&mut self) {
        if let Some((process, _)) = &mut self.running {
            process.ask_to_stop();
        }
    }

    pub fn stop(&mut self) -> Transcript {
        let running = self.running.take();
        running.map_or_else(Transcript::default, |(process, _)| {
            self.launcher.end(process, || ())
        })
    }

    fn wait_until_ready(&mut self) -> Option<AttemptOutcome> {
        let (begun, answers) = (Instant::now(), self.endpoint.poll());
        let (mut last, mut heartbeat) = (Answer::NoListener, HEARTBEAT);
        loop {
            last = answers.recv_timeout(TICK).unwrap_or(last);
            let waited = begun.elapsed();
            if cancel::requested() {
                return Some(AttemptOutcome::cancelled(&self.launcher));
            } else if self.has_exited() {
                return Some(self.autopsy());
            } else if last.is_ready() {
                log::progress(&format!("the service is ready after {}", spoken(waited)));
                return None;
            } else if waited >= self.timeout {
                return Some(self.never_ready(last));
            } else if waited >= heartbeat {
                log::progress(&format!(
                    "the service is still starting after {}",
                    spoken(waited)
                ));
                heartbeat += HEARTBEAT;
            }
        }
    }

    fn autopsy(&mut self) -> AttemptOutcome {
        let running = self.running.as_mut();
        let exit =
            running.and_then(|(process, oom_counter)| Some((process.wait(DYING)?, *oom_counter)));
        let transcript = self.stop_and_show_log();
        let log = self.launcher.log.path();
        match exit {
            Some((status, _)) if status.success() => AttemptOutcome::crashed(
                Notice::new("the service exited with code 0 while it was still needed").fix(format!(
                    "Keep the server in the foreground (`docker run` without `-d`) until gpu-ci \
                     stops it. Its log is {log}."
                )),
            ),
            Some((status, oom_counter)) => oom_counter.diagnose(&self.launcher, status, &transcript),
            None => AttemptOutcome::crashed(
                Notice::new(format!("the service stopped listening at {}", self.endpoint))
                    .fix(format!("Its log is {log}.")),
            ),
        }
    }

    fn never_ready(&mut self, last: Answer) -> AttemptOutcome {
        self.stop_and_show_log();
        let endpoint = &self.endpoint;
        let cause = match last {
            Answer::NoListener => format!("Nothing listened at {endpoint}."),
            Answer::Silence => format!("{endpoint} took the connection and gave no HTTP answer."),
            Answer::Status(code) => format!("{endpoint} answered {code}, and `ready` needs 2xx."),
        };
        let message = format!("the service was not ready after {}", spoken(self.timeout));
        AttemptOutcome::crashed(Notice::new(message).cause(cause).fix(format!(
            "Check the port and path in `ready`, or raise the service's `timeout`. Its log is {}.",
            self.launcher.log.path()
        )))
    }

    fn port_taken(&self) -> AttemptOutcome {
        let message = format!("something already listens at {}", self.endpoint);
        let notice = Notice::new(message)
            .cause("The service was not started: the eval would have scored that server instead.")
            .fix("Stop the server that another job left, or give this one another port.");
        AttemptOutcome {
            transient: true,
            ..AttemptOutcome::crashed(notice)
        }
    }

    fn stop_and_show_log(&mut self) -> Transcript {
        let transcript = self.stop();
        log::progress(&format!("the end of {}:", self.launcher.log.path()));
        transcript.show_end(LINES_SHOWN);
        transcript
    }
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        self.stop();
    }
}

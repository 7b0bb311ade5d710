//! The hidden `supervise` command: the parent of one eval or service. As a subreaper it inherits
//! every orphan, so its descendants are exactly the tree to end, however they detached.
//!
//! Its standard input is a socket to gpu-ci. It writes the command's wait status there, and ends
//! the tree when the socket closes, which happens even if gpu-ci is killed. It shares the locks of
//! the GPU lease, which therefore lasts until the tree is gone.

use std::collections::HashMap;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::io::Errno;
use rustix::process::{self, Pid, Signal, WaitOptions};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::descriptors;

pub const DETACHING_ROLE: &str = "service";

/// Lets a `>(tee results.json)` finish what the command gave it.
const LINGER: Duration = Duration::from_millis(250);
/// From SIGTERM to SIGKILL. A cancelled job has 7.5 s for this and its report.
pub const GRACE: Duration = Duration::from_secs(3);
/// A killed process can take seconds to hand its GPU memory back.
const LAST_WAIT: Duration = Duration::from_secs(20);
const KILL_EVERY: Duration = Duration::from_millis(50);

enum Event {
    /// The command itself ended, with this wait status.
    Exited(i32),
    /// No descendant is left.
    Emptied,
    Stop,
}

/// Takes a role and a command line, and gives nothing without them. Whether no process is left.
pub fn supervise(arguments: &[String]) -> Option<io::Result<bool>> {
    let [role, program, arguments @ ..] = arguments else {
        return None;
    };
    let mut command = Command::new(program);
    // In a group of its own, the command's `kill 0` spares this process.
    (command.args(arguments).stdin(Stdio::null())).process_group(0);
    let named = |error| io::Error::other(format!("cannot run {program}: {error}"));
    Some(run(&mut command, role == DETACHING_ROLE).map_err(named))
}

fn run(command: &mut Command, may_detach: bool) -> io::Result<bool> {
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    socket.local_addr()?;
    descriptors::withhold(command)?;
    // A signal to gpu-ci's group, from a terminal or a runner, must leave someone to clean up.
    process::setsid()?;
    #[cfg(target_os = "linux")]
    process::set_child_subreaper(Some(process::getpid()))?;

    let (sender, events) = mpsc::channel();
    watch_for_stop(&sender)?;
    let leader = Pid::from_child(&command.spawn()?);
    thread::spawn(move || reap(leader, &sender));

    let (mut status, mut emptied) = (None, false);
    for event in &events {
        match event {
            Event::Exited(raw) => status = Some(raw),
            Event::Emptied => emptied = true,
            Event::Stop => break,
        }
        // A service that put itself in the background lives as long as any of its processes.
        let detached = may_detach && status == Some(0) && !emptied;
        if let Some(raw) = status.filter(|_| !detached) {
            let _ = socket.write_all(&raw.to_ne_bytes());
            emptied = emptied || empties_within(&events, LINGER);
            break;
        }
    }
    Ok(emptied || end_tree(&events))
}

fn watch_for_stop(sender: &Sender<Event>) -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    let (on_signal, on_close) = (sender.clone(), sender.clone());
    thread::spawn(move || {
        for _ in signals.forever() {
            let _ = on_signal.send(Event::Stop);
        }
    });
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        on_close.send(Event::Stop)
    });
    Ok(())
}

fn reap(leader: Pid, sender: &Sender<Event>) {
    loop {
        match process::wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid == leader => {
                let _ = sender.send(Event::Exited(status.as_raw()));
            }
            Ok(_) | Err(Errno::INTR) => {}
            Err(_) => break,
        }
    }
    let _ = sender.send(Event::Emptied);
}

fn empties_within(events: &Receiver<Event>, limit: Duration) -> bool {
    let deadline = Instant::now() + limit;
    let next = || events.recv_timeout(deadline.saturating_duration_since(Instant::now()));
    std::iter::from_fn(|| next().ok()).any(|event| matches!(event, Event::Emptied))
}

fn end_tree(events: &Receiver<Event>) -> bool {
    // A stopped process acts on SIGTERM only once it is continued.
    signal_descendants(&[Signal::TERM, Signal::CONT]);
    if empties_within(events, GRACE) {
        return true;
    }
    let deadline = Instant::now() + LAST_WAIT;
    while Instant::now() < deadline {
        signal_descendants(&[Signal::KILL]);
        if empties_within(events, KILL_EVERY) {
            return true;
        }
    }
    false
}

/// Parents first, so that a launcher is not left to restart its workers.
fn signal_descendants(signals: &[Signal]) {
    let mut children: HashMap<Pid, Vec<Pid>> = HashMap::new();
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    for (pid, parent) in entries.filter_map(|entry| with_parent(&entry)) {
        children.entry(parent).or_default().push(pid);
    }
    let mut pending = children.remove(&process::getpid()).unwrap_or_default();
    while let Some(pid) = pending.pop() {
        for signal in signals {
            let _ = process::kill_process(pid, *signal);
        }
        pending.extend(children.remove(&pid).unwrap_or_default());
    }
}

fn with_parent(entry: &fs::DirEntry) -> Option<(Pid, Pid)> {
    let parse = |digits: &str| Pid::from_raw(digits.parse().ok()?);
    let pid = parse(entry.file_name().to_str()?)?;
    let stat = fs::read(entry.path().join("stat")).ok()?;
    // `pid (name) state parent …`, where the name may hold any bytes.
    let stat = String::from_utf8_lossy(&stat);
    let parent = stat.rsplit_once(')')?.1.split_whitespace().nth(1)?;
    Some((pid, parse(parent)?))
}

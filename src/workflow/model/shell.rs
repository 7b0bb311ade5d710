//! Whether a command's failure fails its step. Whatever cannot be followed is taken to.

use super::script::Command;
use super::{Job, Step, Workflow};
use crate::pattern::pattern;
use crate::workflow::words::names_windows;

/// What a step's shell does about failures, at some point of its script.
#[derive(Clone)]
pub struct Shell {
    /// What left it without `errexit`, if anything has.
    carries_on: Option<String>,
    pipefail: bool,
}

impl Shell {
    /// `None` for PowerShell, Python and the like.
    pub fn of(workflow: &Workflow, job: &Job, step: &Step) -> Option<Self> {
        let defaults = [&job.node, &workflow.root].map(|scope| scope.get("defaults").get("run"));
        let scopes = [&step.node].into_iter().chain(defaults);
        let mut names = scopes.map(|scope| scope.get("shell").text());
        let name = names.find(|name| !name.is_empty()).unwrap_or_default();
        let mut shell = Self {
            carries_on: None,
            // The runner sets it only where `bash` is asked for by name.
            pipefail: name == "bash",
        };
        match name {
            "" if job.labels.iter().any(|label| names_windows(label)) => return None,
            "" | "bash" | "sh" => {}
            // A command line of the user's own gets none of the runner's options.
            _ => {
                let options = pattern!(r"^\S*\b(?:ba|z)?sh\s(.*)").captures(name)?;
                shell.carries_on = Some(format!("shell: {name}"));
                shell.set(&options[1]);
            }
        }
        Some(shell)
    }

    fn set(&mut self, options: &str) {
        for option in pattern!(r"(?:^|\s)([-+])([a-z]+)(?:\s+([a-z]+))?").captures_iter(options) {
            let on = &option[1] == "-";
            let long = option.get(3).map_or("", |long| long.as_str());
            if option[2].contains('e') || long == "errexit" {
                self.carries_on = (!on).then(|| "set +e".to_owned());
            }
            if long == "pipefail" {
                self.pipefail = on;
            }
        }
    }

    /// The words that make the step pass although this one of its commands fails.
    pub fn swallows(&self, commands: &[Command], index: usize) -> Option<String> {
        let mut shell = self.clone();
        for earlier in &commands[..index] {
            if let Some(options) = earlier.bare.strip_prefix("set ") {
                shell.set(options);
            } else if pattern!(r"^trap\s.*\bERR\b").is_match(&earlier.bare) {
                return None;
            }
        }
        let mut list = commands[..index].iter().rev();
        let start = index - list.position(ends_list).unwrap_or(index);
        if pattern!(r"^(if|elif|while|until|!)\s").is_match(&commands[start].bare) {
            return None;
        }
        shell.follow(&commands[index..])
    }

    /// Follows the failure of the first command through those after it.
    fn follow(mut self, mut commands: &[Command]) -> Option<String> {
        let mut skipping = false;
        while let [current, rest @ ..] = commands {
            let next = rest.first()?;
            match current.joint {
                "|" if skipping || self.pipefail => {}
                "|" => {
                    let filter = pattern!(r"^(tee|cat|head|tail|sed|ts)\b").find(&next.bare)?;
                    let is_read = rest.iter().any(|later| later.text.contains("PIPESTATUS"));
                    return (!is_read).then(|| format!("| {}", filter.as_str()));
                }
                "||" => return excuse(rest).map(|words| format!("|| {words}")),
                // `errexit` spares all of a list but its last command.
                "&&" => {
                    self.carries_on.get_or_insert_with(|| "&&".to_owned());
                    skipping = true;
                }
                ";" if pattern!(r"^(fi|done|esac|[})])(\s|$)").is_match(&next.bare) => {
                    skipping = false;
                }
                ";" if pattern!(r"^(else|elif\s.*|exit|return)$").is_match(&next.bare) => break,
                ";" => return self.carries_on.filter(|_| !uses_status(rest)),
                _ => break,
            }
            commands = rest;
        }
        None
    }
}

fn ends_list(command: &Command) -> bool {
    !["|", "||", "&&"].contains(&command.joint)
}

/// How the commands after `||` begin, if they do nothing about the failure.
fn excuse(commands: &[Command]) -> Option<String> {
    let first = &commands[0].bare;
    let closes = |command: &Command| command.bare.ends_with(['}', ')']);
    let last = if first.starts_with(['{', '(']) {
        commands.iter().position(closes)?
    } else {
        commands.iter().position(ends_list)?
    };
    let is_idle = |(index, command): (usize, &Command)| {
        pattern!(r"^[{(\s]*(true|:|exit 0)?[\s})]*$").is_match(&command.bare)
            || only_prints(command)
            || assigned(command).is_some_and(|name| !is_used(name, &commands[index + 1..]))
    };
    let words = pattern!(r"exit 0|[\w:]+=?").find(first);
    (commands[..=last].iter().enumerate().all(is_idle))
        .then(|| words.map_or("{", |words| words.as_str()).to_owned())
}

/// Whether the first command takes the last one's status, and something comes of it.
fn uses_status(commands: &[Command]) -> bool {
    let first = &commands[0];
    pattern!(r"\$\?|PIPESTATUS").is_match(&first.text)
        && !only_prints(first)
        && assigned(first).is_none_or(|name| is_used(name, &commands[1..]))
}

fn assigned(command: &Command) -> Option<&str> {
    let assignment = pattern!(r"^[{(\s]*(\w+)=\S*$").captures(&command.bare)?;
    Some(assignment.get(1)?.as_str())
}

fn is_used(variable: &str, commands: &[Command]) -> bool {
    let mut acting = commands.iter().filter(|command| !only_prints(command));
    acting.any(|command| {
        let mut words = pattern!(r"\w+").find_iter(&command.text);
        words.any(|word| word.as_str() == variable)
    })
}

/// Whether it writes to the log or the summary, and not to a file that a later step may read.
fn only_prints(command: &Command) -> bool {
    let to_file = command.joint == "|" || pattern!(r">[^&]").is_match(&command.bare);
    pattern!(r"^[{(\s]*(echo|printf)\b").is_match(&command.bare)
        && (!to_file || command.text.contains("GITHUB_STEP_SUMMARY"))
}

//! One step: the action that it uses, or the commands that it runs.

use super::{Command, Document, script};
use crate::pattern::pattern;
use crate::workflow::yaml::Node;

/// The inputs of `action.yml`, which tell `uses: ./` in this project from the same in another.
const OUR_INPUTS: &str = "command run results baseline against setup records budget determinism tolerance timeout gpu \
    min-memory frameworks require-gpu config suite shard out working-directory comment comment-key token binary mirror";

pub struct Step {
    pub node: Node,
    /// Whether it uses the gpu-ci action.
    pub is_ours: bool,
    /// Its shell script, without comments and with continued lines joined.
    pub script: String,
    /// The source of the action that it uses, if that is in the repository.
    local_action: Option<String>,
}

impl Step {
    pub(super) fn new(workflow: &Document, node: Node) -> Self {
        let uses = node.get("uses").text();
        let local_action = workflow.local_action(uses);
        let is_ours = match (uses, &local_action) {
            ("./" | "./.", Some(source)) => source.contains("gpu-ci"),
            ("./" | "./.", None) => (node.get("with").entries().iter())
                .all(|(input, _)| OUR_INPUTS.split(' ').any(|ours| ours == input)),
            _ => pattern!(r"(?i)^([^/]+/gpu-ci@|\./(.*/)?\.?gpu-ci/?$)").is_match(uses),
        };
        let mut step = Self {
            node,
            is_ours,
            script: String::new(),
            local_action,
        };
        let code = pattern!(r"(?m)(^|\s)#\s.*$|^\s*#.*$").replace_all(step.run().text(), "");
        step.script = code.replace("\\\n", " ");
        step
    }

    /// Where its script is written.
    pub fn run(&self) -> &Node {
        (if self.is_ours {
            self.node.get("with")
        } else {
            &self.node
        })
        .get("run")
    }

    /// The commands that the runner's shell is given.
    pub fn commands(&self) -> Vec<Command> {
        script::commands(self.node.get("run").text())
    }

    /// The action that it uses, in lower case and without its ref.
    pub fn action(&self) -> String {
        let uses = self.node.get("uses").text();
        uses.split('@').next().unwrap_or(uses).to_lowercase()
    }

    pub fn input(&self, name: &str) -> &str {
        self.node.get("with").get(name).text()
    }

    /// Its `if`.
    pub fn condition(&self) -> &str {
        self.node.get("if").text()
    }

    /// Whether it is our action, doing this command.
    pub fn is_our(&self, command: &str) -> bool {
        self.is_ours
            && (self.input("command") == command
                || self.input("command").is_empty() && command == "run")
    }

    /// Whether its script calls gpu-ci with one of these commands.
    pub fn runs_ours(&self, commands: &[&str]) -> bool {
        let mut calls = pattern!(r"(?m)(?:^|[\s/;&(])gpu-ci\s+(\w+)").captures_iter(&self.script);
        calls.any(|call| commands.contains(&&call[1]))
    }

    /// Whether it builds an image, or gives one a name on this machine.
    pub fn makes_image(&self) -> bool {
        pattern!(r"\b(docker|podman)\s+(buildx?|load|tag|compose)\b").is_match(&self.script)
            || pattern!(r"^docker/(build-push|bake)-action$").is_match(&self.action())
    }

    /// Whether it fails on a machine that has no working GPU.
    pub fn asserts_gpu(&self) -> bool {
        if self.is_our("run") && self.input("require-gpu") != "false" {
            return true;
        }
        let check = pattern!(concat!(
            r"\b(nvidia|rocm|amd|xpu)-smi\b|\brocminfo\b|\bdeviceQuery\b|\bgpu-ci\s+(doctor|run)\b",
            r"|\b(assert|exit|raise|if not)\b.*((cuda|xpu)\.(is_available|device_count)|CUDA\.functional",
            r"|list_physical_devices|default_backend|jax\.devices)",
            r"|(cuda|xpu)\.(get_device_name|get_device_properties|init)\(|jax\.devices\(.(gpu|cuda)"
        ));
        let excused = pattern!(r"\|\|\s*(true|:|echo[^;]*)\s*$|--no-require-gpu");
        let local = self.local_action.as_deref().filter(|_| !self.is_ours);
        let mut lines = self.script.lines().chain(local.unwrap_or_default().lines());
        lines.any(|line| check.is_match(line) && !excused.is_match(line))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workflow::yaml;

    #[test]
    fn the_known_inputs_are_those_of_the_action() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/action.yml");
        let action = yaml::parse(path, &std::fs::read_to_string(path).unwrap()).unwrap();
        let mut declared: Vec<_> = action
            .get("inputs")
            .entries()
            .iter()
            .map(|(key, _)| key)
            .collect();
        let mut known: Vec<_> = OUR_INPUTS.split(' ').collect();
        declared.sort();
        known.sort();
        assert_eq!(declared, known);
    }
}

//! The baselines that a scaffolded workflow gates against.

use super::{quote, repository};
use crate::workflow::yaml::Node;

pub struct Baseline {
    /// Empty when there is no config file to name one.
    suite: String,
    pub path: String,
}

impl Baseline {
    pub fn at(path: &str) -> Self {
        Self {
            suite: String::new(),
            path: path.to_owned(),
        }
    }

    pub fn of_suite(suite: &Node) -> Option<Self> {
        let path = suite.get("baseline").text();
        (!path.is_empty()).then(|| Self {
            suite: suite.get("name").text().to_owned(),
            ..Self::at(path)
        })
    }

    pub fn exists(&self) -> bool {
        let any_gpu = glob::Pattern::escape(&self.path).replace("{gpu}", "*");
        repository::matching(&[&any_gpu]).next().is_some()
    }

    /// The command that writes it where a gate would have proposed it.
    pub fn record_command(&self, flags: &str) -> String {
        let mut command = format!("gpu-ci baseline --runs 3{flags}");
        if !self.suite.is_empty() {
            command += &format!(" --suite={}", quote::word(&self.suite));
        }
        let output = quote::word(&format!("gpu-ci-out/baselines/{}", self.path));
        format!("{command} --output {output}")
    }
}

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

    /// The command that writes it where a gate would have proposed it. Without a config, the
    /// workflow gives it the gate's own inputs as variables.
    pub fn record_command(&self, configured: bool, gpu: Option<&str>) -> String {
        let mut words = vec!["gpu-ci baseline --runs 3".to_owned()];
        if configured {
            let suite = Some(&self.suite).filter(|name| !name.is_empty());
            let output = format!("gpu-ci-out/baselines/{}", self.path);
            words.extend(gpu.map(|gpu| format!("--gpu={}", quote::word(gpu))));
            words.extend(suite.map(|name| format!("--suite={}", quote::word(name))));
            words.push(format!("--output {}", quote::word(&output)));
        } else {
            words.extend(gpu.map(|_| r#"--gpu="$GPU""#.to_owned()));
            words.push(r#"--run="$EVAL" --results="$RESULTS" --timeout="$TIMEOUT""#.to_owned());
            words.push(
                r#"--baseline="$BASELINE" --output "gpu-ci-out/baselines/$BASELINE""#.to_owned(),
            );
        }
        words.join(" ")
    }
}

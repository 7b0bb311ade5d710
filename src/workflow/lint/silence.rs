//! Comments that silence rules: `# gpu-ci: ignore[no-timeout, default-shm]`.

use super::rules;
use crate::notice::Notice;
use crate::pattern::pattern;

pub struct Silences(Vec<Silence>);

struct Silence {
    rule: String,
    written_on: usize,
    /// The line that it speaks of; `None` for the whole file.
    target: Option<usize>,
}

impl Silences {
    /// A comment speaks of its own line. Alone on a line it speaks of the next line of YAML, and
    /// above all YAML, of the file.
    pub fn read(text: &str) -> Self {
        let lines: Vec<_> = text.lines().collect();
        let is_yaml = |line: &&str| !pattern!(r"^\s*(#.*|---\s*)?$").is_match(line);
        let first = lines.iter().position(is_yaml).unwrap_or(lines.len());
        let mut silences = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let Some(comment) = pattern!(r"#.*\bgpu-ci:\s*ignore\[([^\]]*)\]").captures(line)
            else {
                continue;
            };
            let below = lines[index..].iter().position(is_yaml).unwrap_or_default();
            silences.extend(comment[1].split(',').map(|rule| Silence {
                rule: rule.trim().to_owned(),
                written_on: index + 1,
                target: (index >= first).then_some(index + below + 1),
            }));
        }
        Self(silences)
    }

    pub fn cover(&self, rule: &str, lines: &[usize]) -> bool {
        let mut named = self.0.iter().filter(|silence| silence.rule == rule);
        named.any(|silence| silence.target.is_none_or(|line| lines.contains(&line)))
    }

    pub fn misspelt(&self, file: &str) -> impl Iterator<Item = Notice> {
        self.0.iter().filter_map(move |silence| {
            let ids = rules::ALL.iter().map(|rule| rule.id);
            let nearest = ids.min_by_key(|id| strsim::levenshtein(id, &silence.rule))?;
            let Silence {
                rule, written_on, ..
            } = silence;
            (nearest != rule).then(|| {
                Notice::new(format!(
                    "{file}:{written_on}: there is no rule `{rule}` to ignore"
                ))
                .fix(format!("The nearest is `{nearest}`."))
            })
        })
    }
}

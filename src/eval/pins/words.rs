//! A command, read roughly: what is found in it only ever adds a note to the report.

const PYTHON_TOOLS: [&str; 6] = [
    "pytest",
    "torchrun",
    "accelerate",
    "lm_eval",
    "lm-eval",
    "vllm",
];

pub struct Words<'a> {
    pub text: &'a str,
    words: Vec<&'a str>,
}

impl<'a> Words<'a> {
    pub fn of(text: &'a str) -> Self {
        // Brackets stay, so that `PYTHONPATH=$(pwd):$PYTHONPATH` is one word.
        let words = text.split(|c: char| c.is_whitespace() || ";&|".contains(c));
        let words = words.filter(|word| !word.is_empty()).collect();
        Self { text, words }
    }

    pub fn starts_container(&self) -> bool {
        let engine = |word: &str| matches!(program(word), "docker" | "podman" | "nerdctl");
        let starts = |word: &str| matches!(word, "run" | "exec" | "compose");
        (self.words.windows(2)).any(|pair| engine(pair[0]) && starts(pair[1]))
    }

    /// The values that it gives a variable.
    pub fn assigned(&self, name: &str) -> impl Iterator<Item = &str> {
        (self.words.iter()).filter_map(move |word| word.strip_prefix(name)?.strip_prefix('='))
    }

    pub fn replaces_python_path(&self) -> bool {
        self.assigned("PYTHONPATH")
            .any(|value| !value.contains("PYTHONPATH"))
    }

    pub fn isolates_python(&self) -> bool {
        let isolates = |flags: &&str| !flags.starts_with("--") && flags.contains(['I', 'E', 'S']);
        let is_switch = |word: &&&str| {
            word.starts_with('-') && !word.starts_with("-W") && !word.starts_with("-X")
        };
        (0..self.words.len())
            .filter(|&at| is_python(self.words[at]))
            .any(|at| {
                self.words[at + 1..]
                    .iter()
                    .take_while(is_switch)
                    .any(isolates)
            })
    }

    pub fn runs_python(&self) -> bool {
        (self.words.iter()).any(|word| is_python(word) || PYTHON_TOOLS.contains(&program(word)))
    }
}

fn program(word: &str) -> &str {
    let name = word.rsplit(['/', '\\', '(']).next().unwrap_or(word);
    name.trim_end_matches(".exe")
}

fn is_python(word: &str) -> bool {
    let version = program(word).strip_prefix("python");
    version.is_some_and(|version| version.chars().all(|c| c.is_ascii_digit() || c == '.'))
}

//! Whether an `if` can hold in a situation of which only some facts are known.

use std::iter::Peekable;
use std::vec;

use crate::pattern::pattern;

/// Deeper than GitHub allows, and shallow enough for the stack.
const MAX_DEPTH: usize = 64;

/// How the jobs or steps before this one ended.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Success,
    Failure,
    Cancelled,
}

#[derive(Clone, PartialEq)]
pub enum Fact {
    Unknown,
    Flag(bool),
    Text(String),
    /// The name of someone or something that the workflow has never heard of: equal to nothing.
    Stranger,
}

impl Fact {
    fn truth(&self) -> Option<bool> {
        match self {
            Self::Unknown => None,
            Self::Flag(flag) => Some(*flag),
            Self::Text(text) => Some(!text.is_empty()),
            Self::Stranger => Some(true),
        }
    }

    fn from_truth(truth: Option<bool>) -> Self {
        truth.map_or(Self::Unknown, Self::Flag)
    }

    fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Stranger, _) | (_, Self::Stranger) => Some(false),
            (Self::Text(left), Self::Text(right)) => Some(left.eq_ignore_ascii_case(right)),
            (Self::Flag(left), Self::Flag(right)) => Some(left == right),
            _ => None,
        }
    }
}

#[derive(Clone, Default)]
pub struct Scenario {
    status: Status,
    /// By the end of a context's path, such as `.head.repo.fork`.
    facts: Vec<(String, Fact)>,
}

impl Scenario {
    pub fn after(status: Status) -> Self {
        let facts = Vec::new();
        Self { status, facts }
    }

    pub fn on(event: &str) -> Self {
        Self::default().with_text("github.event_name", event)
    }

    pub fn with_text(self, path: &str, text: &str) -> Self {
        self.with(path, Fact::Text(text.to_owned()))
    }

    pub(super) fn with(mut self, path: &str, fact: Fact) -> Self {
        self.facts.push((path.to_lowercase(), fact));
        self
    }

    /// False only when the job or step is surely skipped.
    pub fn allows(&self, condition: &str) -> bool {
        if self.status != Status::Success && !Self::checks_status(condition) {
            return false;
        }
        condition.is_empty()
            || self.evaluate(condition).and_then(|value| value.truth()) != Some(false)
    }

    /// The text that a `${{ … }}` surely gives.
    pub(super) fn text_of(&self, expression: &str) -> Option<String> {
        match self.evaluate(expression)? {
            Fact::Text(text) => Some(text),
            _ => None,
        }
    }

    fn evaluate(&self, written: &str) -> Option<Fact> {
        let whole = pattern!(r"(?s)^\s*\$\{\{(.*)\}\}\s*$").captures(written);
        let expression = whole.as_ref().map_or(written, |whole| &whole[1]);
        let tokens = pattern!(r"'(?:[^']|'')*'|[\w.*-]+|&&|\|\||[=!<>]=|\S").find_iter(expression);
        let tokens: Vec<_> = tokens.map(|token| token.as_str()).collect();
        let mut reader = Reader {
            scenario: self,
            tokens: tokens.into_iter().peekable(),
            depth: 0,
        };
        reader.any_of().filter(|_| reader.tokens.next().is_none())
    }

    /// Without a status function, a condition holds only after success.
    pub fn checks_status(condition: &str) -> bool {
        condition.contains('(')
            && pattern!(r"(?i)\b(always|success|failure|cancelled)\(").is_match(condition)
    }

    fn fact(&self, path: &str) -> Fact {
        let known = self.facts.iter().find(|(end, _)| path.ends_with(end));
        known.map_or(Fact::Unknown, |(_, fact)| fact.clone())
    }

    fn call(&self, function: &str, arguments: &[Fact]) -> Fact {
        Fact::from_truth(match (function, arguments) {
            ("always", _) => Some(true),
            ("success", _) => Some(self.status == Status::Success),
            ("failure", _) => Some(self.status == Status::Failure),
            ("cancelled", _) => Some(self.status == Status::Cancelled),
            ("fromjson" | "tojson" | "join", [first, ..]) => return first.clone(),
            ("contains" | "startswith" | "endswith", [whole, part]) => match (whole, part) {
                (Fact::Stranger, _) | (_, Fact::Stranger) => Some(false),
                (Fact::Text(whole), Fact::Text(part)) => {
                    let (whole, part) = (whole.to_lowercase(), part.to_lowercase());
                    Some(match function {
                        "contains" => whole.contains(&part),
                        "startswith" => whole.starts_with(&part),
                        _ => whole.ends_with(&part),
                    })
                }
                _ => None,
            },
            _ => None,
        })
    }
}

/// Evaluates as it parses. `None` is a syntax that it does not know.
struct Reader<'a> {
    scenario: &'a Scenario,
    tokens: Peekable<vec::IntoIter<&'a str>>,
    depth: usize,
}

impl Reader<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.tokens.next_if_eq(&token).is_some()
    }

    fn any_of(&mut self) -> Option<Fact> {
        self.joined("||", true, Self::all_of)
    }

    fn all_of(&mut self) -> Option<Fact> {
        self.joined("&&", false, Self::comparison)
    }

    /// One operand whose truth is `deciding` settles the whole, even beside unknown ones.
    fn joined(
        &mut self,
        operator: &str,
        deciding: bool,
        operand: fn(&mut Self) -> Option<Fact>,
    ) -> Option<Fact> {
        let mut value = operand(self)?;
        while self.take(operator) {
            let next = operand(self)?;
            value = match value.truth() {
                Some(truth) if truth == deciding => value,
                Some(_) => next,
                None => Fact::from_truth(next.truth().filter(|truth| *truth == deciding)),
            };
        }
        Some(value)
    }

    fn comparison(&mut self) -> Option<Fact> {
        let left = self.operand()?;
        let compares = |token: &&str| ["==", "!=", "<", "<=", ">", ">="].contains(token);
        let Some(operator) = self.tokens.next_if(compares) else {
            return Some(left);
        };
        let right = self.operand()?;
        let number = |fact: &Fact| match fact {
            Fact::Text(text) => text.parse::<f64>().ok(),
            _ => None,
        };
        let numbers = number(&left).zip(number(&right));
        Some(Fact::from_truth(match operator {
            "==" => left.equals(&right),
            "!=" => left.equals(&right).map(|equal| !equal),
            "<" => numbers.map(|(left, right)| left < right),
            "<=" => numbers.map(|(left, right)| left <= right),
            ">" => numbers.map(|(left, right)| left > right),
            _ => numbers.map(|(left, right)| left >= right),
        }))
    }

    fn operand(&mut self) -> Option<Fact> {
        self.depth += 1;
        let token = self.tokens.next().filter(|_| self.depth < MAX_DEPTH)?;
        let value = match token.to_lowercase().as_str() {
            "!" => Fact::from_truth(self.operand()?.truth().map(|truth| !truth)),
            "(" => self.any_of().filter(|_| self.take(")"))?,
            "true" => Fact::Flag(true),
            "false" => Fact::Flag(false),
            "null" => Fact::Text(String::new()),
            quoted if quoted.starts_with('\'') => Fact::Text(quoted.trim_matches('\'').to_owned()),
            number if number.parse::<f64>().is_ok() => Fact::Text(number.to_owned()),
            function if self.take("(") => {
                let mut arguments = Vec::new();
                while !self.take(")") {
                    arguments.push(self.any_of()?);
                    self.take(",");
                }
                self.scenario.call(function, &arguments)
            }
            path => self.scenario.fact(path),
        };
        self.depth -= 1;
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_is_false_only_when_the_known_facts_settle_it() {
        let push = Scenario::on("push").with_text("github.run_attempt", "1");
        for (condition, allowed) in [
            ("", true),
            ("${{ github.event_name == 'Push' }}", true),
            ("vars.X && github.event_name != 'push'", false),
            ("vars.X || github.event_name != 'push'", true),
            ("!(vars.X || github.run_attempt < 2)", false),
            (
                "contains(fromJSON('[\"schedule\"]'), github.event_name)",
                false,
            ),
            ("github.event.commits[0].id && (", true),
        ] {
            assert_eq!(push.allows(condition), allowed, "{condition}");
        }
        assert!(push.allows(&"(".repeat(100_000)));
    }

    #[test]
    fn after_a_failure_only_a_status_function_lets_a_step_run() {
        let failed = Scenario::after(Status::Failure);
        assert!(!failed.allows("") && !failed.allows("vars.X") && !failed.allows("success()"));
        assert!(failed.allows("always()") && failed.allows("${{ !cancelled() }}"));
        assert!(!Scenario::after(Status::Cancelled).allows("success() || failure()"));
    }
}

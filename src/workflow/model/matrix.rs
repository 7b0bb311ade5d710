//! Expanding a job into the jobs that its matrix makes, with known values filled in.

use regex_lite::Captures;

use super::limits::Room;
use crate::pattern::pattern;
use crate::workflow::yaml::{self, Node, Value};

/// GitHub runs at most 256 jobs of a matrix; the rest is room for `exclude`.
const MAX_COMBINATIONS: usize = 1024;

type Combination = Vec<(String, Node)>;

/// The result is not whole if `room` is spent.
pub fn expand(workflow: &Node, job: &Node, given: &Node, room: &Room) -> Vec<Node> {
    let matrix = job.get("strategy").get("matrix");
    if !room.take(job, most_combinations(matrix)) {
        return Vec::new();
    }
    let combinations = combinations(matrix);
    let fill = |combination| {
        let matrix = Node {
            line: job.line,
            value: Value::Map(combination),
        };
        let scope = Scope {
            workflow,
            job,
            matrix: &matrix,
            given,
            room,
        };
        // Twice, because a variable may itself be set from the matrix.
        let once = job.map_scalars(&|scalar| scope.fill(scalar));
        once.map_scalars(&|scalar| scope.fill(scalar))
    };
    combinations.into_iter().map(fill).collect()
}

fn axes(matrix: &Node) -> impl Iterator<Item = &(String, Node)> {
    (matrix.entries().iter()).filter(|(key, _)| key != "include" && key != "exclude")
}

fn most_combinations(matrix: &Node) -> usize {
    let sizes = axes(matrix).map(|(_, values)| values.items().len().max(1));
    let product = sizes.fold(1, usize::saturating_mul);
    product
        .saturating_add(matrix.get("include").items().len())
        .min(MAX_COMBINATIONS)
}

fn combinations(matrix: &Node) -> Vec<Combination> {
    let mut product = vec![Combination::new()];
    for (key, values) in axes(matrix) {
        let extended = product.iter().flat_map(|combination| {
            let values = values.items().iter();
            values.map(move |value| [&combination[..], &[(key.clone(), value.clone())]].concat())
        });
        product = extended.take(MAX_COMBINATIONS).collect();
    }
    let holds = |combination: &Combination, (key, value): &(String, Node)| {
        (combination.iter()).any(|(own, held)| own == key && held.all_text() == value.all_text())
    };
    product.retain(|combination| {
        let excludes = |rule: &Node| {
            !rule.entries().is_empty()
                && rule.entries().iter().all(|entry| holds(combination, entry))
        };
        !combination.is_empty() && !matrix.get("exclude").items().iter().any(excludes)
    });

    // An `include` extends every combination whose axes it agrees with, or else is a new one.
    let originals = product.len();
    for include in matrix.get("include").items() {
        let (axes, extras): (Combination, Combination) =
            (include.entries().iter().cloned()).partition(|(key, _)| matrix.get(key).exists());
        let mut extended = false;
        for combination in &mut product[..originals] {
            if axes.iter().all(|entry| holds(combination, entry)) {
                combination.retain(|(key, _)| extras.iter().all(|(extra, _)| extra != key));
                combination.extend(extras.iter().cloned());
                extended = true;
            }
        }
        if !extended && product.len() < MAX_COMBINATIONS {
            product.push(include.entries().to_vec());
        }
    }
    if product.is_empty() {
        product.push(Combination::new());
    }
    product
}

struct Scope<'a> {
    workflow: &'a Node,
    job: &'a Node,
    matrix: &'a Node,
    /// A caller's inputs.
    given: &'a Node,
    room: &'a Room,
}

impl Scope<'_> {
    /// Replaces the expressions whose values the file gives, and leaves the others as written.
    fn fill(&self, scalar: &Node) -> Node {
        let expressions = pattern!(r"(?s)\$\{\{(.*?)\}\}");
        let text = scalar.text();
        if self.room.is_spent() || !text.contains("${{") {
            return scalar.clone();
        }
        let whole = expressions
            .captures(text)
            .filter(|found| found[0] == *text.trim());
        let value = match whole.and_then(|found| self.value(&found[1])) {
            Some(node) => node.value,
            None => {
                let filled = expressions.replace_all(text, |found: &Captures<'_>| {
                    let known = self.value(&found[1]);
                    known.map_or_else(|| found[0].to_owned(), |node| node.all_text())
                });
                Value::Text(filled.into_owned())
            }
        };
        Node { value, ..*scalar }
    }

    /// The value of `a.b`, `'text'`, `fromJSON(…)`, or the first of several joined by `||`.
    fn value(&self, expression: &str) -> Option<Node> {
        if self.room.is_spent() {
            return None;
        }
        let value = match pattern!(r"(?is)^\s*fromJSON\((.*)\)\s*$").captures(expression) {
            Some(call) => yaml::parse("", self.first_set(&call[1])?.text()).ok()?,
            None => self.first_set(expression)?,
        };
        self.room.take(&value, 1).then_some(value)
    }

    fn first_set(&self, alternatives: &str) -> Option<Node> {
        let mut last = None;
        for operand in alternatives.split("||") {
            let value = self.operand(operand.trim())?;
            if !value.is_blank() {
                return Some(value);
            }
            last = Some(value);
        }
        last
    }

    fn operand(&self, operand: &str) -> Option<Node> {
        if let Some(literal) = pattern!(r"^'([^']*)'$").captures(operand) {
            let value = Value::Text(literal[1].to_owned());
            return Some(Node { line: 0, value });
        }
        if !pattern!(r"^[\w.-]+$").is_match(operand) {
            return None;
        }
        let (context, path) = operand.split_once('.')?;
        let given = self.given.get(path);
        let candidates = match context {
            "matrix" if !self.matrix.entries().is_empty() => {
                return Some(path.split('.').fold(self.matrix, Node::get).clone());
            }
            "env" => [self.job, self.workflow].map(|scope| scope.get("env").get(path)),
            "inputs" if given.exists() && !given.text().contains("${{") => {
                return Some(given.clone());
            }
            "inputs" => ["workflow_call", "workflow_dispatch"].map(|event| {
                let inputs = self.workflow.get("on").get(event).get("inputs");
                inputs.get(path).get("default")
            }),
            _ => return None,
        };
        candidates
            .into_iter()
            .find(|node| !node.is_blank())
            .cloned()
    }
}

//! The tree, in which a missing key is a node too, so that look-ups can be chained.

use saphyr::{MarkedYaml, Scalar, YamlData};

#[derive(Debug, Clone, Default)]
pub struct Node {
    /// From 1. A mapping's value has the line of its key.
    pub line: usize,
    pub value: Value,
}

#[derive(Debug, Clone, Default)]
pub enum Value {
    #[default]
    Absent,
    /// Any scalar; a null is empty.
    Text(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

static ABSENT: Node = Node {
    line: 0,
    value: Value::Absent,
};

impl Node {
    pub(super) fn convert(marked: &MarkedYaml<'_>, line: usize) -> Self {
        let value = match &marked.data {
            YamlData::Value(Scalar::String(text)) => Value::Text(text.to_string()),
            YamlData::Value(Scalar::Boolean(flag)) => Value::Text(flag.to_string()),
            YamlData::Value(Scalar::Integer(number)) => Value::Text(number.to_string()),
            YamlData::Value(Scalar::FloatingPoint(number)) => Value::Text(number.to_string()),
            YamlData::Sequence(items) => {
                let convert = |item: &MarkedYaml<'_>| Self::convert(item, item.span.start.line());
                Value::List(items.iter().map(convert).collect())
            }
            YamlData::Mapping(entries) => {
                let entries = entries.iter().map(|(key, value)| {
                    let key = Self::convert(key, key.span.start.line());
                    (key.text().to_owned(), Self::convert(value, key.line))
                });
                let (merges, mut own): (Vec<_>, Vec<_>) = entries.partition(|(key, _)| key == "<<");
                for (key, value) in (merges.iter().flat_map(|(_, merge)| merge.items()))
                    .flat_map(|merged| merged.entries())
                {
                    if own.iter().all(|(known, _)| known != key) {
                        own.push((key.clone(), value.clone()));
                    }
                }
                Value::Map(own)
            }
            YamlData::Tagged(_, inner) => return Self::convert(inner, line),
            _ => Value::Text(String::new()),
        };
        Self { line, value }
    }

    /// The value of a key, or a node that does not exist.
    pub fn get(&self, key: &str) -> &Self {
        let found = (self.entries().iter()).find(|(own, _)| own.eq_ignore_ascii_case(key));
        found.map_or(&ABSENT, |(_, value)| value)
    }

    pub fn exists(&self) -> bool {
        !matches!(self.value, Value::Absent)
    }

    /// Absent, null or empty text.
    pub fn is_blank(&self) -> bool {
        matches!(self.value, Value::Absent | Value::Text(_)) && self.text().is_empty()
    }

    /// Empty unless this is a scalar.
    pub fn text(&self) -> &str {
        match &self.value {
            Value::Text(text) => text,
            _ => "",
        }
    }

    /// A list's items. Workflows let one value stand for a list of it.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ if self.is_blank() => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn entries(&self) -> &[(String, Self)] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    /// Every scalar below this node, a line each, to search in.
    pub fn all_text(&self) -> String {
        let lines: Vec<_> = match &self.value {
            Value::List(items) => items.iter().map(Self::all_text).collect(),
            Value::Map(entries) => entries.iter().map(|(_, value)| value.all_text()).collect(),
            _ => return self.text().to_owned(),
        };
        lines.join("\n")
    }

    /// About how many bytes it takes to write.
    pub fn size(&self) -> usize {
        2 + match &self.value {
            Value::List(items) => items.iter().map(Self::size).sum(),
            Value::Map(entries) => entries
                .iter()
                .map(|(key, value)| key.len() + value.size())
                .sum(),
            _ => self.text().len(),
        }
    }

    /// A copy in which `change` has replaced each scalar.
    pub fn map_scalars(&self, change: &impl Fn(&Self) -> Self) -> Self {
        let value = match &self.value {
            Value::Absent => Value::Absent,
            Value::Text(_) => return change(self),
            Value::List(items) => {
                Value::List(items.iter().map(|item| item.map_scalars(change)).collect())
            }
            Value::Map(entries) => Value::Map(
                (entries.iter())
                    .map(|(key, value)| (key.clone(), value.map_scalars(change)))
                    .collect(),
            ),
        };
        Self { value, ..*self }
    }
}

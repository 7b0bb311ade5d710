//! What the start of a file says about its format.

use std::path::Path;

use anyhow::Result;
use quick_xml::events::Event;

use crate::results::source;

/// The deepest key that tells two formats apart.
const DEPTH: usize = 4;

#[derive(Default)]
pub struct Opening {
    /// The name of an XML document's root element.
    pub root: Option<String>,
    /// The path to each key of the first JSON value. An array is the step `[]`.
    keys: Vec<Vec<String>>,
}

impl Opening {
    /// `None` for a file that cannot be opened as text: whoever reads it next says why.
    pub fn of(path: &Path) -> Option<Self> {
        source::head(path).ok().map(|head| Self::parse(&head))
    }

    fn parse(head: &str) -> Self {
        let head = head.trim_start();
        let mut opening = Self::default();
        match head.bytes().next() {
            Some(b'<') => opening.root = xml_root(head),
            Some(b'{' | b'[') => opening.keys = json_keys(head),
            _ => {}
        }
        opening
    }

    /// Whether the JSON has this key, in which the step `*` is any key.
    pub fn has(&self, path: &[&str]) -> bool {
        self.keys.iter().any(|key| leads_to(path, key))
    }

    pub fn has_all(&self, keys: &[&str]) -> bool {
        keys.iter().all(|key| self.has(&[key]))
    }
}

fn leads_to(pattern: &[&str], key: &[String]) -> bool {
    let same =
        |(wanted, step): (&&str, &String)| wanted == step || (*wanted == "*" && step != "[]");
    pattern.len() == key.len() && pattern.iter().zip(key).all(same)
}

fn xml_root(head: &str) -> Option<String> {
    let mut reader = quick_xml::Reader::from_str(head);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                return Some(tag.local_name().into_inner().to_owned());
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// Scans rather than parses, because the text stops anywhere and may hold Python's bare `NaN`.
fn json_keys(head: &str) -> Vec<Vec<String>> {
    let (mut keys, mut path) = (Vec::new(), Vec::new());
    let mut last_string = "";
    let mut bytes = head.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => {
                let mut escaped = false;
                let closing = bytes.find(|&(_, byte)| {
                    let closes = byte == b'"' && !escaped;
                    escaped = byte == b'\\' && !escaped;
                    closes
                });
                last_string = closing.map_or("", |(end, _)| &head[at + 1..end]);
            }
            b'{' | b'[' => path.push("[]"),
            b'}' | b']' => {
                path.pop();
                if path.is_empty() {
                    break;
                }
            }
            b':' => {
                path.pop();
                path.push(last_string);
                if path.len() <= DEPTH {
                    keys.push(path.iter().map(|&step| step.to_owned()).collect());
                }
            }
            _ => {}
        }
    }
    keys
}

/// Whether the file is sound XML of some other kind, such as a coverage report.
pub fn is_other_xml(path: &Path) -> Result<bool> {
    Ok(xml_root(&source::head(path)?).is_some())
}

/// A file's name without the ending that compression adds.
pub fn plain_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let endings = [".gz", ".zst", ".zstd"];
    let plain = endings.iter().find_map(|ending| name.strip_suffix(ending));
    plain.unwrap_or(&name).to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::Opening;

    #[test]
    fn keys_are_found_past_bare_nan_and_before_the_cut() {
        let opening =
            Opening::parse(r#" {"a": NaN, "b": [{"c": "\\", "d": "\"e\": {"}], "f": {"g"#);
        assert!(opening.has_all(&["a", "b", "f"]));
        assert!(opening.has(&["*", "[]", "d"]));
        assert!(!opening.has(&["b", "*", "d"]));
        assert!(!opening.has(&["b", "[]", "e"]));
    }

    #[test]
    fn only_the_first_row_is_looked_at() {
        assert!(!Opening::parse("{\"a\": 1}\n{\"b\": 1}").has(&["b"]));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_text_hides_or_forges_a_key(text in r#"[\\"{}\[\]:,aé ]{0,30}"#) {
            let document = serde_json::json!({"first": text, "second": [text]});
            let opening = Opening::parse(&document.to_string());
            prop_assert_eq!(opening.keys, [["first"], ["second"]]);
            Opening::parse(&format!("{{{text}"));
        }
    }
}

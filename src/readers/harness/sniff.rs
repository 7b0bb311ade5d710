//! What the start of a file says about its format.

use std::io::Read;
use std::path::{Path, PathBuf};

use quick_xml::events::Event;

use crate::io::source;

/// The deepest key that tells two formats apart.
const DEPTH: usize = 4;

const COMPRESSED: [&str; 3] = [".gz", ".zst", ".zstd"];

#[derive(Default)]
pub struct Opening {
    /// The name of a zip archive's first member.
    pub first_member: Option<String>,
    /// The name of an XML document's root element.
    pub root: Option<String>,
    /// The path to each key of the first JSON value. An array is the step `[]`.
    keys: Vec<Vec<String>>,
    /// That value goes on past the opening, so it may have more keys.
    pub is_partial: bool,
}

impl Opening {
    /// `None` for a file that cannot be opened as text: whoever reads it next says why.
    pub fn of(path: &Path) -> Option<Self> {
        if let Some(name) = first_member(path) {
            return Some(Self {
                first_member: Some(name),
                ..Self::default()
            });
        }
        source::head(path).ok().map(|head| Self::parse(&head))
    }

    /// A table's columns stand for keys.
    pub fn of_header(names: &[String]) -> Self {
        Self {
            keys: names.iter().map(|name| vec![name.clone()]).collect(),
            ..Self::default()
        }
    }

    pub fn parse(head: &str) -> Self {
        let head = head.trim_start();
        let mut opening = Self::default();
        match head.bytes().next() {
            Some(b'<') => opening.root = xml_root(head),
            Some(b'{' | b'[') => (opening.keys, opening.is_partial) = json_keys(head),
            _ => {}
        }
        opening
    }

    /// Neither JSON, XML nor an archive.
    pub fn is_unstructured(&self) -> bool {
        self.keys.is_empty() && self.root.is_none() && self.first_member.is_none()
    }

    /// Whether the JSON has this key, in which the step `*` is any key.
    pub fn has(&self, path: &[&str]) -> bool {
        self.keys.iter().any(|key| leads_to(path, key))
    }

    /// The keys of the objects at this path.
    pub fn keys_in(&self, path: &[&str]) -> impl Iterator<Item = &String> {
        let keys = self.keys.iter().filter_map(|key| key.split_last());
        keys.filter_map(|(last, parent)| leads_to(path, parent).then_some(last))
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

/// Read from the member's own header, because an archive that was cut short has no index.
fn first_member(path: &Path) -> Option<String> {
    let mut file = source::open_file(path).ok()?;
    let mut header = [0; 30];
    file.read_exact(&mut header).ok()?;
    let length = header
        .strip_prefix(b"PK\x03\x04")
        .map(|_| [header[26], header[27]])?;
    let mut name = vec![0; u16::from_le_bytes(length).into()];
    file.read_exact(&mut name).ok()?;
    String::from_utf8(name).ok()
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
fn json_keys(head: &str) -> (Vec<Vec<String>>, bool) {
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
    (keys, !path.is_empty())
}

/// A file's name without the ending that compression adds.
pub fn plain_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let plain = COMPRESSED
        .iter()
        .find_map(|ending| name.strip_suffix(ending));
    plain.unwrap_or(&name).to_owned()
}

/// The file of this name in the same folder, compressed or not.
pub fn beside(path: &Path, name: &str) -> Option<PathBuf> {
    let endings = [""].into_iter().chain(COMPRESSED);
    let mut paths = endings.map(|ending| path.with_file_name(format!("{name}{ending}")));
    paths.find(|path| path.is_file())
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

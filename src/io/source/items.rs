//! The items of one list in a JSON document, one at a time.

use std::fmt;
use std::io::BufReader;
use std::path::Path;

use anyhow::Result;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::bare_words::Quoted;
use super::json::explain;
use super::open::open_text;

/// `keys` lead from the document to the list.
pub fn json_items(path: &Path, keys: &[&str], each: &mut dyn FnMut(Value)) -> Result<()> {
    let mut document =
        serde_json::Deserializer::from_reader(BufReader::new(Quoted::new(open_text(path)?)));
    let walked = Walk { keys, each }.deserialize(&mut document);
    walked.map_err(|error| explain(path, error.line(), error).into())
}

struct Walk<'a> {
    keys: &'a [&'a str],
    each: &'a mut dyn FnMut(Value),
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object or a list")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            match self.keys.split_first() {
                Some((next, keys)) if *next == key => members.next_value_seed(Walk {
                    keys,
                    each: self.each,
                })?,
                _ => _ = members.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            (self.each)(item);
        }
        Ok(())
    }
}

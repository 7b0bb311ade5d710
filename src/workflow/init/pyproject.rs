//! What a `pyproject.toml` says of a project's dependencies.

use serde_json::Value;

use super::repository::text_of;
use crate::notice::Notice;

/// Empty where there is no such file.
pub struct Pyproject(Value);

impl Pyproject {
    pub fn read(up: &str) -> Result<Self, Notice> {
        let path = format!("{up}pyproject.toml");
        let text = text_of(&path);
        toml::from_str(&text).map(Self).map_err(|error| {
            let before = text.bytes().take(error.span().map_or(0, |it| it.start));
            let line = before.filter(|it| *it == b'\n').count() + 1;
            Notice::new(format!("{path}:{line}: {}", error.message()))
                .fix("Make it valid TOML, since the workflow's install is chosen from it.")
        })
    }

    /// Whether it has a table such as `/tool/uv`.
    pub fn has(&self, pointer: &str) -> bool {
        self.0.pointer(pointer).is_some()
    }

    /// The versions of Python that it allows, such as `>=3.9,<3.12`.
    pub fn pythons(&self) -> &str {
        let places = [
            "/project/requires-python",
            "/tool/poetry/dependencies/python",
        ];
        let found = places.iter().find_map(|it| self.0.pointer(it)?.as_str());
        found.unwrap_or_default()
    }

    /// What a plain install brings, one to a line.
    pub fn required(&self) -> String {
        let poetrys = self.entries("/tool/poetry/dependencies");
        let poetrys = poetrys.filter(|(_, it)| it["optional"] != true);
        let mut all = lines(&self.0["project"]["dependencies"]);
        all.extend(poetrys.map(|(name, _)| format!("{name}\n")));
        all
    }

    /// Each extra's name, and what it adds.
    pub fn extras(&self) -> impl Iterator<Item = (&str, String)> {
        let tables = ["/project/optional-dependencies", "/tool/poetry/extras"];
        let extras = tables.into_iter().flat_map(|it| self.entries(it));
        extras.map(|(name, list)| (name.as_str(), lines(list)))
    }

    fn entries(&self, pointer: &str) -> impl Iterator<Item = (&String, &Value)> + use<'_> {
        let table = self.0.pointer(pointer).and_then(Value::as_object);
        table.into_iter().flatten()
    }
}

fn lines(list: &Value) -> String {
    let items = list.as_array().into_iter().flatten();
    String::from_iter(items.filter_map(Value::as_str).flat_map(|it| [it, "\n"]))
}

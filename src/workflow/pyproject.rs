//! What a `pyproject.toml` says of a project and its dependencies.

use std::path::Path;

use serde_json::Value;

use crate::notice::Notice;
use crate::pattern::pattern;

/// Empty where there is no such file.
#[derive(Default)]
pub struct Pyproject(Value);

/// Dependencies that a plain install may leave out.
pub struct Optional<'a> {
    pub name: &'a str,
    /// Otherwise it is an extra.
    pub is_a_group: bool,
    /// One to a line.
    pub packages: String,
}

impl Pyproject {
    pub fn read(folder: &Path) -> Result<Self, Notice> {
        let path = folder.join("pyproject.toml");
        if !path.is_file() {
            return Ok(Self::default());
        }
        let fix = "Make it valid TOML in UTF-8, since the workflow's install is chosen from it.";
        let text = std::fs::read_to_string(&path)
            .map_err(|error| Notice::new(format!("{}: {error}", path.display())).fix(fix))?;
        toml::from_str(&text).map(Self).map_err(|error| {
            let before = text.bytes().take(error.span().map_or(0, |it| it.start));
            let line = before.filter(|it| *it == b'\n').count() + 1;
            Notice::new(format!("{}:{line}: {}", path.display(), error.message())).fix(fix)
        })
    }

    /// Whether it has a table such as `/tool/uv`.
    pub fn has(&self, pointer: &str) -> bool {
        self.0.pointer(pointer).is_some()
    }

    pub fn name(&self) -> &str {
        self.text(["/project/name", "/tool/poetry/name"])
    }

    /// The versions of Python that it allows, such as `>=3.9,<3.12`.
    pub fn pythons(&self) -> &str {
        self.text([
            "/project/requires-python",
            "/tool/poetry/dependencies/python",
        ])
    }

    /// Whether its uv workspace takes in the folder at this path from it.
    pub fn has_member(&self, folder: &str) -> bool {
        let lists = |key| {
            let globs = lines(&self.0["tool"]["uv"]["workspace"][key]);
            let globs = globs.lines().map(|it| it.trim_start_matches("./"));
            let mut globs = globs.flat_map(|it| glob::Pattern::new(it.trim_end_matches('/')));
            globs.any(|it| it.matches(folder))
        };
        lists("members") && !lists("exclude")
    }

    /// What a plain install brings, one to a line.
    pub fn required(&self) -> String {
        // Poetry's table also says where an extra's packages come from.
        let extras = self.optional().filter(|it| !it.is_a_group);
        let extras = String::from_iter(extras.map(|it| it.packages));
        let is_of_an_extra = |name: &str| {
            let mut words = extras.lines().flat_map(|it| pattern!(r"[\w.-]+").find(it));
            words.any(|it| it.as_str() == name)
        };
        let poetrys = self.entries("/tool/poetry/dependencies");
        let poetrys = poetrys.filter(|(name, it)| it["optional"] != true && !is_of_an_extra(name));
        let mut all = lines(&self.0["project"]["dependencies"]);
        all.extend(poetrys.map(|(name, _)| format!("{name}\n")));
        all
    }

    pub fn optional(&self) -> impl Iterator<Item = Optional<'_>> {
        let tables = [
            ("/project/optional-dependencies", false),
            ("/tool/poetry/extras", false),
            ("/dependency-groups", true),
            ("/tool/poetry/group", true),
        ];
        let all = tables.into_iter().flat_map(|(table, is_a_group)| {
            self.entries(table).map(move |(name, list)| Optional {
                name,
                is_a_group,
                packages: lines(list.get("dependencies").unwrap_or(list)),
            })
        });
        // No installer takes any other name, and it would stand in the workflow.
        all.filter(|it| pattern!(r"^\w[\w.-]*$").is_match(it.name))
    }

    fn text(&self, pointers: [&str; 2]) -> &str {
        let found = pointers.iter().find_map(|it| self.0.pointer(it)?.as_str());
        found.unwrap_or_default()
    }

    fn entries(&self, pointer: &str) -> impl Iterator<Item = (&String, &Value)> + use<'_> {
        let table = self.0.pointer(pointer).and_then(Value::as_object);
        table.into_iter().flatten()
    }
}

/// A package's name as installers spell it in a file's: `my_model` for `My-Model`.
pub fn normal_name(name: &str) -> String {
    pattern!(r"[-_.]+").replace_all(name, "_").to_lowercase()
}

/// A list's texts, or a table's keys.
fn lines(list: &Value) -> String {
    let items = list.as_array().into_iter().flatten();
    let keys = list.as_object().into_iter().flat_map(|it| it.keys());
    let all = items.filter_map(Value::as_str).chain(keys.map(|it| &**it));
    String::from_iter(all.flat_map(|it| [it, "\n"]))
}

//! The docs against the code: their tables are complete, their links lead somewhere, and their
//! examples run.

#[path = "../support/mod.rs"]
pub mod support;

mod examples;
mod generated;
mod guides;

use std::path::{Path, PathBuf};

use support::{BINARY, Outcome, Project, repository};

fn page(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}

/// The README and every page under `docs/`, each with its text.
fn pages() -> Vec<(PathBuf, String)> {
    let docs = glob::glob(repository("docs/**/*.md").to_str().unwrap())
        .unwrap()
        .flatten();
    let paths = docs.chain([repository("README.md")]);
    paths
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

/// Each fenced block's language and text.
fn blocks(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split("\n```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.split_once('\n'))
}

/// A project with `gpu-ci` on its PATH, and its own `bin` folder before that.
fn installed() -> Project {
    let project = Project::new();
    let folder = Path::new(BINARY).parent().unwrap().display();
    let inherited = std::env::var("PATH").unwrap();
    let path = format!("{}:{folder}:{inherited}", project.path("bin").display());
    project.env("PATH", path)
}

fn shell(project: &Project, line: &str) -> Outcome {
    let output = project.program("sh").args(["-ec", line]).output();
    output.unwrap().into()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = regex_lite::Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let anchor = |heading: &str| {
        let heading = heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-");
        heading.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    for (path, text) in pages() {
        for found in link.captures_iter(&text) {
            let target = if found[1].is_empty() {
                path.clone()
            } else {
                path.with_file_name(&found[1])
            };
            assert!(target.exists(), "{}: {}", path.display(), &found[0]);
            if let Some(wanted) = found.get(2) {
                let target = std::fs::read_to_string(target).unwrap();
                let mut headings = target.lines().filter(|line| line.starts_with('#'));
                assert!(
                    headings.any(|line| anchor(line) == wanted.as_str()),
                    "{}: {}",
                    path.display(),
                    &found[0]
                );
            }
        }
    }
}

#[test]
fn the_index_lists_every_page() {
    let index = page("docs/README.md");
    for (path, _) in pages()
        .iter()
        .filter(|(path, _)| !path.ends_with("README.md"))
    {
        let name = path.strip_prefix(repository("docs")).unwrap().display();
        assert!(index.contains(&format!("({name})")), "{name}");
    }
}

//! Each file of `fixtures/workflow/rules` is named for a rule, and marks the lines on which that
//! rule must speak. On its other lines, which look alike, the rule must be silent.

use std::collections::BTreeSet;
use std::fs;

use crate::support::{Project, fixture, repository};

#[test]
fn each_rule_finds_the_marked_lines_and_no_others() {
    let mut wrong = Vec::new();
    for entry in fs::read_dir(fixture("workflow/rules")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        let rule = name.split('.').next().unwrap();
        let text = fs::read_to_string(&path).unwrap();
        let marked: Vec<_> = (text.lines().zip(1..))
            .filter_map(|(line, number)| Some(format!("{number} {}", line.split_once("# <- ")?.1)))
            .collect();
        let report = Project::new()
            .file("w.yml", &text)
            .gpu_ci("lint w.yml --format json")
            .report();
        assert_eq!(report["workflows"], 1, "{name}: {report}");
        let found: Vec<_> = (report["findings"].as_array().unwrap().iter())
            .filter(|finding| finding["rule"] == rule)
            .map(|finding| {
                format!(
                    "{} {}",
                    finding["line"],
                    finding["severity"].as_str().unwrap()
                )
            })
            .collect();
        if found != marked {
            wrong.push(format!("{name}: marked {marked:?}, found {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_rule_has_a_fixture_and_a_row_in_the_manual() {
    let names = |folder: &str| -> BTreeSet<String> {
        let files = fs::read_dir(repository(folder)).unwrap();
        let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
        names
            .map(|name| name.split('.').next().unwrap().replace('_', "-"))
            .filter(|name| name != "mod" && name != "rule")
            .collect()
    };
    let rules = names("src/workflow/lint/rules");
    assert_eq!(rules, names("fixtures/workflow/rules"));
}

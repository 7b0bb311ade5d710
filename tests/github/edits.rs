//! A pull request that edits what it is judged by.

use serde_json::{Value, json};

use crate::job::{BASE, Job, PASS};
use crate::stand_in::GitHub;

const ON_MAIN: &str = r#"{"n": 200, "f1": 0.5, "exact_match": 0.875, "tolerance": 0.02}"#;

fn changing(files: Value) -> GitHub {
    let github = GitHub::start();
    let contents = json!({"baseline.json": ON_MAIN, "sub dir/old.json": ON_MAIN});
    github.set(json!({"pulls": [{"number": 7, "files": files}], "contents": {BASE: contents}}));
    github
}

/// The comment with each run of spaces as one.
fn squeezed(github: &GitHub) -> String {
    let body = github.only_comment();
    body.split(' ')
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn a_lowered_baseline_is_shown_first_beside_the_base_branchs() {
    for ignores_accept in [false, true] {
        let mut files: Vec<_> = (0..150)
            .map(|n| json!({"filename": format!("src/{n}.py")}))
            .collect();
        files.push(json!({"filename": "baseline.json"}));
        let github = changing(files.into());
        github.set(json!({"ignores_accept": ignores_accept}));
        Job::new(&github).scores(PASS).comment("--when on-failure");
        let body = squeezed(&github);
        for row in [
            "exact_match 0.875 0.75",
            "f1 0.5 absent",
            "(tolerance) 0.02 absent",
            "(cases) 200 200",
        ] {
            assert!(body.contains(row), "{row} in {body}");
        }
        assert!(body.find("edits the baseline").unwrap() < body.find(PASS.1).unwrap());
    }
}

#[test]
fn a_renamed_baseline_of_cases_is_followed_from_a_working_directory() {
    let renamed = json!({"filename": "sub dir/new.jsonl", "previous_filename": "sub dir/old.json", "status": "renamed"});
    let github = changing(json!([renamed]));
    let job = Job::new(&github);
    let rows = "{\"id\": 1, \"exact_match\": 1}\n{\"id\": 2, \"exact_match\": 0}\n";
    job.project.write("sub dir/new.jsonl", rows);
    job.project.write("sub dir/eval/results.jsonl", rows);
    let gate = "gate --results results.jsonl --baseline ./../new.jsonl --out gpu-ci-out";
    job.gpu_ci_in("sub dir/eval", gate).exits(0);
    job.gpu_ci_in("sub dir/eval", "comment").exits(0);
    let body = squeezed(&github);
    assert!(
        body.contains("renames the baseline") && body.contains("exact_match 0.875 0.5"),
        "{body}"
    );
}

#[test]
fn an_edited_config_or_tolerance_input_is_flagged_with_its_lines() {
    for (filename, line) in [
        ("gpu-ci.config.yml", "+      exact_match: {min: 0.1}"),
        (".github/workflows/eval.yml", "+          tolerance: 50%"),
        (
            ".github/workflows/eval.yml",
            "+        continue-on-error: true",
        ),
        (
            ".github/workflows/eval.yml",
            "-          results: junit.xml",
        ),
    ] {
        let github = changing(
            json!([{"filename": filename, "patch": format!("@@ -1 +1,2 @@\n unchanged\n{line}")}]),
        );
        Job::new(&github).scores(PASS).comment("");
        github.shows(&[line]);
        assert!(!github.only_comment().contains("unchanged"));
    }
}

#[test]
fn other_edits_are_not_flagged() {
    let github = changing(json!([
        {"filename": "other/baseline.json"},
        {"filename": "baseline.json.md"},
        {"filename": ".github/workflows/eval.yml", "patch": "+    timeout-minutes: 5 # the baseline is slow"},
    ]));
    Job::new(&github).scores(PASS).comment("--when on-failure");
    github.shows(&[]);
}

#[test]
fn what_could_not_be_checked_is_said() {
    for (on, said) in [
        ("contents", "could not be read"),
        ("files", "could not be checked"),
    ] {
        let github = changing(json!([{"filename": "baseline.json"}]));
        github.set(json!({"faults": [{"on": on, "status": 403}]}));
        Job::new(&github).scores(PASS).comment("");
        github.shows(&[said]);
    }
}

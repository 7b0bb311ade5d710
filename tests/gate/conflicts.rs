//! Recording over a baseline that two branches both moved.

use crate::support::{Outcome, Project};

const RECORD: &str = "baseline --results r.jsonl --output b.json";

fn git(project: &Project, line: &str) -> Outcome {
    let mut git = project.program("git");
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").args([
        "-c",
        "user.name=ci",
        "-c",
        "user.email=ci@example.invalid",
    ]);
    git.args(line.split(' ')).output().unwrap().into()
}

fn results(score: f64) -> String {
    let row = |id| {
        format!(
            "{{\"id\": {id}, \"f1\": {}}}\n",
            if id == 30 { score } else { 0.5 }
        )
    };
    (0..40).map(row).collect()
}

fn recorded(score: f64, tolerance: &str) -> String {
    let project = Project::new().file("r.jsonl", results(score));
    project.gpu_ci(RECORD).exits(0);
    let line = match tolerance {
        "" => String::new(),
        _ => format!("  \"tolerance\": {tolerance},\n"),
    };
    (project.read("b.json")).replacen("  \"scores\"", &(line + "  \"scores\""), 1)
}

/// A project in the middle of a merge that stopped at `b.json`.
fn conflicted(style: &str, attributes: &str, [ancestor, ours, theirs]: [String; 3]) -> Project {
    let project = Project::new().file(".gitattributes", format!("b.json {attributes}"));
    let commit = |text: String| {
        project.write("b.json", text);
        git(&project, "add -A").exits(0);
        git(&project, "commit -q -m move").exits(0);
    };
    git(&project, "init -q -b theirs").exits(0);
    commit(ancestor);
    git(&project, "branch ours").exits(0);
    commit(theirs);
    git(&project, "checkout -q ours").exits(0);
    commit(ours);
    let merge = format!("-c merge.conflictStyle={style} merge theirs");
    git(&project, &merge).exits(1).says("CONFLICT");
    project.file("r.jsonl", results(0.9))
}

#[test]
fn the_advice_to_record_again_works_in_every_style_of_conflict() {
    for (style, attributes) in [
        ("merge", "text"),
        ("diff3", "text"),
        ("zdiff3", "text"),
        ("diff3", "conflict-marker-size=32 eol=crlf"),
    ] {
        let sides = [0.6, 0.7, 0.8].map(|score| recorded(score, "\"5%\""));
        let project = conflicted(style, attributes, sides);
        let gate = || project.gpu_ci("gate --results r.jsonl --baseline b.json");
        gate().exits(2).says("record it again");
        let add = project.gpu_ci(&format!("{RECORD} --add"));
        add.exits(2).says("Leave out --add");
        project.gpu_ci(RECORD).exits(0);
        assert_eq!(project.json("b.json")["tolerance"], "5%", "{style}");
        gate().exits(0).says("unchanged");
    }
}

#[test]
fn runs_are_recorded_over_a_conflict_too() {
    let project = conflicted("merge", "text", [0.6, 0.7, 0.8].map(|it| recorded(it, "")));
    let flags = "--no-require-gpu --run 'cp r.jsonl o.jsonl' --results o.jsonl --baseline b.json";
    project
        .gpu_ci(&format!("baseline --runs 2 {flags}"))
        .exits(0);
    assert_eq!(project.json("b.json")["runs"], 2);
}

#[test]
fn a_conflict_over_the_tolerance_is_left_to_a_person() {
    let sides = [(0.6, "0.01"), (0.7, "0.02"), (0.8, "0.03")];
    let project = conflicted("diff3", "text", sides.map(|(it, band)| recorded(it, band)));
    let text = project.read("b.json");
    project.gpu_ci(RECORD).exits(2).says("0.02 or 0.03");
    assert_eq!(project.read("b.json"), text);
    project.write("b.json", text.replace("  \"tolerance\": 0.02,\n", ""));
    project.gpu_ci(RECORD).exits(0);
    assert_eq!(project.json("b.json")["tolerance"], 0.03);
}

#[test]
fn a_conflict_in_anyone_elses_file_is_not_overwritten() {
    let by_hand = |score: f64| format!("{{\n  \"f1\": {score}\n}}\n");
    let notes = |score: f64| format!("Our baseline:\n{}", recorded(score, ""));
    for sides in [
        [0.6, 0.7, 0.8].map(by_hand),
        [0.6, 0.7, 0.8].map(notes),
        [by_hand(0.6), recorded(0.7, ""), by_hand(0.8)],
    ] {
        let project = conflicted("merge", "text", sides);
        let text = project.read("b.json");
        project.gpu_ci(RECORD).exits(2).says("left as it is");
        assert_eq!(project.read("b.json"), text);
    }
}

#[test]
fn results_from_before_the_merge_are_recorded_with_a_warning() {
    let merged = || {
        conflicted(
            "merge",
            "text",
            [0.5, 0.6, 0.7].map(|score| recorded(score, "")),
        )
    };
    merged()
        .gpu_ci(RECORD)
        .exits(0)
        .never_says("older than the merge");
    let project = merged();
    let results = std::fs::File::options()
        .write(true)
        .open(project.path("r.jsonl"));
    results
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    project
        .gpu_ci(RECORD)
        .exits(0)
        .says("r.jsonl is older than the merge");
}
